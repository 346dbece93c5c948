"""Bakes one chunk into the bytes of its file. Any thread or process can run it."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navbake.baker.chunks.grid import ChunkGrid
from navbake.baker.config import bounds_in_cells
from navbake.baker.crouch import crouch_areas
from navbake.baker.input.faces import FACE
from navbake.baker.input.prepare import prepare_faces
from navbake.baker.jumps import JumpBaker
from navbake.baker.stitch import outlines_by_key, tiles_by_key
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tiling.cache import TileCache
from navbake.baker.tiling.schedule import Execution, run_tiles
from navbake.baker.tiling.split import LevelTiles
from navbake.baker.valid_mesh import stitch_valid
from navbake.errors import FileError
from navbake.formats.nav.chunks import checksum_of
from navbake.formats.nav.live import LiveContents
from navbake.formats.nav.mesh import MeshContents, encode_nav, read_nav
from navbake.geometry.up_axis import from_z_up
from navbake.jit.cache import source_hash
from navbake.jit.records import Records
from navbake.level.load_level import LevelFiles
from navbake.polymesh.ground import TileKey, reach_of, tiled_ground
from navbake.polymesh.outline import Outlines, TileOutline
from navbake.polymesh.seams import LoosePolygons, seam_limits
from navbake.polymesh.select import xy_areas
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Agent, BakeSettings, Point, Up, as_point
from navbake.surface.ground_specs import ChunkKey
from navbake.surface.specs import Spec

_ANY_HEIGHT = 1e9
"""The height of a chunk's bounds, up and down."""


class WorldSettings(NamedTuple):
    up: Up
    agent: Agent
    settings: BakeSettings
    grid: ChunkGrid


class ChunkJob(NamedTuple):
    key: ChunkKey
    world: WorldSettings
    source: Records | LevelFiles
    """The prepared faces in and round the chunk, or the files that hold them."""
    source_digest: bytes

    def input_hash(self) -> str:
        """Of all that its file depends on."""
        world = self.world._replace(settings=_own_settings(self))
        return hashlib.sha256(repr((source_hash("baker.chunks.job"), world)).encode() + self.source_digest).hexdigest()


class ChunkSummary(NamedTuple):
    checksum: str
    """Empty if it has no ground, and so no file."""
    polygons: int
    area: float
    reach: float
    dropped: tuple[DroppedGround, ...]
    specs: tuple[Spec, ...] = ()
    """Its area "crouch", if it has one."""


def bake_chunk(job: ChunkJob, cache: TileCache | None = None) -> tuple[ChunkSummary, bytes]:
    up, agent, settings, grid = job.world
    config = grid.tile_config(agent, settings)
    if isinstance(job.source, LevelFiles):
        level = job.source.part_of(job.source.read().geometry)
        faces = prepare_faces(level, settings, config).faces if level else np.empty(0, FACE)
    else:
        faces = job.source
    tiles = LevelTiles(faces, bounds_in_cells(settings, up), config, grid.tiles_of(job.key))
    baked = run_tiles(tiles, Execution(cache=cache))
    data = stitch_valid(tiles, baked, up, agent, settings, Stopwatch())
    in_solids = sum(int(tile.in_solids["cells"].sum()) for tile in baked) * settings.cell_size**2
    dropped = (DroppedGround("solids", in_solids, False),) if in_solids else ()
    if data is None:
        return ChunkSummary("", 0, 0.0, 0.0, dropped), b""
    polygons, outlines = tiles_by_key(tiles, baked, settings, up), outlines_by_key(tiles, baked, settings)
    if settings.jumps:
        outlines = _with_jumps(job.world, faces, polygons, outlines, cache)
    saved = LiveContents(polygons, grid.tile_size, input_hash=job.input_hash(), outlines=outlines)
    # With a hash of the whole level, any edit would change every chunk's file.
    contents = MeshContents(data, up, agent, _own_settings(job), None, (), dropped, saved, outlines)
    if settings.crouch_height:
        contents = contents._replace(specs=crouch_areas(contents, tiles, Execution(cache=cache)))
    parts = encode_nav(contents)
    return _summary(contents, parts[-1].hex()), b"".join(parts)


def _with_jumps(
    world: WorldSettings,
    faces: Records,
    polygons: Mapping[TileKey, LoosePolygons],
    outlines: Outlines,
    cache: TileCache | None,
) -> dict[TileKey, TileOutline]:
    """Bakes the tiles round the chunk too, so that it needs no other chunk."""
    up, agent, settings, grid = world
    config, execution = grid.tile_config(agent, settings), Execution(cache=cache)
    baker = JumpBaker(agent, settings, config)
    halo = baker.with_rings(polygons).difference(grid.tiles_of(grid.chunk_of(min(polygons))))
    if halo:
        tiles = LevelTiles(faces, bounds_in_cells(settings, up), config, halo)
        baked = run_tiles(tiles, execution)
        stitch_valid(tiles, baked, up, agent, settings, Stopwatch())
        polygons = {**polygons, **tiles_by_key(tiles, baked, settings, up)}
    ground = tiled_ground(polygons, seam_limits(agent, settings), up == "y")
    return baker.with_jumps(outlines, ground, outlines, faces, execution)


def finished_before(job: ChunkJob, file: Path) -> ChunkSummary | None:
    """None unless the file is whole, and is what the job would write."""
    try:
        contents = read_nav(file, as_tiles=True)
    except FileError:
        return None
    if isinstance(contents, MeshContents) and contents.source and contents.source.input_hash == job.input_hash():
        return _summary(contents, checksum_of(file))
    return None


def _summary(contents: MeshContents, checksum: str) -> ChunkSummary:
    areas = xy_areas(contents.data)
    return ChunkSummary(
        checksum,
        len(areas),
        float(areas.sum()),
        reach_of(contents.data.detail_triangles),
        contents.dropped,
        contents.specs,
    )


def _own_settings(job: ChunkJob) -> BakeSettings:
    """Those of a bake of the chunk alone, which `merge` can join to the others."""
    return replace(job.world.settings, bounds=_bounds(job), seeds=(), min_island_area=0.0, live=False)


def _bounds(job: ChunkJob) -> tuple[Point, Point]:
    square = np.column_stack([job.world.grid.squares([job.key])[0], (-_ANY_HEIGHT, _ANY_HEIGHT)])
    box = np.sort(from_z_up(square, job.world.up), axis=0)
    box = box.clip(*job.world.settings.bounds) if job.world.settings.bounds else box
    return as_point(box[0]), as_point(box[1])
