"""Places the nodes of the graph: at corners, along creases, steps and cost borders, and on the sides of links."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.vectors import position, position3
from navbake.geometry.vectors_numpy import TINY, doubled_areas
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, joined, layout
from navbake.polymesh.geodesic.graph import GROUND_NODE, LISTED_NODE, NO_NODE, GroundGraph
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.links.table import NO_SIDE, LinkArrays, LinkCosts, link_factors, side_ends, usable_sides
from navbake.polymesh.local.edges import may_cross
from navbake.polymesh.nearest import on_ground
from navbake.polymesh.query_mesh import QueryMesh, live_triangles
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.tolerances import ROUNDING_MARGIN, SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Flags, Floats, Ints, Longs, ranges, starts

_NODES = 1 << 15
"""Where there would be many more Steiner points than this, they are spaced more widely."""
_LEVEL, _INSET = 0.01, 1e-3
"""Of the spacing: the heights within which a polygon is level, and how far inside its ground a Steiner point lies."""
_CORNER = layout(edge="i4", first="i4")
"""A half-edge, and the first of those that start at its vertex and are joined round it."""


def build_ground_graph(context: SearchContext, costs: CostTable, least_spacing: float) -> GroundGraph:
    mesh, edges = context.mesh, context.mesh.edges
    listed = collect(_list_corners, _CORNER, len(edges) + 1, mesh, costs.zones)
    firsts, corner_ids = np.unique(listed["first"], return_inverse=True)
    inner, spacing = _steiner_points(mesh, costs.zones, listed["edge"], least_spacing)
    corners = ground_nodes(_starts_of(edges, firsts), edges["polygon"][firsts])
    nodes = joined(_link_nodes(mesh, context.links, costs.links, spacing), inner, corners)
    first_corner = len(nodes) - len(corners)
    ids = np.append(np.arange(first_corner), first_corner + corner_ids)
    polygons = np.append(nodes["polygon"][:first_corner], edges["polygon"][listed["edge"]])
    ids, by_polygon = ids[polygons.argsort(kind="stable")], np.empty(len(ids), LISTED_NODE)
    (by_polygon["x"], by_polygon["y"], by_polygon["z"]), by_polygon["node"] = (nodes[axis][ids] for axis in "xyz"), ids
    listed_start = starts(np.bincount(polygons, minlength=len(mesh.detail.polygons)))
    slack = ROUNDING_MARGIN * mesh.detail.tolerance + 2 * SIDE_CONCAVITY_FACTOR * mesh.concavity
    least = min(float(costs.zones.min()), costs.links.least_factor)
    return GroundGraph(mesh, context.links, costs.zones, nodes, by_polygon, listed_start, least, slack)


def ground_nodes(points: Floats, polygons: NDArray[Any]) -> Records:
    nodes = np.empty(len(points), GROUND_NODE)
    (nodes["x"], nodes["y"], nodes["z"]), nodes["polygon"] = points.T, polygons
    nodes["side"], nodes["partner"], nodes["link_cost"] = NO_SIDE, NO_NODE, math.inf
    return nodes


def _starts_of(edges: Records, rows: Ints) -> Floats:
    return np.column_stack([edges[axis][rows] for axis in "xyz"])


def _steiner_points(mesh: QueryMesh, zones: Floats, live_edges: Ints, least_spacing: float) -> tuple[Records, float]:
    """They lie on the triangles' edges where a polygon is not level, and on the portals where level ground ends."""
    detail, edges, live = mesh.detail, mesh.edges, live_triangles(mesh.detail)
    factors, triangles, owners = (
        zones[detail.polygons["zone"].clip(0, len(zones) - 1)],
        detail.triangles[live],
        detail.owner[live],
    )
    low, high = np.full(len(factors), math.inf), np.full(len(factors), -math.inf)
    np.minimum.at(low, owners, triangles[..., 2].min(axis=1))
    np.maximum.at(high, owners, triangles[..., 2].max(axis=1))
    is_uneven = high - low > _LEVEL * least_spacing

    portals = live_edges[edges["twin"][live_edges] >= 0]
    own, other = edges["polygon"][portals], edges["polygon"][edges["twin"][portals]]
    differs = (factors[own] != factors[other]) | (
        np.maximum(high[other] - low[own], high[own] - low[other]) > _LEVEL * least_spacing
    )
    portals = portals[differs & ~is_uneven[own] & (factors[other] < math.inf)]
    borders = np.stack([_starts_of(edges, portals), _starts_of(edges, edges["next"][portals])], axis=1)

    is_kept = is_uneven[owners] & (factors[owners] < math.inf)
    triangles, owners = triangles[is_kept], owners[is_kept]
    sides = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)
    lengths = _plan_lengths(sides)
    by_area = math.sqrt(np.abs(doubled_areas(triangles)).sum() / _NODES)
    spacing = max(least_spacing, min(lengths.sum() / 2 / _NODES, by_area), _plan_lengths(borders).sum() / _NODES)
    is_small = lengths.max(axis=1) < spacing
    centres, under = triangles[is_small].mean(axis=1), owners[is_small]
    kept = np.unique(_keys(centres[:, :2] / spacing, under), return_index=True)[1]
    segments = np.concatenate([sides[~is_small].reshape(-1, 2, 3), borders])
    on_edges = _on_segments(mesh, segments, np.append(owners[~is_small].repeat(3), edges["polygon"][portals]), spacing)
    return joined(on_edges, ground_nodes(centres[kept], under[kept])), float(spacing)


