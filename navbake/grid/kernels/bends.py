"""Moves the bends of a pulled route to cheaper nodes. The farthest waypoint in sight is often well past its corner."""

import math

from navbake.geometry.vectors import lerp
from navbake.grid.kernels.arrays import NO_WAY, Board, Spot, gap
from navbake.grid.kernels.line_of_sight import charge
from navbake.jit import helper, kernel
from navbake.jit.records import Records

_MOST_MOVES = 8
_LEAST_GAIN = 1e-3
"""In cells of the cheapest ground."""


@kernel
def ease_bends(board: Board, spacing: float, cheapest: float, knots: Records) -> None:
    saved = 0.0
    for index in range(1, len(knots) - 1):
        before, knot, after = knots[index - 1], knots[index], knots[index + 1]
        after.paid -= saved
        if before.way == knot.way == NO_WAY:
            a, b, cost = (before.x, before.y), (after.x, after.y), after.paid - before.paid
            for _ in range(_MOST_MOVES):
                bend, total = _better_bend(board, spacing, cheapest, a, (knot.x, knot.y), b, cost)
                if total == cost:
                    break
                knot.x, knot.y, knot.paid = bend[0], bend[1], before.paid + charge(board, a, bend)[0]
                saved, cost, after.paid = saved + cost - total, total, before.paid + total


@helper
def _better_bend(
    board: Board, spacing: float, cheapest: float, a: Spot, bend: Spot, b: Spot, cost: float
) -> tuple[Spot, float]:
    """The best of the nodes round the bend, and round points ever nearer to it on either leg."""
    best = bend, cost
    for index in range(9):
        best = _try(board, cheapest, a, _node_by(bend, spacing, index % 3 - 1, index // 3 - 1), b, best)
    for end in (a, b):
        share = 0.5
        while share * gap(bend, end) > spacing:
            for index in range(4):
                best = _try(
                    board, cheapest, a, _node_by(lerp(bend, end, share), spacing, index & 1, index >> 1), b, best
                )
            share /= 2
    return best


@helper
def _node_by(spot: Spot, spacing: float, right: int, down: int) -> Spot:
    x, y = math.floor((spot[0] - 0.5) / spacing) + right, math.floor((spot[1] - 0.5) / spacing) + down
    return 0.5 + x * spacing, 0.5 + y * spacing


@helper
def _try(board: Board, cheapest: float, a: Spot, bend: Spot, b: Spot, best: tuple[Spot, float]) -> tuple[Spot, float]:
    enough = best[1] - _LEAST_GAIN * cheapest
    if (gap(a, bend) + gap(bend, b)) * cheapest >= enough or gap(a, bend) * gap(bend, b) == 0:
        return best
    total = charge(board, a, bend)[0]
    if total + gap(bend, b) * cheapest < enough:
        total += charge(board, bend, b)[0]
        if total < enough:
            return bend, total
    return best
