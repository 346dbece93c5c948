"""Lists the tiles that hold walkable faces, each with the faces that touch it or its border. Lengths are in cells."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from navbake.baker.buffers import collect_trimmed, with_room
from navbake.baker.config import TOUCH, BakeConfig, with_tile_size
from navbake.baker.input.faces import CAP, DEGENERATE, FACE, WALKABLE, load_face, value_range
from navbake.baker.input.solids import number_solids
from navbake.baker.tile import TileInput
from navbake.errors import BakeError
from navbake.geometry.binary_search import lower_bound
from navbake.geometry.clip import X, Y, clip_to_slab, extent, scratch_polygons
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.ground import TileKey
from navbake.support.arrays import Floats, Longs, ranges

MAX_TILES = 1 << 22
_ROW = 1 << 32
"""A tile's key is `y * _ROW + x`."""
_TILE_WORK = 1000
"""An empty tile takes about as long to bake as this many faces add."""
_TILE_RANGE = layout(face="i4", end_face="i4", first="i8", last="i8")
"""The keys of the first and last tile in one row of tiles that each of a range of faces touches."""


class LevelTiles:
    """The tiles of a level, row by row. Their faces are copied only as each is asked for."""

    def __init__(
        self, faces: Records, box: Floats, config: BakeConfig, only: Collection[TileKey] = (), halo: float = 0.0
    ) -> None:
        """With `only`, no other tiles are listed. Each takes the faces of a tile that is larger by `halo`."""
        self._faces, self._box, self.config = faces, box, config
        if only:
            squares = tile_squares(only, config, -0.5)
            within = np.array([np.maximum(box[0], squares[0].min(axis=1)), np.minimum(box[1], squares[1].max(axis=1))])
            keys = _walkable_tiles(faces, within, config)
            self._keys = keys[np.isin(keys, [row * _ROW + column for row, column in only])]
        else:
            self._keys = _walkable_tiles(faces, box, config)
        tile_ranges = _tile_ranges(faces, False, self._rows(), face_margin(config) + halo, config)
        start = np.zeros(len(self._keys) + 1, np.int64)
        self._members = _list_members(tile_ranges, self._keys, start)
        self._start: list[int] = start.tolist()

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int) -> TileInput:
        config, (x, y) = self.config, self.origin(index)
        faces = with_room(self.face_count(index), FACE)
        number_solids(faces, _copy_moved(self._faces, self.members(index), float(-x), float(-y), faces))
        return TileInput((x, y), faces, self._box - (x, y, 0) if math.isfinite(self._box[0, 0]) else self._box, config)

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
    keys = _keys_in(_tile_ranges(faces, False, box, margin, config), config)
    return list(map(_row_and_column, keys.tolist()))


def faces_by_tile(faces: Records, keys: Sequence[TileKey], config: BakeConfig, margin: float) -> list[Longs]:
    """For each of one or more sorted tiles, the rows of the faces that block and are within a margin of it."""
    squares = tile_squares(keys, config, -0.5)
    ranges = _tile_ranges(faces, False, np.array([squares[0].min(axis=1), squares[1].max(axis=1)]), margin, config)
    ranges = ranges.compress(faces["kind"][ranges["face"]] != CAP)
    start = np.zeros(len(keys) + 1, np.int64)
    return np.split(_list_members(ranges, np.array([row * _ROW + column for row, column in keys]), start), start[1:-1])


