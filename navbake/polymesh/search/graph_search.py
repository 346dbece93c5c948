"""A* on a `CornerGraph`. It runs from the goal to the start, so that a path is traced in the order it is walked."""

import math
from typing import NamedTuple

from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import Pair, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.search.alt_heuristic import bound_by_landmarks, clear_bounds, widen_bounds
from navbake.polymesh.search.corner_graph import LEAN_MARGIN, CornerGraph, lean_and_side
from navbake.polymesh.search.nodes import NO_PATH, OUT_OF_CAPACITY
from navbake.polymesh.visibility.graph import NONE, rays_of
from navbake.support.arrays import Floats

CORNER_VISIT = layout(
    search_id="i8", g="f8", h="f8", lean="f8", start_id="i8", start_cone="i4", side="i4", parent="i4", cone="i4"
)
"""A corner is reached from its `parent`, or NONE for the goal, with a `lean` and a `side`. That line lies in the
parent's `cone`, or for the goal in its own. In the search with the `start_id`, it sees the start in `start_cone`."""


class GraphSearch(NamedTuple):
    graph: CornerGraph
    visits: Records
    """A CORNER_VISIT for each corner."""
    open_list: Heap
    landmark_bounds: Floats
    start: Pair
    slack: float
    search_id: int


@helper
def search_graph(search: GraphSearch, start_polygon: int, goal: Pair, goal_polygon: int) -> int:
    """Returns the first corner of the shortest path that bends, or NO_PATH or OUT_OF_CAPACITY."""
    graph, visits, open_list = search.graph, search.visits, search.open_list
    first = graph.first_listed
    cones = max(first[start_polygon + 1] - first[start_polygon], first[goal_polygon + 1] - first[goal_polygon])
    if cones > len(open_list):
        return OUT_OF_CAPACITY
    if not _mark_start(search, start_polygon):
        return NO_PATH
    size = _open_goal(search, goal, goal_polygon)
    index = NONE
    while index != NONE or size > 0:
        if index == NONE:
            f, index, size = open_list[0].key, pop(open_list, size), size - 1
            if f > visits[index].g + visits[index].h:
                index = NONE
                continue
        visit, corner = visits[index], graph.corners[index]
        if visit.start_id == search.search_id:
            return index
        if size + corner.first_arc[2] - corner.first_arc[0] >= len(open_list):
            return OUT_OF_CAPACITY
        index, size = _expand(search, index, size)
    return NO_PATH


@helper
def _expand(search: GraphSearch, tail: int, size: int) -> tuple[int, int]:
    """Follows the arcs that bend round a corner. Returns the head to expand next or NONE, and the open list's size."""
    visit, corner, open_list = search.visits[tail], search.graph.corners[tail], search.open_list
    held, held_f = NONE, math.inf
    for index in range(corner.first_arc[visit.side], corner.first_arc[visit.side + 1]):
        arc = search.graph.arcs[index]
        if arc.lean < visit.lean - LEAN_MARGIN:
            break
        head, g, other = _visit(search, arc.head), visit.g + arc.length, arc.head + 0
        if g < head.g:
            head.g, head.lean, head.side, head.parent, head.cone = g, arc.head_lean, arc.head_side, tail, arc.cone
            f = g + head.h
            if f <= held_f:
                f, other, held_f, held = held_f, held, f, other
            if other != NONE:
                push(open_list, size, f, other)
                size += 1
    if held != NONE and size > 0 and held_f > open_list[0].key + search.slack:
        push(open_list, size, held_f, held)
        return NONE, size + 1
    return held, size


@helper
def _mark_start(search: GraphSearch, polygon: int) -> bool:
    """Marks the corners that see the start, and bounds its landmark distances by theirs. False if there are none."""
    graph, count = search.graph, _list_tangents(search, polygon, search.start)
    clear_bounds(search.landmark_bounds)
    for found in search.open_list[:count]:
        entry = graph.listed[found.item]
        search.visits[entry.corner].start_id, search.visits[entry.corner].start_cone = search.search_id, entry.cone
        widen_bounds(search.landmark_bounds, graph.corners[entry.corner], found.key - search.slack)
    return count > 0


@helper
def _open_goal(search: GraphSearch, goal: Pair, polygon: int) -> int:
    """Puts the corners that see the goal on the open list, and returns its size."""
    graph, count = search.graph, _list_tangents(search, polygon, goal)
    for slot in range(count):
        entry, length = graph.listed[search.open_list[slot].item], search.open_list[slot].key
        corner, visit = graph.corners[entry.corner], _visit(search, entry.corner)
        visit.g, visit.parent, visit.cone = length, NONE, entry.cone
        visit.lean, visit.side = lean_and_side(corner, minus(position(corner), goal), length)
        push(search.open_list, slot, length + visit.h, entry.corner)
    return count


@helper
def _list_tangents(search: GraphSearch, polygon: int, point: Pair) -> int:
    """Fills the empty open list with the length and the LISTED_CONE of each tangent to a point. Returns their count.

    Few cones hold the point, so neither loop branches on its test.
    """
    graph, found, held, count = search.graph, search.open_list, 0, 0
    for index in range(graph.first_listed[polygon], graph.first_listed[polygon + 1]):
        entry = graph.listed[index]
        line, (right, left) = minus(point, position(graph.corners[entry.corner])), rays_of(entry)
        found[held].item = index
        held += min(cross(right, line), cross(line, left)) >= -search.slack
    for slot in range(held):
        corner = graph.corners[graph.listed[found[slot].item].corner]
        line = minus(point, position(corner))
        found[count].key, found[count].item = norm(line), found[slot].item
        count += abs(dot(line, (corner.nx, corner.ny))) <= corner.max_lean * norm(line) + search.slack
    return count


@helper
def _visit(search: GraphSearch, index: int) -> Record:
    """A corner's visit, with the g and h of this search."""
    visit, corner = search.visits[index], search.graph.corners[index]
    if visit.search_id != search.search_id:
        visit.search_id, visit.g = search.search_id, math.inf
        visit.h = max(
            norm(minus(position(corner), search.start)), bound_by_landmarks(search.landmark_bounds, corner.distances)
        )
    return visit
