"""Decides when a mesh has earned a `Guide`, and measures one."""

import threading

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record
from navbake.polymesh.half_edges import ANY_RANK, HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.alt_heuristic import LANDMARKS, NO_GUIDE, Guide
from navbake.polymesh.search.nodes import CONE, VIEW, Aim, Views, has_room, root_of, sees
from navbake.polymesh.search.polyanya import ARRIVAL, Arrivals, is_new_arrival, look_from_start, look_on, open_fan
from navbake.polymesh.tolerances import DENTS_IN_A_ROW
from navbake.support.arrays import Floats

_WASTE_PER_CORNER = 50
"""About the views that measuring takes. So it never costs much more than the searches have already wasted."""
_FEWEST_CORNERS, _MOST_CORNERS = 200, 200_000
"""Of an island that is worth landmarks, and of a mesh that may pause a query for them."""
_MOST_VIEWS = 1 << 20


class Landmarks:
    """Those of one mesh. A script that asks a few times never pays for them."""

    def __init__(self) -> None:
        self.guide, self.is_settled = NO_GUIDE, False
        self._waste, self._lock = 0.0, threading.Lock()

    def note(self, waste: float, base: QueryMesh) -> None:
        """Counts views that a guide might have spared. Other threads carry on without it while it is measured."""
        self._waste += waste
        if self._waste < _WASTE_PER_CORNER * len(base.edges) or not self._lock.acquire(blocking=False):
            return
        try:
            if not self.is_settled and len(base.edges) <= _MOST_CORNERS:
                self.guide = measure_guide(base)
            self.is_settled = True
        finally:
            self._lock.release()


def measure_guide(base: QueryMesh, fewest_corners: int = _FEWEST_CORNERS) -> Guide:
    """Each island's landmarks are the corners farthest from those before them."""
    corners, polygons = base.edges, base.detail.polygons
    table = np.zeros((len(corners), LANDMARKS + 2))
    table[:, LANDMARKS], table[:, LANDMARKS + 1] = corners["x"], corners["y"]
    islands = polygons["label"][corners["polygon"]]
    work = np.empty(_MOST_VIEWS, VIEW), np.empty(_MOST_VIEWS, ENTRY)
    for island in np.flatnonzero(np.bincount(islands) >= fewest_corners):
        members = np.flatnonzero(islands == island)
        nearest = _distances(base, members[0], *work)[members]
        for landmark in range(LANDMARKS):
            if not np.isfinite(nearest).all():
                break
            distances = _distances(base, members[np.argmax(nearest)], *work)[members]
            table[members, landmark] = distances if np.isfinite(distances).all() else 0.0
            nearest = np.minimum(nearest, distances) if landmark else distances
    return Guide(table, np.append(polygons["corner"], len(corners)).astype(np.int32))


def _distances(base: QueryMesh, source: int, views: Views, heap: Heap) -> Floats:
    """From one corner to each. They are all infinite if the search runs out of room."""
    corners, tolerance = base.edges, base.detail.tolerance
    by_fan, aim = np.full(len(corners), np.inf), Aim(ANY_RANK, tolerance + DENTS_IN_A_ROW * base.concavity)
    if not _flood(corners, views, heap, np.zeros(len(corners), ARRIVAL), int(source), tolerance, aim, by_fan):
        by_fan[:] = np.inf
    return np.asarray(by_fan[corners["vertex_id"]])


@kernel
def _flood(
    corners: HalfEdges,
    views: Views,
    heap: Heap,
    arrivals: Arrivals,
    source: int,
    tolerance: float,
    aim: Aim,
    out: Floats,
) -> bool:
    """`search` with no goal, which notes the length of the way to every fan that it sees."""
    fresh, count = look_from_start(corners, views, position(corners[source]), source, tolerance, aim)
    for index in range(fresh):
        _note_corners(corners, views[index], aim, out)
    waiting = 0
    while has_room(views, count):
        for index in range(fresh, count):
            if views[index].kind == CONE or is_new_arrival(corners, views[index], arrivals, 1, tolerance):
                push(heap, waiting, views[index].walked, index)
                waiting += 1
        if waiting == 0:
            return True
        index = pop(heap, waiting)
        waiting -= 1
        view, fresh = views[index], count
        if view.root >= 0 and view.walked > arrivals[corners[view.root].vertex_id].walked + tolerance:
            continue
        _note_corners(corners, view, aim, out)
        if view.kind != CONE:
            index, count = open_fan(corners, views, count, index, -1, ANY_RANK)
            for opened in range(fresh, count):
                _note_corners(corners, views[opened], aim, out)
        fresh, count = count, look_on(corners, views, count, index, aim)
    return False


@helper
def _note_corners(corners: HalfEdges, view: Record, aim: Aim, out: Floats) -> None:
    corner = corners[view.corner]
    while True:
        if sees(view, position(corner), 2 * aim.slack):
            out[corner.vertex_id] = min(
                out[corner.vertex_id], view.walked + norm(minus(position(corner), root_of(view)))
            )
        if corner.next == view.corner:
            return
        corner = corners[corner.next]
