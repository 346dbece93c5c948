"""Lists the agents that each later stage of a step must visit. It takes one pass, as passes are bound by memory."""

import math
from typing import NamedTuple

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, IDLE, MOVING, ON_LINK, is_kinematic
from navbake.crowd.walls import wall_query_range
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.support.arrays import Floats, Ints, Longs

Bounds = tuple[float, float, float, float]
"""The least x and y, and the greatest x and y."""


class StepLists(NamedTuple):
    active: Ints
    """The rows of the agents and moving obstacles that take part in avoidance. The other lists are subsets."""
    near_walls: Ints
    """Those that may have a wall within their wall horizon."""
    near_links: Ints
    """Those that are on a link, or come to one next."""
    narrow: Ints
    """Those that walk on narrow ground."""
    points: Floats
    """(active, 2): their xy. The rest are statistics of them, which size the proximity grid and the buffers."""
    bounds: Bounds
    mean_query_radius: float
    max_neighbours: int
    any_at_goal: bool


def make_step_lists(agents: Records, dt: float) -> StepLists:
    lists, counts, points = np.empty((4, len(agents)), np.int32), np.zeros(4, np.int64), np.empty((len(agents), 2))
    statistics = _fill_lists(agents, dt, lists, counts, points)
    active, near_walls, near_links, narrow = (each[:count] for each, count in zip(lists, counts.tolist(), strict=True))
    return StepLists(active, near_walls, near_links, narrow, points[: len(active)], *statistics)


@kernel
def _fill_lists(
    agents: Records, dt: float, lists: Ints, counts: Longs, points: Floats
) -> tuple[Bounds, float, int, bool]:
    """Fills the four lists of `StepLists` and its points, and returns its statistics."""
    min_x, min_y, max_x, max_y = math.inf, math.inf, -math.inf, -math.inf
    radius_sum, max_neighbours, any_at_goal = 0.0, 0, False
    for index in range(len(agents)):
        agent = agents[index]
        if agent.state < IDLE:
            continue
        points[counts[0], 0], points[counts[0], 1] = agent.x, agent.y
        min_x, min_y, max_x, max_y = min(min_x, agent.x), min(min_y, agent.y), max(max_x, agent.x), max(max_y, agent.y)
        radius_sum += max(min(agent.query_radius, agent.neighbour_distance), 2 * agent.radius)
        max_neighbours, any_at_goal = max(max_neighbours, agent.max_neighbours), any_at_goal or agent.state == AT_GOAL
        is_near_wall = not is_kinematic(agent) and agent.wall_distance <= wall_query_range(agent, dt)
        is_moving, agent.narrow = agent.state == MOVING, agent.narrow and is_near_wall
        is_near_link = agent.state == ON_LINK or (is_moving and (agent.link_ahead or agent.has_claim))
        if not is_near_link:
            agent.has_claim, agent.link_wait = False, 0.0
        for kind, is_listed in enumerate((True, is_near_wall, is_near_link, is_moving and agent.narrow)):
            if is_listed:
                lists[kind, counts[kind]] = index
                counts[kind] += 1
    return (min_x, min_y, max_x, max_y), radius_sum / max(counts[0], 1), max_neighbours, any_at_goal
