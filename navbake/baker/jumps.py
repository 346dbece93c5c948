"""Phase 8b: finds the generated links of tiles, once the ground round them is baked."""

import hashlib
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from navbake.baker.config import BakeConfig, bounds_in_cells, from_cells, to_cells
from navbake.baker.input.faces import corners_of
from navbake.baker.stitch import tiles_by_key
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tiling.cache import file_name, files_of
from navbake.baker.tiling.schedule import Execution, run_tiles
from navbake.baker.tiling.split import LevelTiles, faces_by_tile, tile_squares
from navbake.baker.valid_mesh import stitch_valid
from navbake.errors import SettingsError
from navbake.geometry.hashing import hash_row
from navbake.jit import kernel
from navbake.jit.cache import source_hash
from navbake.jit.records import Records
from navbake.polymesh.ground import TiledGround, TileKey, tiled_ground
from navbake.polymesh.jumps.finder import JumpFinder
from navbake.polymesh.jumps.limits import ground_reach, make_jump_limits, sweep_reach
from navbake.polymesh.outline import JUMP_LINK, NO_OUTLINE, Outlines, TileOutline, clipped_to, parts_of
from navbake.polymesh.seams import LoosePolygons, seam_limits
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Floats, Longs, starts

_MAX_RINGS = 64


