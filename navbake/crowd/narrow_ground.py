"""Tells from the walls round a point whether two agents could pass each other there."""

import math

from navbake.geometry.vectors import Pair, advanced, closest_t, dot, lerp, minus, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Flags, Ints

_PASSING_RADII = 2.5
"""Two centres must be able to get this many radii apart. With less, oncoming streams lock."""
_FACING, _ACROSS = -0.2, 0.85
"""Cosines. A far wall must face the near one, and lie across from it, so that the corner of a room is not narrow."""


@helper
def narrow_range(radius: float, margin: float) -> float:
    """The distance within which walls can make ground narrow."""
    return 2 * margin + _PASSING_RADII * radius


@kernel
def mark_narrow_agents(agents: Records, rows: Ints, walls: Records, starts: Ints) -> None:
    """Agent rows[i] has the walls from starts[i] up to starts[i + 1]."""
    for index in range(len(rows)):
        agent = agents[rows[index]]
        agent.narrow = _is_narrow(walls, starts[index], starts[index + 1], agent.radius, agent.margin)


@kernel
def mark_narrow_points(moves: Records, walls: Records, starts: Ints, radius: float, narrow: Flags) -> None:
    for index in range(len(moves)):
        narrow[index] = _is_narrow(walls, starts[index], starts[index + 1], radius, moves[index].margin)


@kernel
def set_narrow_ranges(moves: Records, radius: float) -> None:
    for index in range(len(moves)):
        moves[index].wall_range = narrow_range(radius, moves[index].margin)


@helper
def _is_narrow(walls: Records, first: int, end: int, radius: float, margin: float) -> bool:
    """Whether a circle as wide as two agents need, set against the nearest wall, meets a wall on the far side."""
    nearest, away, least = (0.0, 0.0), (0.0, 0.0), math.inf
    for index in range(first, end):
        closest = _closest(walls[index], (0.0, 0.0))
        if norm(closest) < least:
            nearest, least = closest, norm(closest)
            away = (-closest[0], -closest[1]) if least > 1e-3 * radius else _inward(walls[index])
    reach = narrow_range(radius, margin) / 2
    if least >= reach:
        return False
    away = away[0] / norm(away), away[1] / norm(away)
    centre = advanced(nearest, away, reach)
    for index in range(first, end):
        closest, inward = _closest(walls[index], centre), _inward(walls[index])
        across, faces = minus(closest, nearest), dot(inward, away) < _FACING * norm(inward)
        if faces and norm(minus(closest, centre)) < reach and dot(across, away) > _ACROSS * norm(across):
            return True
    return False


@helper
def _closest(wall: Record, point: Pair) -> Pair:
    a, b = (wall.ax, wall.ay), (wall.bx, wall.by)
    return lerp(a, b, closest_t(point, a, b))


@helper
def _inward(wall: Record) -> Pair:
    """The normal that points to the ground, as long as the wall."""
    return wall.ay - wall.by, wall.bx - wall.ax
