"""Tells which wall a move runs into."""

import math

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm, origin_distance
from navbake.jit import helper
from navbake.jit.records import Record, Records

_GRAZE = 1e-6
"""A move that passes a wall's end or its line by less than this share of its own length only grazes it."""


@helper
def wall_in_way(walls: Records, disc: Record, move: Pair) -> tuple[Pair, float]:
    """The unit vector to the nearest wall that the move would hit, and the room left that way: inf if it hits none.

    A route that is pulled taut grazes walls and their ends, so those must not count.
    """
    best, least, slack = (0.0, 0.0), math.inf, _GRAZE * norm(move)
    for index in range(disc.first_wall, disc.end_wall):
        a, b = (walls[index].ax, walls[index].ay), (walls[index].bx, walls[index].by)
        side = minus(b, a)
        foot = lerp(a, b, clamp01(-dot(a, side) / dot(side, side)))
        gap = norm(foot)
        towards = (foot[0] / gap, foot[1] / gap) if gap > slack else (side[1] / norm(side), -side[0] / norm(side))
        room = max(gap - disc.margin, 0.0)
        if room < least and dot(towards, move) > room + slack and _touches(a, b, move, disc.margin, slack):
            best, least = towards, room
    return best, least


@helper
def _touches(a: Pair, b: Pair, move: Pair, margin: float, slack: float) -> bool:
    bound = slack * norm(move)
    if cross(move, a) < -bound and cross(move, b) > bound and cross(minus(b, a), minus(move, a)) < 0:
        return True
    if margin == 0:
        return False
    past_ends = min(origin_distance(a, minus(a, move)), origin_distance(b, minus(b, move)))
    return min(past_ends, origin_distance(minus(a, move), minus(b, move))) < margin
