"""Runs a flow field's search, and sorts its wedges by polygon for sampling."""

import math

import numpy as np

from navbake.jit.records import Records, joined
from navbake.polymesh.flow_field.continuous_dijkstra import run_continuous_dijkstra
from navbake.polymesh.flow_field.sample import FieldData, mark_needed
from navbake.polymesh.flow_field.state import LINK_END, Wavefront, new_wavefront
from navbake.polymesh.query_mesh import DetailMesh, index_triangles
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.support.arrays import Floats, Ints, starts

_CAPACITY_PER_EDGE = 8
"""Capacity that is never written to takes no memory."""
_MIN_CAPACITY = 1 << 14


def build_field(context: SearchContext, costs: CostTable, goals: Floats, goal_polygons: Ints) -> FieldData:
    """The field of goals that are on the ground, in the Z-up frame. One with the polygon -1 is left out."""
    link_ends = _link_ends(context.links, costs.links)
    capacity = _MIN_CAPACITY + _CAPACITY_PER_EDGE * (len(context.mesh.edges) + len(goals))
    while True:
        front = new_wavefront(context.mesh, costs.zones, link_ends, capacity)
        run_continuous_dijkstra(front, goals, goal_polygons)
        if not front.state[0]["is_full"]:
            return _field_data(context, front)
        capacity *= 4


def _link_ends(links: Records, factors: Floats) -> Records:
    ends, lengths = np.zeros((len(links), 2), LINK_END), np.linalg.norm(links["end"] - links["start"], axis=1)
    ends["x"], ends["y"], ends["z"] = np.stack([links["start"], links["end"]], axis=1).transpose(2, 0, 1)
    ends["polygon"] = np.column_stack([links["start_polygon"], links["end_polygon"]])
    is_usable = (ends["polygon"] >= 0).all(axis=1) & (factors < math.inf)
    ends["link_cost"] = math.inf
    ends["link_cost"][is_usable] = (factors[is_usable] * lengths[is_usable])[:, None]
    ends["link_cost"][~links["two_way"], 0] = math.inf
    return ends.reshape(-1)


def _field_data(context: SearchContext, front: Wavefront) -> FieldData:
    state, bases = front.state[0], np.arange(len(context.base.detail.polygons), dtype=np.int32)
    first_piece, wedges = context.polygon_ids(bases, np.zeros_like(bases)), front.wedges[: state["wedges"]]
    ids = (first_piece[front.polygons["base"]] + front.polygons["ordinal"])[wedges["polygon"]]
    zones, slack = np.zeros(ids.max(initial=-1) + 1, np.int32), float(state["slack"])
    zones[ids] = front.polygons["zone"][wedges["polygon"]]

    order = np.lexsort((wedges["lowest"], ids))
    wedges, ids, is_needed = wedges.take(order), ids[order], np.ones(len(order), bool)
    mark_needed(wedges, starts(np.bincount(ids, minlength=len(zones))), slack, is_needed)
    wedges, wedge_start = wedges.compress(is_needed), starts(np.bincount(ids[is_needed], minlength=len(zones)))
    sources, factors = joined(front.sources[: state["sources"]]), np.where(front.zone_excluded, 1.0, front.zone_factors)
    return FieldData(_frozen_detail(context), sources, wedges, wedge_start, first_piece, factors[zones], slack)


def _frozen_detail(context: SearchContext) -> DetailMesh:
    """A detail mesh that carving will not edit. Its BVH has a leaf for each live triangle, so it is faster to read."""
    live, base = context.mesh.detail, context.base.detail
    first, counts = live.pieces[:, 0], live.pieces[:, 1] - live.pieces[:, 0]
    kept = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    if len(kept) == 0 or np.array_equal(live.pieces, base.pieces):
        return base
    triangles, owner, polygons = live.triangles[kept], live.owner[kept], joined(live.polygons)
    pieces, tree = index_triangles(triangles, owner)
    return DetailMesh(triangles, owner, pieces, tree, polygons, live.labels.copy(), live.tolerance, live.y_up)
