"""Finds out in one pass who needs what in a step, since each pass over a large crowd's records costs."""

import math
from typing import NamedTuple

import numpy as np

from navbake.crowd.agent_record import CROSSING, DRIVEN, IDLE, MOVING, RESTING
from navbake.jit import helper, kernel
from navbake.jit.prefetch import fetch_ahead
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints, Longs

_ALL, _BY_WALLS, _AT_LINKS, _FACING = range(4)


class Census(NamedTuple):
    rows: Ints
    """Those that have a body."""
    points: Floats
    by_walls: Ints
    """Those that may have a wall within reach."""
    at_links: Ints
    facing: Ints
    """Those that meet an oncoming agent beside a wall."""
    box: tuple[float, float, float, float]
    mean_search: float
    most_neighbours: int
    any_resting: bool


def take_census(bodies: Records, dt: float) -> Census:
    lists, counts, points = np.empty((4, len(bodies)), np.int32), np.zeros(4, np.int64), np.empty((len(bodies), 2))
    figures = _count(bodies, dt, lists, counts, points)
    rows, by_walls, at_links, facing = (each[:count] for each, count in zip(lists, counts.tolist(), strict=True))
    return Census(rows, points[: len(rows)], by_walls, at_links, facing, *figures)


@kernel
def _count(
    bodies: Records, dt: float, lists: Ints, counts: Longs, points: Floats
) -> tuple[tuple[float, float, float, float], float, int, bool]:
    left, bottom, right, top = math.inf, math.inf, -math.inf, -math.inf
    searched, most_neighbours, any_resting = 0.0, 0, False
    for index in range(len(bodies)):
        body = bodies[index]
        if body.mode < IDLE:
            continue
        points[counts[_ALL], 0], points[counts[_ALL], 1] = body.x, body.y
        left, bottom, right, top = min(left, body.x), min(bottom, body.y), max(right, body.x), max(top, body.y)
        searched += max(min(body.search_radius, body.neighbour_distance), 2 * body.radius)
        most_neighbours, any_resting = max(most_neighbours, body.max_neighbours), any_resting or body.mode == RESTING
        is_walking = body.mode != CROSSING and body.mode != DRIVEN
        is_by_wall = is_walking and body.wall_gap <= _wall_reach(body, dt)
        is_facing = body.mode == MOVING and body.wall_gap < body.margin + body.opposed and body.opposed > 0
        body.cornered = False
        for kind, is_listed in enumerate((True, is_by_wall, body.mode == MOVING and body.at_link, is_facing)):
            if is_listed:
                lists[kind, counts[kind]] = index
                counts[kind] += 1
    return (left, bottom, right, top), searched / max(counts[_ALL], 1), most_neighbours, any_resting


@kernel
def ask_for_walls(bodies: Records, rows: Ints, dt: float, strides: Records) -> None:
    for index in range(len(rows)):
        fetch_ahead(bodies, rows, index)
        body, stride = bodies[rows[index]], strides[index]
        stride.x, stride.y, stride.z, stride.location, stride.filter = (
            body.x,
            body.y,
            body.z,
            body.location,
            body.filter,
        )
        stride.wall_range = _wall_reach(body, dt)


@helper
def _wall_reach(body: Record, dt: float) -> float:
    return float(body.margin + body.max_speed * max(body.wall_horizon, dt))