class JumpBaker:
    def __init__(self, agent: Agent, settings: BakeSettings, config: BakeConfig) -> None:
        self._limits, self._cell_size, self._config = make_jump_limits(agent, settings), settings.cell_size, config
        self._agent, self._settings = agent, settings
        self.face_margin = sweep_reach(self._limits) / settings.cell_size
        """In cells: how far outside a tile faces can decide its links."""
        self._ground_margin = ground_reach(self._limits) / settings.cell_size
        self.rings = math.ceil(self._ground_margin / config.tile_size)
        """Of tiles round a tile, whose ground can decide its links."""
        if self.rings > _MAX_RINGS:
            raise SettingsError(
                f"jumps is {settings.jumps}, which reaches over more than {_MAX_RINGS} tiles of "
                f"{config.tile_size * settings.cell_size:g}. Give its limits in the level's units."
            )

    def with_jumps(
        self, outlines: Outlines, ground: TiledGround, keys: Iterable[TileKey], faces: Records, execution: Execution
    ) -> dict[TileKey, TileOutline]:
        """The outlines, with the links of some tiles found again. `faces` has all within `face_margin` of those."""
        outlines, keys = dict(outlines), sorted(key for key in keys if key in ground.tiles)
        rows = dict(zip(keys, faces_by_tile(faces, keys, self._config, self.face_margin), strict=True)) if keys else {}
        for key, jumps in self._links(ground, faces, rows, execution):
            if jumps.tobytes() != outlines[key].jumps.tobytes():
                outlines[key] = outlines[key]._replace(jumps=jumps)
        return outlines

    def with_links_beyond(
        self, outlines: Outlines, faces: Records, up: Up, execution: Execution
    ) -> dict[TileKey, TileOutline]:
        """For a bake with bounds: adds the links to the ground beyond them, by baking that too."""
        box = bounds_in_cells(self._settings, up)
        squares = tile_squares(outlines, self._config, self.face_margin)
        is_inner = ((squares[0, :2].T > box[0, :2]) & (squares[1, :2].T < box[1, :2])).all(axis=1)
        if not (keys := list(itertools.compress(outlines, np.asarray(~is_inner)))):
            return dict(outlines)
        plan, outlines, wide = from_cells(box, self._cell_size), dict(outlines), box.copy()
        wide[:, :2] = [[-np.inf], [np.inf]]
        tiles = LevelTiles(faces, wide, self._config, self.with_rings(keys))
        baked, settings = run_tiles(tiles, execution._replace(progress=None)), replace(self._settings, bounds=None)
        stitch_valid(tiles, baked, up, self._agent, settings, Stopwatch())
        ground = tiled_ground(tiles_by_key(tiles, baked, settings, up), seam_limits(self._agent, settings), up == "y")
        found = self.with_jumps(dict.fromkeys(ground.tiles, NO_OUTLINE), ground, keys, faces, execution)
        for key in found.keys() & keys:
            jumps = parts_of(found[key].jumps, *clipped_to(found[key].jumps, 0, plan))
            low, high = clipped_to(jumps, 1, plan)
            outlines[key] = outlines[key]._replace(beyond=jumps[high - low < 1])
        return outlines

    def with_rings(self, keys: Iterable[TileKey]) -> set[TileKey]:
        steps = range(-self.rings, self.rings + 1)
        return {(row + down, column + across) for row, column in keys for down in steps for across in steps}

    def around(self, keys: Iterable[TileKey], among: Collection[TileKey]) -> list[TileKey]:
        """The tiles within `rings` of any of the keys, sorted."""
        return sorted(key for key in self.with_rings(keys) if key in among)

    def affected(self, old: LoosePolygons | None, new: LoosePolygons | None) -> list[TileKey]:
        """The tiles whose links may change when one tile's polygons are replaced."""
        before, after = map(_polygon_hashes, (old, new))
        points = [np.empty((0, 3))]
        for tile, hashes, others in ((old, before, after), (new, after, before)):
            if tile:
                differs = np.repeat(~np.isin(hashes, others), np.diff(tile.detail_start))
                points.append(tile.detail_triangles[differs].reshape(-1, 3))
        if not len(cells := to_cells(np.concatenate(points), "z", self._cell_size)):
            return []
        box = np.array([cells.min(axis=0) - self._ground_margin, cells.max(axis=0) + self._ground_margin])
        (west, south, _), (east, north, _) = (box // self._config.tile_size).astype(int).tolist()
        return [(row, column) for row in range(south, north + 1) for column in range(west, east + 1)]

    def _links(
        self, ground: TiledGround, faces: Records, rows: Mapping[TileKey, Longs], execution: Execution
    ) -> Iterator[tuple[TileKey, Records]]:
        def triangles(key: TileKey) -> Floats:
            return from_cells(corners_of(faces.take(rows[key])), self._cell_size)

        if execution.cache is None:
            yield from self._found(ground, list(rows), triangles, execution.workers)
            return
        files, missing = files_of(execution.cache), {}
        digests = {key: _digest(ground.tiles[key]) for key in self.around(rows, ground.tiles)}
        for key in rows:
            near = [digests[each] for each in self.around([key], ground.tiles)]
            digest = hashlib.sha256(repr((source_hash("baker.jumps"), self._limits, digests[key], near)).encode())
            digest.update(triangles(key).data)
            name = file_name(digest.hexdigest())
            if (body := files.read_file(name)) is None:
                missing[key] = name
            else:
                yield key, np.frombuffer(body, JUMP_LINK).copy()
        for key, jumps in self._found(ground, list(missing), triangles, execution.workers):
            files.write_file(missing[key], jumps.tobytes())
            yield key, jumps

    def _found(
        self, ground: TiledGround, keys: list[TileKey], triangles: Callable[[TileKey], Floats], workers: int
    ) -> Iterator[tuple[TileKey, Records]]:
        if not keys:
            return
        near = self.around(keys, ground.tiles)
        finder = JumpFinder(ground.joined(near), self._limits)
        first = dict(zip(near, starts(np.array([len(ground.tiles[key]) for key in near])).tolist(), strict=False))

        def work(key: TileKey) -> tuple[TileKey, Records]:
            return key, finder.links_from(first[key], first[key] + len(ground.tiles[key]), triangles(key))

        yield work(keys[0])  # It compiles the kernels. Only on this thread can Ctrl-C interrupt that.
        if workers == 1:
            yield from map(work, keys[1:])
            return
        with ThreadPoolExecutor(workers, "navbake") as pool:
            yield from pool.map(work, keys[1:])


def _digest(tile: LoosePolygons) -> str:
    digest = hashlib.sha256()
    for array in (
        tile.corner_start,
        *(tile.corners[name] for name in ("x", "y", "twin", "seam")),
        tile.detail_triangles,
    ):
        digest.update(array.tobytes())
    return digest.hexdigest()


def _polygon_hashes(tile: LoosePolygons | None) -> Longs:
    """Of each polygon's corners, in their order, and of its detail triangles."""
    if not tile:
        return np.empty(0, np.int64)
    corners = np.column_stack([tile.corners["x"], tile.corners["y"], tile.corners["twin"] < 0])
    hashes = np.zeros(len(tile), np.int64)
    for values, start in ((corners, tile.corner_start), (tile.detail_triangles.reshape(-1, 3), 3 * tile.detail_start)):
        places = np.arange(len(values)) - np.repeat(start[:-1], np.diff(start))
        hashes += np.add.reduceat(_hash_rows(values.view(np.int64)) * (2 * places + 1), start[:-1])
    return hashes


@kernel
def _hash_rows(rows: Longs) -> Longs:
    hashes = np.empty(len(rows), np.int64)
    for row in range(len(rows)):
        hashes[row] = hash_row(rows, row)
    return hashes
