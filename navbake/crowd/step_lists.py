"""Lists the agents that each later stage of a step must visit. It takes one pass, as passes are bound by memory."""

import math
from typing import NamedTuple

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, IDLE, MOVING, ON_LINK, is_kinematic
from navbake.crowd.walls import wall_query_range
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints, Longs

Bounds = tuple[float, float, float, float]
"""The least x and y, and the greatest x and y."""


class StepLists(NamedTuple):
    active: Ints
    """The rows of the agents and moving obstacles that take part in avoidance. The next two lists are subsets."""
    near_links: Ints
    """Those that are on a link, or come to one next."""
    narrow: Ints
    """Those that walk on narrow ground."""
    is_near_wall: Flags
    """By row: whether an active one may have a wall within its wall horizon."""
    points: Floats
    """(active, 2): their xy. The rest are statistics of them, which size the proximity grid and the buffers."""
    bounds: Bounds
    mean_query_radius: float
    max_neighbours: int
    any_at_goal: bool


def make_step_lists(agents: Records, dt: float) -> StepLists:
    lists, counts, points = np.empty((3, len(agents)), np.int32), np.zeros(3, np.int64), np.empty((len(agents), 2))
    is_near_wall = np.empty(len(agents), bool)
    statistics = _fill_lists(agents, dt, lists, counts, is_near_wall, points)
    active, near_links, narrow = (each[:count] for each, count in zip(lists, counts.tolist(), strict=True))
    return StepLists(active, near_links, narrow, is_near_wall, points[: len(active)], *statistics)


@kernel
def _fill_lists(
    agents: Records, dt: float, lists: Ints, counts: Longs, is_near_wall: Flags, points: Floats
) -> tuple[Bounds, float, int, bool]:
    """Fills the three lists of `StepLists`, its flags and its points, and returns its statistics."""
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
        is_near_wall[index] = not is_kinematic(agent) and agent.wall_distance <= wall_query_range(agent, dt)
        is_moving, agent.narrow = agent.state == MOVING, agent.narrow and is_near_wall[index]
        is_near_link = agent.state == ON_LINK or (is_moving and (agent.link_ahead or agent.has_claim))
        if not is_near_link:
            agent.has_claim, agent.link_wait = False, 0.0
        for kind, is_listed in enumerate((True, is_near_link, is_moving and agent.narrow)):
            if is_listed:
                lists[kind, counts[kind]] = index
                counts[kind] += 1
    return (min_x, min_y, max_x, max_y), radius_sum / max(counts[0], 1), max_neighbours, any_at_goal
