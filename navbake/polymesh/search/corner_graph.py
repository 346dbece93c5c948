"""The whole visibility graph of one revision of a mesh, laid out so that a path needs no geometric search.

Each polygon lists the cones in which corners see into it along their tangents. So the corners that a start or a goal
sees are found by one scan, and each cone's ancestors are the corridor of that line.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, cross, dot, minus, position, position3, unit
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.alt_heuristic import LANDMARKS
from navbake.polymesh.search.alt_tables import landmark_distances
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR
from navbake.polymesh.visibility.expansion import find_arcs
from navbake.polymesh.visibility.graph import (
    NONE,
    VisibilityGraph,
    corner_of,
    has_tangent_cones,
    new_visibility_graph,
    rays_of,
)
from navbake.support.arrays import Ints

GRAPH_CORNER = layout(
    **dict.fromkeys(["x", "y", "z", "nx", "ny", "max_lean"], "f8"),
    first_arc="3i4",
    first_cone="i4",
    distances=f"{LANDMARKS}f8",
)
"""The unit vector n halves the wall's angle, or is zero if the wall has no thickness. A direction's lean is its part
along n: it grows as a path bends round the corner, and a tangent has at most `max_lean`. A direction's side is 1 if n
is to its left. The arcs of a side run from its `first_arc` to the next, and `distances` are to the landmarks."""

TANGENT = layout(length="f8", head="i4", cone="i4", lean="f4", head_lean="f4", head_side="i4", group="i4")
"""An arc, with its lean at each end and its side at the head. `group` is twice its tail, plus its side there."""
CONE_STEP = layout(polygon="i4", parent="i4")
"""The cones of a corner begin at its `first_cone`, with those of the polygons that it touches."""
LISTED_CONE = layout(rx="f8", ry="f8", lx="f8", ly="f8", corner="i4", cone="i4")
"""Its rays have length 1, or are zero in a polygon that its corner touches."""

LEAN_MARGIN = 1e-3
"""Leans that differ by less count as equal, since a needless arc does no harm."""
_MOST_CONES, _MOST_CONES_PER_EDGE = 1 << 20, 64
_FEWEST_CORNERS = 50
"""Of an island that is worth landmarks."""


class CornerGraph(NamedTuple):
    corners: Records
    """The first is spare."""
    arcs: Records
    """Each is a TANGENT. They are in order of group, and then of falling lean."""
    steps: Records
    """A CONE_STEP for each cone."""
    listed: Records
    """A LISTED_CONE for each cone, by polygon."""
    first_listed: Ints
    """By polygon. Its cones end where those of the next begin."""


NO_GRAPH = CornerGraph(*(np.empty(0, kind) for kind in (GRAPH_CORNER, TANGENT, CONE_STEP, LISTED_CONE, np.int32)))


def build_corner_graph(mesh: QueryMesh) -> CornerGraph:
    """NO_GRAPH if it would take too much memory, or if areas would add waypoints to its paths."""
    polygons, capacity = mesh.detail.polygons, min(_MOST_CONES, _MOST_CONES_PER_EDGE * len(mesh.edges))
    if polygons["zone"][polygons["is_live"]].any():
        return NO_GRAPH
    found = new_visibility_graph(mesh, np.zeros(1, bool), 1, capacity)
    found.state["slack"] = mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity  # As for any other path.
    if not _find_all_arcs(found):
        return NO_GRAPH
    corner_count, arc_count, cone_count = found.state[["nodes", "arcs", "cones"]].item()
    corners, arcs = np.zeros(corner_count, GRAPH_CORNER), np.empty(arc_count, TANGENT)
    cones = np.empty(cone_count, CONE_STEP), np.empty(cone_count, LISTED_CONE), np.zeros(len(polygons) + 2, np.int32)
    _lay_out(found, CornerGraph(corners, arcs, *cones))
    arcs = arcs.take(np.lexsort((-arcs["lean"], arcs["group"])))
    corners["first_arc"] = np.searchsorted(arcs["group"], 2 * np.arange(corner_count)[:, None] + np.arange(3))
    corners["distances"][1:] = landmark_distances(mesh, found.nodes["edge"][1:corner_count], _FEWEST_CORNERS)
    return CornerGraph(corners, arcs, *cones)


@helper
def lean_and_side(corner: Record, line: Pair, length: float) -> tuple[float, int]:
    return dot(line, (corner.nx, corner.ny)) / length, int(cross(line, (corner.nx, corner.ny)) > 0)


@kernel
def _find_all_arcs(graph: VisibilityGraph) -> bool:
    """Returns whether they fit."""
    for polygon in graph.polygons:
        edge = polygon.edge
        while polygon.is_live:
            corner_of(graph, edge)
            edge = graph.edges[edge].next
            if edge == polygon.edge:
                break
    for corner in range(1, graph.state[0].nodes):
        find_arcs(graph, corner)
    return not graph.state[0].is_full


@kernel
def _lay_out(found: VisibilityGraph, graph: CornerGraph) -> None:
    """Fills in all but the order of the arcs and the landmark distances."""
    for index in range(1, len(graph.corners)):
        node, corner = found.nodes[index], graph.corners[index]
        corner.x, corner.y, corner.z = position3(found.edges[node.edge])
        if has_tangent_cones(node):  # n is along both u + w and the normal of u - w. Either may be zero, but not both.
            corner.nx, corner.ny = unit((node.ux + node.wx + node.uy - node.wy, node.uy + node.wy - node.ux + node.wx))
        corner.max_lean = dot((node.ux, node.uy), (corner.nx, corner.ny)) + LEAN_MARGIN
    for tail in range(1, len(graph.corners)):
        for index in range(found.nodes[tail].first_arc, found.nodes[tail].end_arc):
            arc, source = graph.arcs[index], found.arcs[index]
            arc.length, arc.head, arc.cone = source.length, source.head, source.cone
            line = minus(position(graph.corners[arc.head]), position(graph.corners[tail]))
            arc.lean, side = lean_and_side(graph.corners[tail], line, arc.length)
            arc.head_lean, arc.head_side = lean_and_side(graph.corners[arc.head], line, arc.length)
            arc.group = 2 * tail + side
    _list_cones(found, graph)


@helper
def _list_cones(found: VisibilityGraph, graph: CornerGraph) -> None:
    """A counting sort by polygon."""
    first_listed, corner = graph.first_listed, 0
    for index in range(len(graph.steps)):
        step, cone = graph.steps[index], found.cones[index]
        step.polygon, step.parent = found.edges[cone.edge].polygon, cone.parent
        first_listed[step.polygon + 2] += 1
    for polygon in range(1, len(first_listed)):
        first_listed[polygon] += first_listed[polygon - 1]
    for index in range(len(graph.steps)):
        cone, polygon = found.cones[index], graph.steps[index].polygon
        if cone.parent == NONE and found.corner_at[cone.edge] != corner:
            corner += 1
            graph.corners[corner].first_cone = index
        entry, (right, left) = graph.listed[first_listed[polygon + 1]], rays_of(cone)
        (entry.rx, entry.ry), (entry.lx, entry.ly), entry.corner, entry.cone = unit(right), unit(left), corner, index
        first_listed[polygon + 1] += 1
