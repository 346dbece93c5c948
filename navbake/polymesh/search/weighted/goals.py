"""The goals of a weighted search, listed by cluster."""

import math

from navbake.geometry.vectors import position
from navbake.jit import helper
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.nearest import GroundPoint
from navbake.polymesh.query_mesh import DetailMesh, island_of
from navbake.polymesh.search.weighted.state import WeightedSearch


@helper
def set_goal(detail: DetailMesh, search: WeightedSearch, index: int, at: GroundPoint) -> None:
    goal = search.goals[index]
    goal.polygon, (goal.x, goal.y, goal.z) = detail.owner[at[0]] if at[0] >= 0 else -1, at[1]


@helper
def list_goals(detail: DetailMesh, search: WeightedSearch, by_polygon: bool) -> None:
    """Chains the goals of each polygon, or else of each island, for the search that is about to run."""
    state = search.state[0]
    for index in range(state.goal_count):
        goal = search.goals[index]
        if goal.polygon >= 0:
            mark = search.cluster_marks[goal.polygon if by_polygon else island_of(detail, goal.polygon)]
            goal.next, goal.g = mark.first_goal if mark.goals_id == state.search_id else -1, math.inf
            mark.goals_id, mark.first_goal = state.search_id, index
        if goal.polygon >= 0 and by_polygon:
            outside = distance_outside(search.edges, search.polygons[goal.polygon].edge, position(goal))
            goal.slack = 2 * (state.slack + outside)
