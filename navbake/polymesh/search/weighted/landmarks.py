"""ALT for the weighted search: the costs from and to 16 landmarks, for one state of the mesh and one query filter.

The search itself measures them, so they count links and areas, and are too high by at most its error.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.heap import ENTRY
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.geometry.vectors import position
from navbake.jit import kernel
from navbake.polymesh.links.table import usable_sides
from navbake.polymesh.query_mesh import live_islands
from navbake.polymesh.search.alt_tables import FEWEST_CORNERS
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.nodes import NODE, OUT_OF_CAPACITY
from navbake.polymesh.search.weighted.search import PAUSED, begin_weighted_search, run_weighted_search
from navbake.polymesh.search.weighted.state import (
    LANDMARKS,
    NO_LANDMARK_COSTS,
    UNREACHED,
    WeightedSearch,
    new_weighted_search,
)
from navbake.support.arrays import Floats, Ints
from navbake.support.threads import stop_if_interrupted

_MOST_REGIONS, _CORNERS_PER_POLYGON = 4, 4
_NODE_CAPACITY = 1 << 22
"""Capacity that is never written to takes no memory."""


def build_landmark_costs(context: SearchContext, costs: CostTable, fewest_corners: int = FEWEST_CORNERS) -> Floats:
    """By farthest selection, on the largest island of each of the largest regions that links join."""
    nodes, open_list = np.empty(_NODE_CAPACITY, NODE), np.empty(_NODE_CAPACITY, ENTRY)
    search, edges = new_weighted_search(None, context, costs, nodes, open_list, 0), context.mesh.edges
    islands = live_islands(context.mesh.detail)
    sides = usable_sides(context.links, costs.links)
    is_directed = not np.array_equal(np.sort(sides ^ 1), sides)
    table: NDArray[Any] = np.full((len(search.corner_marks), 1 + is_directed, LANDMARKS), UNREACHED, np.float32)

    def costs_of(edge: int, is_backward: bool) -> Floats:
        found = np.empty(len(table))
        while (outcome := _one_to_all(search, edge, is_backward, found)) == PAUSED:
            stop_if_interrupted()
        if outcome == OUT_OF_CAPACITY:
            raise MemoryError
        return found

    try:
        for edge in _seeds(context, costs, islands, sides, fewest_corners):
            nearest = costs_of(edge, False)[: len(edges)]
            on_island = islands[edges["polygon"]] == islands[edges[edge]["polygon"]]
            members = np.flatnonzero(on_island & (nearest < UNREACHED))
            for landmark in range(LANDMARKS):
                source = int(members[np.argmax(nearest[members])])
                away = costs_of(source, False)
                for row, found in enumerate([away, costs_of(source, True)] if is_directed else [away]):
                    np.minimum(table[:, row, landmark], found, out=table[:, row, landmark])
                nearest = np.minimum(nearest, away[: len(edges)]) if landmark else away[: len(edges)]
    except MemoryError:
        return NO_LANDMARK_COSTS
    return table


def _seeds(context: SearchContext, costs: CostTable, islands: Ints, sides: Ints, fewest_corners: int) -> list[int]:
    """A half-edge on the largest island of each region."""
    polygons, under = context.mesh.detail.polygons, context.links.sides["polygon"]
    live = np.flatnonzero(islands >= 0)
    live = live[costs.zones[polygons["zone"][live]] < np.inf]
    sizes = _CORNERS_PER_POLYGON * np.bincount(islands[live], minlength=islands.max() + 1)
    regions = np.empty(len(sizes), np.int32)
    _join(regions, islands[under[sides]], islands[under[sides ^ 1]])
    totals, seeds = np.bincount(regions, sizes), []
    for region in np.argsort(-totals)[:_MOST_REGIONS].tolist():
        if totals[region] >= fewest_corners:
            own = live[islands[live] == np.argmax(sizes * (regions == region))]
            seeds.append(int(polygons["edge"][own[len(own) // 2]]))
    return seeds


@kernel
def _join(regions: Ints, tails: Ints, heads: Ints) -> None:
    make_sets(regions)
    for index in range(len(tails)):
        union(regions, tails[index], heads[index])
    for island in range(len(regions)):
        regions[island] = find_root(regions, island)


@kernel
def _one_to_all(search: WeightedSearch, edge: int, is_backward: bool, found: Floats) -> int:
    """Writes the cost between the start of a half-edge and every corner, unless it is PAUSED or OUT_OF_CAPACITY."""
    state, start = search.state[0], search.edges[edge]
    if not state.is_paused:
        state.search_id, state.is_backward = state.search_id + 1, is_backward
        begin_weighted_search(search, position(start), int(np.int64(start.polygon)))
    outcome = run_weighted_search(search)
    for corner in range(len(found)):
        mark = search.corner_marks[corner]
        found[corner] = min(mark.g, UNREACHED) if mark.search_id == state.search_id else UNREACHED
    return outcome
