"""Lists the tiles that hold walkable faces, each with the faces that touch it or its border. Lengths are in cells."""

import math
from collections.abc import Collection

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig, with_tile_size
from navbake.baker.input.faces import DEGENERATE, WALKABLE, load_face
from navbake.baker.input.solids import number_solids
from navbake.baker.tile import TileInput
from navbake.errors import BakeError
from navbake.geometry.binary_search import lower_bound
from navbake.geometry.clip import X, Y, clip_to_slab, extent, scratch_polygons
from navbake.jit import kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.ground import TileKey
from navbake.support.arrays import Flags, Floats, Longs, ranges

MAX_TILES = 1 << 22
_ROW = 1 << 32
"""A tile's key is `y * _ROW + x`."""
_TILE_WORK = 1000
"""An empty tile takes about as long to bake as this many faces add."""
_TILE_RANGE = layout(face="i8", first="i8", last="i8")
"""The keys of the first and last tile that a face touches in one row of tiles."""


class LevelTiles:
    """The tiles of a level, row by row. Their faces are copied only as each is asked for."""

    def __init__(self, faces: Records, box: Floats, config: BakeConfig, only: Collection[TileKey] = ()) -> None:
        """With `only`, no other tiles are listed."""
        self._faces, self._box, self.config = faces, box, config
        if only:
            squares = tile_squares(only, config, -0.5)
            within = np.array([np.maximum(box[0], squares[0].min(axis=1)), np.minimum(box[1], squares[1].max(axis=1))])
            keys = _walkable_tiles(faces, within, config)
            self._keys = keys[np.isin(keys, [row * _ROW + column for row, column in only])]
        else:
            self._keys = _walkable_tiles(faces, box, config)
        tile_ranges = _tile_ranges(faces, faces["kind"] != DEGENERATE, self._rows(), face_margin(config), config)
        start = np.zeros(len(self._keys) + 1, np.int64)
        self._members = _list_members(tile_ranges, self._keys, start)
        self._start: list[int] = start.tolist()

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int) -> TileInput:
        config, (x, y) = self.config, self.origin(index)
        faces = self._faces.take(self.members(index))
        _move(faces, float(-x), float(-y))
        number_solids(faces)
        return TileInput((x, y), faces, self._box - (x, y, 0), config)

    def key(self, index: int) -> TileKey:
        return _row_and_column(int(self._keys[index]))

    def origin(self, index: int) -> tuple[int, int]:
        config, (row, column) = self.config, self.key(index)
        return column * config.tile_size - config.border, row * config.tile_size - config.border

    def members(self, index: int) -> Longs:
        """The rows of a tile's faces among those of the level."""
        return self._members[self._start[index] : self._start[index + 1]]

    def face_count(self, index: int) -> int:
        return self._start[index + 1] - self._start[index]

    def work(self, index: int) -> int:
        """A guess at the time that a tile takes, in faces."""
        return _TILE_WORK + self.face_count(index)

    def heaviest_first(self) -> list[int]:
        """In this order, no worker is left with a long tile when the others are done."""
        return sorted(range(len(self)), key=self.work, reverse=True)

    def _rows(self) -> Floats:
        """A box round the rows that have tiles, which saves following a long wall through empty space."""
        box = np.array([[-np.inf, 0, 0], [np.inf, -1, 0]])
        if len(self._keys):
            box[:, 1] = [(_row_and_column(int(key))[0] + 0.5) * self.config.tile_size for key in self._keys[[0, -1]]]
        return box


