"""`ChunkedGround`: the source of a world's ground, which reads chunks as they are asked for."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from navbake.baker.chunks.grid import ChunkGrid
from navbake.baker.live.live_level import LiveLevel
from navbake.formats.nav.chunks import LEVEL_NAME, WorldIndex, chunk_file, read_part
from navbake.formats.nav.live import LiveContents
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.up_axis import to_z_up
from navbake.level.level import Level
from navbake.navmesh.ground_source import GroundSource
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.ground import TiledGround, TileKey, split_by_tile
from navbake.polymesh.outline import Outlines, TileOutline, count_jumps, keeping_jumps
from navbake.polymesh.seams import LoosePolygons, seam_limits
from navbake.settings import LARGEST_COORDINATE
from navbake.support.arrays import Flags, Floats
from navbake.surface.ground_specs import ChunkKey, GeometrySpec, GroundSpec, LoadedChunks

_MAX_PAIRS = 1 << 18
"""Of points and chunks, that may be measured at once."""


def world_of(index: WorldIndex, stream: bool) -> NavMesh:
    specs = (*index.contents.specs, LoadedChunks(None, True, frozenset(() if stream else index.chunks)))
    source = chunked_ground(index, [spec for spec in specs if isinstance(spec, GroundSpec)])
    return NavMesh(**index.contents._replace(specs=specs, source=source)._asdict())


def chunked_ground(index: WorldIndex, specs: Sequence[GroundSpec]) -> "ChunkedGround":
    """Pickles name this function."""
    return ChunkedGround(index).changed(specs)


def read_chunk(index: WorldIndex, key: ChunkKey) -> tuple[Mapping[TileKey, LoosePolygons], Outlines]:
    """What seeds and a least area keep of it."""
    entry = index.chunks[key]
    saved: LiveContents = read_part(chunk_file(index.folder, key), entry.checksum).source
    tiles, outlines = saved.tiles, saved.outlines
    if entry.kept:
        flags = split_by_tile(_flags(entry.kept, sum(map(len, tiles.values()))), tiles)
        tiles = {key: tiles[key].keeping(keep) for key, keep in flags.items()}
    if entry.kept_jumps:
        outlines = keeping_jumps(outlines, _flags(entry.kept_jumps, sum(count_jumps(outlines).values())))
    return tiles, outlines


def _flags(bits: str, count: int) -> Flags:
    return np.unpackbits(np.frombuffer(bytes.fromhex(bits), np.uint8), count=count).astype(bool)


def _plan_boxes(shapes: Floats, margin: float) -> Floats:
    """The boxes of (n, corners, 2) shapes in plan, at height 0."""
    return bounding_boxes(np.insert(shapes, 2, 0, axis=2), margin)


class ChunkedGround(GroundSource):
    """It never changes. In a live world, the tiles that geometry has changed stand in for those of the files."""

    why_empty = "no chunk that has any is loaded. Load some with keep_loaded."

    def __init__(self, index: WorldIndex) -> None:
        """No chunk is loaded."""
        agent, settings = index.contents.agent, index.contents.settings
        if not (agent and settings):
            raise TypeError("A world has an agent and settings.")
        self._index, self._keys, self.dropped = index, list(index.chunks), index.contents.dropped
        self._grid = ChunkGrid(settings.cell_size, index.tile_size, index.chunk_tiles)
        self._squares = self._grid.squares(self._keys)
        self._boxes = _plan_boxes(self._squares, 0.0)
        self._level = cache(
            lambda: LiveLevel(read_part(index.folder / LEVEL_NAME, index.level_checksum), in_chunks=True)
        )
        """As baked. It is read when geometry first needs it."""
        self.ground = TiledGround({}, seam_limits(agent, settings), index.reach, index.contents.up == "y")
        self.loaded: frozenset[ChunkKey] = frozenset()
        self.live: LiveLevel | None = None
        self.rebaked: Mapping[TileKey, LoosePolygons | None] = {}
        self.outlines: Outlines = {}
        self.new_outlines: Mapping[TileKey, TileOutline | None] = {}

    def changed(self, specs: Sequence[GroundSpec]) -> "ChunkedGround":
        new, grid = copy.copy(self), self._grid
        new.loaded = next(spec.chunks for spec in specs if isinstance(spec, LoadedChunks))
        changes: dict[TileKey, LoosePolygons | None] = {}
        outlines: dict[TileKey, TileOutline | None] = {}
        if self.live or any(isinstance(spec, GeometrySpec) for spec in specs):
            old = self.live or self._level()
            new.live = old.changed(specs)
            if new.live is not old:
                new.rebaked = {**self.rebaked, **new.live.last_baked}
                absent = self._index.chunks.keys() - new.loaded
                changes = {key: tile for key, tile in new.live.last_baked.items() if grid.chunk_of(key) not in absent}
                new.new_outlines = {**self.new_outlines, **new.live.last_outlines}
                outlines = {
                    key: each for key, each in new.live.last_outlines.items() if grid.chunk_of(key) not in absent
                }
        for chunk in self.loaded - new.loaded:
            changes |= dict.fromkeys(grid.tiles_of(chunk))
            outlines |= dict.fromkeys(grid.tiles_of(chunk))
        for chunk in sorted(new.loaded - self.loaded):
            tiles, found = read_chunk(self._index, chunk)
            changes |= tiles
            outlines |= {
                **found,
                **{key: new.new_outlines[key] for key in grid.tiles_of(chunk) if key in new.new_outlines},
            }
            changes |= {key: new.rebaked[key] for key in grid.tiles_of(chunk) if key in new.rebaked}
        new.ground = self.ground.with_tiles(changes) if changes else self.ground
        if outlines:
            new.outlines = {key: each for key, each in {**self.outlines, **outlines}.items() if each is not None}
        return new

    def chunks_near(self, points: Floats, distance: float) -> frozenset[ChunkKey]:
        plan, is_near = to_z_up(points, self._index.contents.up)[:, None, :2], np.zeros(len(self._keys), bool)
        margin = min(distance, 4 * LARGEST_COORDINATE)
        for some in np.array_split(plan, 1 + len(plan) * len(self._keys) // _MAX_PAIRS):
            point, chunk = touching_pairs(_plan_boxes(some, margin), self._boxes)
            at, squares = some[point, 0], self._squares[chunk]
            outside = np.maximum(squares[:, 0] - at, at - squares[:, 1]).clip(min=0)
            is_near[chunk[np.hypot(*outside.T) <= distance]] = True
        return frozenset(self._keys[row] for row in np.flatnonzero(is_near).tolist())

    def is_loaded(self, points: Floats) -> bool:
        return self.chunks_near(points, 0) <= self.loaded

    def names(self) -> set[str]:
        return self._level().names()

    def current_level(self, specs: Sequence[GroundSpec]) -> Level | None:
        return (self.live or self._level()).current_level(specs) if self._index.level_checksum else None

    def saved(self, contents: MeshContents) -> MeshContents:
        """The ground that is loaded, as a plain mesh."""
        specs = tuple(spec for spec in contents.specs if not isinstance(spec, GroundSpec))
        return contents._replace(specs=specs, settings=contents.settings and replace(contents.settings, live=False))

    def pickled(self, specs: Sequence[GroundSpec]) -> tuple[Any, ...]:
        return chunked_ground, (self._index, specs)
