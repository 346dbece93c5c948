"""Stage 4: the tiles that hold walkable faces, each with the faces that it needs. Empty space has no tiles."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import TOUCH, Gauge
from navbake.baker.input.faces import SPECK, WALKABLE
from navbake.baker.input.solids import note_bottoms
from navbake.errors import BakeError
from navbake.geometry.binary_search import lower_bound
from navbake.geometry.clip import clip_to_row, extent, load_triangle, scratch_polygon
from navbake.jit import kernel
from navbake.jit.records import Records, collect, layout
from navbake.support.arrays import Flags, Floats, Longs

MOST_TILES = 1 << 22
_ROW = 1 << 32
"""A tile's key is `y * _ROW + x`."""
_TILE_WORK = 1000
"""An empty tile takes about as long to bake as this many faces add."""
_STRETCH = layout(face="i8", first="i8", last="i8")


class Tile(NamedTuple):
    """All that is needed to bake one tile, measured from the corner of its border."""

    origin: tuple[int, int]
    """The cell of the whole grid at that corner."""
    faces: Records
    box: Floats
    """(2, 3). The lowest and highest corner of the bounds; infinite without any."""
    gauge: Gauge


class Tiling:
    """The tiles of a level, row by row. Their faces are copied only as each is asked for."""

    def __init__(self, faces: Records, box: Floats, gauge: Gauge) -> None:
        self._faces, self._box, self.gauge = faces, box, gauge
        self._keys = _walkable_tiles(faces, box, gauge)
        stretches = _stretches(faces, faces["kind"] != SPECK, self._rows(), gauge.border + gauge.pad, gauge)
        start = np.zeros(len(self._keys) + 1, np.int64)
        self._members = _list_members(stretches, self._keys, start)
        self._start: list[int] = start.tolist()

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int) -> Tile:
        gauge, (row, column) = self.gauge, _place(int(self._keys[index]))
        x, y = column * gauge.tile - gauge.border, row * gauge.tile - gauge.border
        faces = self._faces.take(self._members[self._start[index] : self._start[index + 1]])
        _move(faces, float(-x), float(-y))
        note_bottoms(faces)
        return Tile((x, y), faces, self._box - (x, y, 0), gauge)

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
            box[:, 1] = [(_place(int(key))[0] + 0.5) * self.gauge.tile for key in self._keys[[0, -1]]]
        return box


def split_in_tiles(faces: Records, box: Floats, gauge: Gauge) -> Tiling:
    """A small, detailed level gets smaller tiles, or one worker would bake it alone."""
    tiling = Tiling(faces, box, gauge)
    work = [tiling.work(index) for index in range(len(tiling))]
    if work and max(work) > max(3 * _TILE_WORK, 0.6 * sum(work)):
        return Tiling(faces, box, gauge._replace(tile=gauge.tile // 2, side=gauge.side - gauge.tile // 2))
    return tiling


def _place(key: int) -> tuple[int, int]:
    row = (key + _ROW // 2) // _ROW
    return row, key - row * _ROW


def _walkable_tiles(faces: Records, box: Floats, gauge: Gauge) -> Longs:
    chosen = faces["kind"] == WALKABLE
    if np.isfinite(box).all():
        chosen &= (faces["z"] >= box[0, 2] - TOUCH).any(axis=1) & (faces["z"] <= box[1, 2] + TOUCH).any(axis=1)
    stretches = _stretches(faces, chosen, box, gauge.pad + 1, gauge)
    order = np.argsort(stretches["first"])
    first, reached = stretches["first"][order], np.maximum.accumulate(stretches["last"][order])
    first[1:] = np.maximum(first[1:], reached[:-1] + 1)
    counts = np.maximum(reached - first + 1, 0)
    if counts.sum() > MOST_TILES:
        raise BakeError(
            f"The level needs {counts.sum():,} tiles of {gauge.tile} cells a side, and the limit is {MOST_TILES:,}. "
            "Check its units (scale=, --scale), or set bounds or a larger cell size."
        )
    return np.asarray(np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()))


def _stretches(faces: Records, chosen: Flags, box: Floats, reach: float, gauge: Gauge) -> Records:
    scratch = scratch_polygon(), scratch_polygon(), scratch_polygon()
    return collect(_scan_rows, _STRETCH, 2 * len(faces), faces, chosen, box, reach, gauge.tile, *scratch)


@kernel
def _list_members(stretches: Records, keys: Longs, start: Longs) -> Longs:
    """The faces of each tile in turn, and in `start` where each tile's begin. The stretches' keys become indices."""
    for index in range(len(stretches)):
        stretch = stretches[index]
        tile = stretch.first = lower_bound(keys, stretch.first)
        while tile < len(keys) and keys[tile] <= stretch.last:
            start[tile] += 1
            tile += 1
        stretch.last = tile - 1
    for tile in range(len(keys)):
        start[tile + 1] += start[tile]
    members = np.empty(start[len(keys)], np.int64)
    for index in range(len(stretches) - 1, -1, -1):
        for tile in range(stretches[index].first, stretches[index].last + 1):
            start[tile] -= 1
            members[start[tile]] = stretches[index].face
    return members


@kernel
def _move(faces: Records, x: float, y: float) -> None:
    for index in range(len(faces)):
        for corner in range(3):
            faces[index].x[corner] += x
            faces[index].y[corner] += y


@kernel
def _scan_rows(
    faces: Records,
    chosen: Flags,
    box: Floats,
    reach: float,
    tile: int,
    triangle: Floats,
    spare: Floats,
    strip: Floats,
    out: Records,
) -> int:
    """For each face and row of tiles, the first and last tile of the box that it comes within `reach` of."""
    count = 0
    for face in range(len(faces)):
        if not chosen[face]:
            continue
        x, y = faces[face].x, faces[face].y
        west, east = min(x[0], x[1], x[2]), max(x[0], x[1], x[2])
        south, north = min(y[0], y[1], y[2]), max(y[0], y[1], y[2])
        first_row = math.floor(max(south - reach, box[0, 1]) / tile)
        last_row = math.floor(min(north + reach, box[1, 1]) / tile)
        for row in range(first_row, last_row + 1):
            if first_row < last_row:
                load_triangle(faces[face], triangle)
                corners = clip_to_row(triangle, 3, row * tile - reach, (row + 1) * tile + reach, spare, strip)
                west, east = extent(strip, corners, 0)
            low, high = max(west - reach, box[0, 0]), min(east + reach, box[1, 0])
            if low <= high:
                stretch = out[min(count, len(out) - 1)]
                stretch.face = face
                stretch.first, stretch.last = row * _ROW + math.floor(low / tile), row * _ROW + math.floor(high / tile)
                count += 1
    return count