def _row_and_column(key: int) -> tuple[int, int]:
    row = (key + _ROW // 2) // _ROW
    return row, key - row * _ROW


def _walkable_tiles(faces: Records, box: Floats, config: BakeConfig) -> Longs:
    """The sorted keys of the tiles within the box that a walkable face touches."""
    return _keys_in(_tile_ranges(faces, True, box, config.max_gap + 1, config), config)


def _keys_in(tile_ranges: Records, config: BakeConfig) -> Longs:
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


def _tile_ranges(faces: Records, only_ground: bool, box: Floats, margin: float, config: BakeConfig) -> Records:
    """With `only_ground`: of the walkable faces at the heights of the box, and without their rows."""
    guess, scratch = 2 * len(faces), scratch_polygons(2)
    return collect_trimmed(_scan_rows, _TILE_RANGE, guess, faces, only_ground, box, margin, config.tile_size, scratch)


@kernel
def _list_members(tile_ranges: Records, keys: Longs, start: Longs) -> Longs:
    """The faces of each tile in turn, by counting sort. Fills in `start`, and turns the ranges' keys into indices."""
    for index in range(len(tile_ranges)):
        tile_range = tile_ranges[index]
        tile = tile_range.first = lower_bound(keys, tile_range.first)
        while tile < len(keys) and keys[tile] <= tile_range.last:
            start[tile] += tile_range.end_face - tile_range.face
            tile += 1
        tile_range.last = tile - 1
    for tile in range(len(keys)):
        start[tile + 1] += start[tile]
    members = np.empty(start[len(keys)], np.int64)
    for index in range(len(tile_ranges) - 1, -1, -1):
        for tile in range(tile_ranges[index].first, tile_ranges[index].last + 1):
            for face in range(tile_ranges[index].end_face - 1, tile_ranges[index].face - 1, -1):
                start[tile] -= 1
                members[start[tile]] = face
    return members


@kernel
def _copy_moved(faces: Records, rows: Longs, x: float, y: float, out: Records) -> int:
    """Copies some of the faces, translated in plan. Returns their greatest `solid`."""
    last_solid = -1
    for slot in range(len(rows)):
        face, copy = faces[rows[slot]], out[slot]
        for corner in range(3):
            copy.x[corner], copy.y[corner], copy.z[corner] = face.x[corner] + x, face.y[corner] + y, face.z[corner]
            copy.open[corner], copy.crease[corner] = face.open[corner], face.crease[corner]
        copy.slope_x, copy.slope_y, copy.bottom, copy.solid = face.slope_x, face.slope_y, face.bottom, face.solid
        copy.kind, copy.facing, copy.is_step = face.kind, face.facing, face.is_step
        last_solid = max(last_solid, face.solid)
    return last_solid


@kernel
def _scan_rows(
    faces: Records, only_ground: bool, box: Floats, margin: float, size: int, polygons: Records, out: Records
) -> int:
    """Scan-converts the faces, grown by `margin`, to ranges of tiles within the box. Returns their number."""
    count, strip, spare, scale = 0, polygons[0], polygons[1], 1 / size
    for index in range(len(faces)):
        face = faces[index]
        if face.kind == DEGENERATE or (only_ground and not _is_ground_in(face, box)):
            continue
        (west, east), (south, north) = value_range(face.x), value_range(face.y)
        first_row = math.floor(max(south - margin, box[0, 1]) * scale)
        last_row = math.floor(min(north + margin, box[1, 1]) * scale)
        for row in range(first_row, last_row + 1):
            if first_row < last_row:
                load_face(face, strip)
                corners = clip_to_slab(strip, 3, Y, row * size - margin, (row + 1) * size + margin, spare, strip)
                west, east = extent(strip, corners, X)
            low, high = max(west - margin, box[0, 0]), min(east + margin, box[1, 0])
            if low <= high:
                keys = row * _ROW + math.floor(low * scale), row * _ROW + math.floor(high * scale)
                count = _add_range(index, keys, only_ground, out, count)
    return count


@helper
def _is_ground_in(face: Record, box: Floats) -> bool:
    low, high = value_range(face.z)
    return bool(face.kind == WALKABLE and high >= box[0, 2] - TOUCH and low <= box[1, 2] + TOUCH)


@helper
def _add_range(face: int, keys: tuple[int, int], any_face: bool, out: Records, count: int) -> int:
    """Appends a range, or adds the face to the one before, which most faces of a dense level share."""
    latest = out[min(max(count - 1, 0), len(out) - 1)]
    if count > 0 and (latest.first, latest.last) == keys and (any_face or latest.end_face == face):
        latest.end_face = face + 1
        return count
    tile_range = out[min(count, len(out) - 1)]
    tile_range.face, tile_range.end_face = face, face + 1
    tile_range.first, tile_range.last = keys
    return count + 1