def split_in_tiles(faces: Records, box: Floats, config: BakeConfig) -> LevelTiles:
    """A small, detailed level gets smaller tiles, or one worker would bake it alone.

    With roughness, their wide borders would cost more than that saves.
    """
    tiles = LevelTiles(faces, box, config)
    work = [tiles.work(index) for index in range(len(tiles))]
    if work and not config.roughness and max(work) > max(3 * _TILE_WORK, 0.6 * sum(work)):
        return LevelTiles(faces, box, with_tile_size(config, config.tile_size // 2))
    return tiles


def face_margin(config: BakeConfig) -> float:
    """How far outside a tile its faces may lie. A step that erodes the tile may end beyond the border."""
    return max(float(config.border), 3.25 * config.radius)


def tile_squares(keys: Collection[TileKey], config: BakeConfig, margin: float) -> Floats:
    """The tiles grown by a margin, of any height, as the boxes of `geometry.aabb`."""
    boxes = np.empty((2, 3, len(keys)))
    boxes[0, :2] = np.array(list(keys)).T[::-1] * config.tile_size - margin
    boxes[1, :2] = boxes[0, :2] + config.tile_size + 2 * margin
    boxes[0, 2], boxes[1, 2] = -np.inf, np.inf
    return boxes


def tiles_near(faces: Records, box: Floats, config: BakeConfig, margin: float) -> list[TileKey]:
    """The tiles within the box that have any of these faces within a margin."""
    keys = _keys_in(_tile_ranges(faces, faces["kind"] != DEGENERATE, box, margin, config), config)
    return list(map(_row_and_column, keys.tolist()))


def _row_and_column(key: int) -> tuple[int, int]:
    row = (key + _ROW // 2) // _ROW
    return row, key - row * _ROW


def _walkable_tiles(faces: Records, box: Floats, config: BakeConfig) -> Longs:
    """The sorted keys of the tiles within the box that a walkable face touches."""
    chosen = faces["kind"] == WALKABLE
    if np.isfinite(box[:, 2]).all():
        chosen &= (faces["z"] >= box[0, 2] - TOUCH).any(axis=1) & (faces["z"] <= box[1, 2] + TOUCH).any(axis=1)
    return _keys_in(_tile_ranges(faces, chosen, box, config.max_gap + 1, config), config)


def _keys_in(tile_ranges: Records, config: BakeConfig) -> Longs:
    # Most faces of a dense level are in the same tile as the one before, and sorting them all would be slow.
    tile_ranges = tile_ranges.compress(
        (np.diff(tile_ranges["first"], prepend=1 << 62) | np.diff(tile_ranges["last"], prepend=0)) != 0
    )
    order = np.argsort(tile_ranges["first"])
    first, reached = tile_ranges["first"][order], np.maximum.accumulate(tile_ranges["last"][order])
    first[1:] = np.maximum(first[1:], reached[:-1] + 1)
    counts = np.maximum(reached - first + 1, 0)
    if counts.sum() > MAX_TILES:
        raise BakeError(
            f"The level needs {counts.sum():,} tiles of {config.tile_size} cells a side, and the limit is "
            f"{MAX_TILES:,}. Check its units (scale=, --scale), or set bounds or a larger cell size."
        )
    return ranges(first, counts)


def _tile_ranges(faces: Records, chosen: Flags, box: Floats, margin: float, config: BakeConfig) -> Records:
    scratch = scratch_polygons(2)
    return collect(_scan_rows, _TILE_RANGE, 2 * len(faces), faces, chosen, box, margin, config.tile_size, *scratch)


@kernel
def _list_members(tile_ranges: Records, keys: Longs, start: Longs) -> Longs:
    """The faces of each tile in turn, by counting sort. Fills in `start`, and turns the ranges' keys into indices."""
    for index in range(len(tile_ranges)):
        tile_range = tile_ranges[index]
        tile = tile_range.first = lower_bound(keys, tile_range.first)
        while tile < len(keys) and keys[tile] <= tile_range.last:
            start[tile] += 1
            tile += 1
        tile_range.last = tile - 1
    for tile in range(len(keys)):
        start[tile + 1] += start[tile]
    members = np.empty(start[len(keys)], np.int64)
    for index in range(len(tile_ranges) - 1, -1, -1):
        for tile in range(tile_ranges[index].first, tile_ranges[index].last + 1):
            start[tile] -= 1
            members[start[tile]] = tile_ranges[index].face
    return members


@kernel
def _move(faces: Records, x: float, y: float) -> None:
    """Translates the faces in plan."""
    for index in range(len(faces)):
        for corner in range(3):
            faces[index].x[corner] += x
            faces[index].y[corner] += y


@kernel
def _scan_rows(
    faces: Records, chosen: Flags, box: Floats, margin: float, size: int, strip: Records, spare: Records, out: Records
) -> int:
    """Scan-converts the chosen faces, grown by `margin`, to ranges of tiles within the box. Returns their number."""
    count = 0
    for face in range(len(faces)):
        if not chosen[face]:
            continue
        x, y = faces[face].x, faces[face].y
        west, east = min(x[0], x[1], x[2]), max(x[0], x[1], x[2])
        south, north = min(y[0], y[1], y[2]), max(y[0], y[1], y[2])
        first_row = math.floor(max(south - margin, box[0, 1]) / size)
        last_row = math.floor(min(north + margin, box[1, 1]) / size)
        for row in range(first_row, last_row + 1):
            if first_row < last_row:
                load_face(faces[face], strip)
                corners = clip_to_slab(strip, 3, Y, row * size - margin, (row + 1) * size + margin, spare, strip)
                west, east = extent(strip, corners, X)
            low, high = max(west - margin, box[0, 0]), min(east + margin, box[1, 0])
            if low <= high:
                tile_range = out[min(count, len(out) - 1)]
                tile_range.face, tile_range.first = face, row * _ROW + math.floor(low / size)
                tile_range.last = row * _ROW + math.floor(high / size)
                count += 1
    return count