def _on_segments(mesh: QueryMesh, segments: Floats, polygons: Ints, spacing: float) -> Records:
    """Points along segments that have ground on their left. Where that ground ends, they are moved in a little.

    So a step has a row of points on each side, and no arc runs exactly along it. An end of a segment is also moved out,
    since the lower ground need not have a vertex at a step's corner.
    """
    lengths = _plan_lengths(segments)
    rows, t = _spread(np.rint(lengths / spacing).clip(min=1).astype(np.int64))
    along = segments[:, 1] - segments[:, 0]
    points, inward = segments[rows, 0] + t * along[rows], along[rows, 1::-1] * (-1, 1) / (lengths[rows, None] + TINY)
    _, first, which = np.unique(
        _keys(points / (_INSET * spacing), polygons[rows]), return_index=True, return_inverse=True
    )
    # The normals of an edge that two triangles share cancel.
    shifts = np.column_stack([*(np.bincount(which, normal, len(first)) for normal in inward.T), np.zeros(len(first))])
    is_corner = (np.abs(shifts).max(axis=1) > _INSET) & (t[first, 0] % 1 == 0)
    points, shifts, polygons = points[first], _INSET * spacing * shifts, polygons[rows[first]]
    outside = _inside(mesh, ground_nodes((points - shifts)[is_corner], polygons[is_corner]))
    _lay_on_ground(mesh, outside, np.arange(len(outside)))
    return joined(_inside(mesh, ground_nodes(points + shifts, polygons)), outside)


def _inside(mesh: QueryMesh, nodes: Records) -> Records:
    """Those that are in their polygons."""
    flags = np.empty(len(nodes), bool)
    _flag_inside(mesh, nodes, flags)
    return nodes[flags]


def _link_nodes(mesh: QueryMesh, links: LinkArrays, costs: LinkCosts, spacing: float) -> Records:
    """Rows 2i and 2i + 1 are partners."""
    entered = usable_sides(links, costs)
    factors = np.full(len(links.sides), math.inf)
    factors[entered] = link_factors(links, costs, entered)
    pairs = 2 * np.unique(entered // 2)[:, None] + np.arange(2)
    widths = links.sides["length"][pairs].max(axis=1, initial=0)
    rows, t = _spread(np.ceil(widths / spacing).astype(np.int64))
    sides, t = pairs[rows].ravel(), t.repeat(2, axis=0)
    ends = side_ends(links.sides)[sides]
    nodes = ground_nodes(ends[:, 0] + t * (ends[:, 1] - ends[:, 0]), links.sides["polygon"][sides])
    nodes["side"], nodes["partner"] = sides, np.arange(len(nodes)) ^ 1
    _lay_on_ground(mesh, nodes, np.flatnonzero((0 < t) & (t < 1)))
    lengths = np.sqrt(sum((nodes[axis] - nodes[axis][nodes["partner"]]) ** 2 for axis in "xyz"))
    nodes["link_cost"] = factors[sides ^ 1] * (lengths + TINY)
    return nodes


def _plan_lengths(segments: Floats) -> Floats:
    return np.asarray(np.linalg.norm(segments[..., 1, :2] - segments[..., 0, :2], axis=-1))


def _spread(parts: Longs) -> tuple[Longs, Floats]:
    """For segments that are cut into equal parts: the segment of each end of a part, and its t as a column."""
    rows = np.arange(len(parts)).repeat(parts + 1)
    return rows, (ranges(np.zeros_like(parts), parts + 1) / parts[rows].clip(min=1))[:, None]


def _keys(points: Floats, polygons: Ints) -> NDArray[np.uint64]:
    """A hash of each rounded point and its polygon. In its random order, a scan for the nearest can skip most."""
    keys = polygons.astype(np.uint64)
    for column in np.floor(points + 0.37).astype(np.int64).view(np.uint64).T:
        keys = (keys ^ keys >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + column
    return (keys ^ keys >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)


@kernel
def _list_corners(mesh: QueryMesh, zones: Floats, out: Records) -> int:
    """Lists the half-edges of the live polygons that are not excluded."""
    count = 0
    for polygon in mesh.detail.polygons:
        edge = polygon.edge
        while polygon.is_live and zones[polygon.zone] < math.inf:
            corner, count = out[min(count, len(out) - 1)], count + 1
            corner.edge, corner.first, edge = edge, _first_round(mesh, zones, edge), mesh.edges[edge].next
            if edge == polygon.edge:
                break
    return count


@helper
def _first_round(mesh: QueryMesh, zones: Floats, edge: int) -> int:
    first = edge
    while may_cross(mesh, first, zones):
        first = mesh.edges[mesh.edges[first].twin].next
        if first == edge:
            return int(mesh.edges[edge].vertex_id)
    return first


@kernel
def _flag_inside(mesh: QueryMesh, nodes: Records, flags: Flags) -> None:
    for index in range(len(nodes)):
        edge = mesh.detail.polygons[nodes[index].polygon].edge
        flags[index] = distance_outside(mesh.edges, edge, position(nodes[index])) == 0


@kernel
def _lay_on_ground(mesh: QueryMesh, nodes: Records, rows: Longs) -> None:
    for row in rows:
        nodes[row].z = on_ground(mesh.detail, nodes[row].polygon, position3(nodes[row]))[2]
