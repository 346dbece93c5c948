"""Stage 4: the tiles that hold walkable faces, each with the faces that it needs. Empty space has no tiles."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.arrays import Flags, Floats, Longs
from navbake.baker.faces import SPECK, WALKABLE
from navbake.baker.gauge import TOUCH, Gauge
from navbake.errors import BakeError
from navbake.geometry.clip import clip_to_row, extent, load_triangle, scratch_polygon
from navbake.jit import kernel
from navbake.records import Records, collect, layout

MOST_TILES = 1 << 22
_ROW = 1 << 32
"""A tile's key is `y * _ROW + x`."""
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
        self._faces, self._box, self._gauge = faces, box, gauge
        self._keys = _walkable_tiles(faces, box, gauge)
        stretches = _stretches(faces, faces["kind"] != SPECK, self._rows(), gauge.border + gauge.pad, gauge)
        first = np.searchsorted(self._keys, stretches["first"])
        counts = np.searchsorted(self._keys, stretches["last"], "right") - first
        pairs = np.sort(_ranges(first, counts) * len(faces) + np.repeat(stretches["face"], counts))
        self._start = np.searchsorted(pairs, np.arange(len(self._keys) + 1) * len(faces))
        self._members = pairs % max(len(faces), 1)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Tile]:
        gauge = self._gauge
        for index, key in enumerate(self._keys.tolist()):
            row, column = _place(key)
            x, y = column * gauge.tile - gauge.border, row * gauge.tile - gauge.border
            faces = self._faces.take(self._members[self._start[index] : self._start[index + 1]])
            faces["x"] -= x
            faces["y"] -= y
            yield Tile((x, y), faces, self._box - (x, y, 0), gauge)

    def _rows(self) -> Floats:
        """A box round the rows that have tiles, which saves following a long wall through empty space."""
        box = np.array([[-np.inf, 0, 0], [np.inf, -1, 0]])
        if len(self._keys):
            box[:, 1] = [(_place(int(key))[0] + 0.5) * self._gauge.tile for key in self._keys[[0, -1]]]
        return box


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
    return _ranges(first, counts)


def _ranges(first: Longs, counts: Longs) -> Longs:
    """Runs of consecutive integers, one after another."""
    return np.asarray(np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()))


def _stretches(faces: Records, chosen: Flags, box: Floats, reach: float, gauge: Gauge) -> Records:
    scratch = scratch_polygon(), scratch_polygon(), scratch_polygon()
    return collect(_scan_rows, _STRETCH, 2 * len(faces), faces, chosen, box, reach, gauge.tile, *scratch)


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
        load_triangle(faces[face], triangle)
        south, north = extent(triangle, 3, 1)
        west, east = extent(triangle, 3, 0)
        first_row = math.floor(max(south - reach, box[0, 1]) / tile)
        last_row = math.floor(min(north + reach, box[1, 1]) / tile)
        for row in range(first_row, last_row + 1):
            if first_row < last_row:
                corners = clip_to_row(triangle, 3, row * tile - reach, (row + 1) * tile + reach, spare, strip)
                west, east = extent(strip, corners, 0)
            low, high = max(west - reach, box[0, 0]), min(east + reach, box[1, 0])
            if low <= high:
                stretch = out[min(count, len(out) - 1)]
                stretch.face = face
                stretch.first, stretch.last = row * _ROW + math.floor(low / tile), row * _ROW + math.floor(high / tile)
                count += 1
    return count
