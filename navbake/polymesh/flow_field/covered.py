"""Lists the ground that a bounded field covers."""

import math

import numpy as np

from navbake.geometry.bvh import next_overlap
from navbake.geometry.clip_numpy import clip_triangles
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.flow_field.sample import FieldData
from navbake.polymesh.half_edges import HalfEdges
from navbake.support.arrays import Floats

_COVERED = layout(low="2f8", high="2f8", triangle="i8")
"""A detail triangle, and a box in plan that holds all of it that is within the field's limit."""


def covered_triangles(field: FieldData, edges: HalfEdges, zone_factors: Floats) -> Floats:
    """Triangles in the Z-up frame that hold all ground within the limit, and do not overlap. None is excluded.

    `edges` are those of the mesh that was searched.
    """
    found = collect(_list_covered, _COVERED, 8 * len(field.keys), field, edges, zone_factors)
    triangles: Floats = field.detail.triangles[found["triangle"]]
    if field.max_cost == math.inf:
        return triangles
    plan = triangles[:, :, :2].transpose(2, 0, 1)
    depths = np.concatenate([plan - found["low"].T[:, :, None], found["high"].T[:, :, None] - plan])
    return clip_triangles(triangles, depths)[0]


@kernel
def _list_covered(field: FieldData, edges: HalfEdges, zone_factors: Floats, out: Records) -> int:
    detail, count = field.detail, 0
    for index in range(len(field.keys)):
        polygon = field.wedges[field.wedge_start[index]].polygon
        factor = zone_factors[detail.polygons[polygon].zone]
        if factor == math.inf:
            continue
        x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
        for wedge in field.wedges[field.wedge_start[index] : field.wedge_start[index + 1]]:
            reach = field.max_cost / factor - wedge.sigma
            if wedge.lowest * factor <= field.max_cost:
                x0, y0 = min(x0, wedge.x - reach), min(y0, wedge.y - reach)
                x1, y1 = max(x1, wedge.x + reach), max(y1, wedge.y + reach)
        left, bottom, right, top = _xy_bounds(edges, detail.polygons[polygon].edge)
        box = max(x0, left), max(y0, bottom), -math.inf, min(x1, right), min(y1, top), math.inf
        node = next_overlap(detail.tree, 0, box)
        while node < len(detail.tree):
            for triangle in range(detail.pieces[detail.tree[node].item, 0], detail.pieces[detail.tree[node].item, 1]):
                if detail.owner[triangle] == polygon:
                    covered, count = out[min(count, len(out) - 1)], count + 1
                    covered.low[0], covered.low[1], covered.high[0], covered.high[1] = x0, y0, x1, y1
                    covered.triangle = triangle
            node = next_overlap(detail.tree, node + 1, box)
    return count


@helper
def _xy_bounds(edges: HalfEdges, first: int) -> tuple[float, float, float, float]:
    x0, y0, x1, y1, index = math.inf, math.inf, -math.inf, -math.inf, first
    while True:
        edge = edges[index]
        x0, y0, x1, y1, index = min(x0, edge.x), min(y0, edge.y), max(x1, edge.x), max(y1, edge.y), edge.next
        if index == first:
            return x0, y0, x1, y1
