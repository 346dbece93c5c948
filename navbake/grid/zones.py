"""Which areas lie over each cell of a grid, and along a path."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from navbake.grid.cells import CellFootprint
from navbake.support.arrays import Floats, Ints

Areas = tuple[Any, ...]

_CORNER = 1e-6
"""In cells. A segment that is in a cell for no longer only touches it."""


class GridZones:
    """A zone is the cells under one set of areas. Zone 0 has none."""

    def __init__(self, shape: tuple[int, ...], footprints: list[tuple[Any, CellFootprint]]) -> None:
        """`footprints` are those of the areas, oldest first, each after its handle."""
        self._zones = np.zeros(shape if footprints else (0, 0), np.int32)
        self._areas: list[Areas] = [()]
        for handle, (block, covered) in footprints:
            old, which = np.unique(self._zones[block][covered], return_inverse=True)
            self._zones[block][covered] = len(self._areas) + which
            self._areas += [(*self._areas[zone], handle) for zone in old.tolist()]

    def areas_at(self, cell: int) -> Areas:
        return self._areas[self._zones.flat[cell] if self._zones.size else 0]

    def along(self, coords: Floats, cells: Ints, links: list[int]) -> tuple[Floats, tuple[Areas, ...], Sequence[int]]:
        """Adds a point to a path wherever it passes into another zone. It is in grid coordinates, and meets `cells`.

        Returns its points, the areas of each segment, and the new index of each old point.
        """
        if not self._zones.size or not self._zones.flat[cells].any():
            return coords, ((),) * (len(coords) - 1), range(len(coords))
        points, zones, moved = [coords[0]], [], [0]
        for index, (start, end) in enumerate(itertools.pairwise(coords)):
            borders, crossed = ([], [0]) if index in links else self._crossed(start, end)
            points += [*borders, end]
            zones += crossed
            moved.append(len(zones))
        return np.array(points), tuple(self._areas[zone] for zone in zones), moved

    def _crossed(self, start: Floats, end: Floats) -> tuple[list[Floats], list[int]]:
        """The points at which a segment passes into another zone, and the zones that it is in."""
        step = end - start
        lines = [
            (np.arange(np.ceil(min(a, b)), max(a, b)) - a) / (b - a) for a, b in zip(start, end, strict=True) if a != b
        ]
        t = np.sort(np.concatenate([(0.0, 1.0), *lines]))
        lengths = np.diff(t) * np.linalg.norm(step)
        kept = np.flatnonzero(lengths >= min(_CORNER, lengths.max()))
        columns, rows = np.floor(start + (t[kept] + t[kept + 1])[:, None] / 2 * step).astype(np.int64).T - 1
        zones = self._zones[rows.clip(0, len(self._zones) - 1), columns.clip(0, self._zones.shape[1] - 1)]
        firsts = np.flatnonzero(np.diff(zones, prepend=-1))
        return list(start + t[kept[firsts[1:]], None] * step), zones[firsts].tolist()
