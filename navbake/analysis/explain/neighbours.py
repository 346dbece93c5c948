"""Which islands lie next to which, and the lines between them."""

from collections import defaultdict

import numpy as np

from navbake.analysis.explain.crossings import Crossings, Shores, near_crossings
from navbake.analysis.explain.source_geometry import Scenery
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats

_FAR_NEIGHBOURS = 3


def linked_islands(mesh: NavMesh) -> list[tuple[int, int]]:
    """The islands that each link leads from and to."""
    joined = []
    for link in mesh.links.all():
        if link.enabled and link.attached:
            tail, head = mesh.islands_at([link.start, link.end], snap=link.snap).tolist()
            joined += [(tail, head), (head, tail)][: 1 + link.bidirectional] if min(tail, head) >= 0 else []
    return joined


def by_neighbour(crossings: Crossings, island: int) -> dict[int, Floats]:
    """The lines that have an end on an island, leading away from it, by the island at their other end."""
    parts = defaultdict(list)
    for end, way in ((0, 1), (1, -1)):
        rows = np.flatnonzero(crossings.islands[:, end] == island)
        others = crossings.islands[rows, 1 - end]
        for other in set(others.tolist()):
            parts[other].append(crossings.lines[rows[others == other], ::way])
    return {other: np.concatenate(parts[other]) for other in sorted(parts)}


class Neighbours:
    """Finds crossings as the search comes to them. Those down from a ledge are found from the ledge."""

    def __init__(self, scenery: Scenery, shores: Shores) -> None:
        self._scenery, self._shores = scenery, shores
        self._sampled = np.zeros(len(shores.edges), np.bool_)
        self._found = Crossings(np.empty((0, 2, 3)), np.empty((0, 2), np.int64))

    def of(self, island: int) -> dict[int, Floats]:
        points, margin = self._shores.points(island), 8 * self._scenery.clearance
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        boxes = self._shores.edge_boxes[:, :2]
        wanted = ((boxes[0] <= high[:2, None]) & (boxes[1] >= low[:2, None])).all(axis=0) & ~self._sampled
        if wanted.any():
            self._sampled |= wanted
            new = near_crossings(self._scenery, self._shores, np.flatnonzero(wanted))
            self._found = Crossings._make(map(np.concatenate, zip(self._found, new, strict=True)))
        return by_neighbour(self._found, island)


def nearest_islands(shores: Shores, island: int) -> list[int]:
    points = shores.points(island)
    low, high = points.min(axis=0)[:, None], points.max(axis=0)[:, None]
    gaps = np.maximum(np.maximum(shores.edge_boxes[0] - high, low - shores.edge_boxes[1]), 0)
    distances = np.full(len(shores.areas), np.inf)
    np.minimum.at(distances, shores.edge_islands, np.square(gaps).sum(axis=0))
    return list(np.argsort(distances, kind="stable")[: _FAR_NEIGHBOURS + 1].tolist())
