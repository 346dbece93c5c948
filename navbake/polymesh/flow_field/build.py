"""Runs a flow field's search, and sorts its wedges by polygon for sampling."""

import math

import numpy as np

from navbake.geometry.bvh_forest import BvhForest
from navbake.jit.records import joined
from navbake.polymesh.flow_field.continuous_dijkstra import run_continuous_dijkstra
from navbake.polymesh.flow_field.sample import KEYS_PER_BASE, FieldData, mark_needed
from navbake.polymesh.flow_field.state import FieldMarks, Wavefront, clear_marks, fitted_marks, new_wavefront
from navbake.polymesh.query_mesh import DetailMesh, index_triangles, live_triangles
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.touching import on_each_island
from navbake.support.arrays import Floats, Ints, starts
from navbake.support.threads import stop_if_interrupted

_CAPACITY_PER_EDGE = 8
"""Capacity that is never written to takes no memory."""
_MIN_CAPACITY = 1 << 10


class FieldBuilder:
    """Builds fields on any revision of one mesh, from any number of threads. It holds only working memory."""

    def __init__(self) -> None:
        self._idle: list[FieldMarks] = []

    def build(
        self,
        context: SearchContext,
        costs: CostTable,
        goals: Floats,
        goal_polygons: Ints,
        max_cost: float = math.inf,
        *,
        outward: bool = False,
    ) -> FieldData:
        """The field of goals that are on the ground, in the Z-up frame. One with the polygon -1 is left out.

        An `outward` field has the costs of paths from the goals, which take one-way links the other way. With a finite
        `max_cost`, the field refers to the live mesh, and can be read only until that changes.
        """
        mesh, standing = context.mesh, on_each_island(context.mesh.detail, goals, goal_polygons)
        marks = fitted_marks(self._borrow(), mesh, len(context.links.sides))
        capacity = _MIN_CAPACITY + _CAPACITY_PER_EDGE * (len(goals) + len(mesh.edges) * (max_cost == math.inf))
        while True:
            front = new_wavefront(context, costs, marks, capacity, max_cost, outward)
            while not run_continuous_dijkstra(front, goals, *standing):
                stop_if_interrupted()
            clear_marks(front)
            if not front.state[0]["is_full"]:
                self._idle.append(marks)
                return _field_data(front, _frozen_detail(context) if max_cost == math.inf else mesh.detail)
            capacity *= 4

    def _borrow(self) -> FieldMarks | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _field_data(front: Wavefront, detail: DetailMesh) -> FieldData:
    state = front.state[0]
    wedges, slack = front.wedges[: state["wedges"]], float(state["slack"])
    polygons = front.polygons.take(wedges["polygon"])
    keys = polygons["base"].astype(np.int64) * KEYS_PER_BASE + polygons["ordinal"]
    order = np.lexsort((wedges["lowest"], keys))
    wedges, keys, is_needed = wedges.take(order), keys[order], np.ones(len(order), bool)
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    wedge_start = np.append(firsts, len(keys)).astype(np.int32)
    mark_needed(wedges, wedge_start, slack, is_needed)
    wedges, wedge_start = wedges.compress(is_needed), starts(is_needed)[wedge_start]
    factors = front.zone_factors[polygons["zone"][order[firsts]]]
    sources = joined(front.sources[: state["sources"]])
    return FieldData(detail, sources, wedges, wedge_start, keys[firsts], factors, slack, float(state["max_cost"]))


def _frozen_detail(context: SearchContext) -> DetailMesh:
    """A detail mesh that carving will not edit. Its BVH has a leaf for each live triangle, so it is faster to read."""
    live = context.mesh.detail
    if context.mesh is context.base:
        return live
    kept = live_triangles(live)
    if not len(kept):
        return live._replace(tree=BvhForest().nodes)
    triangles, owner, polygons = live.triangles[kept], live.owner[kept], joined(live.polygons)
    pieces, tree = index_triangles(triangles, owner)
    return DetailMesh(triangles, owner, pieces, tree, polygons, live.labels.copy(), live.tolerance, live.y_up)
