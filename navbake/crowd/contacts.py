"""Keeps discs apart where ORCA cannot: in a jam no velocity is safe, and it sees only `max_neighbours`.

`resolve_contacts` pushes displacements apart, like Detour's collision passes; an agent pushes through others this way.
After the surface has clipped the displacements, `stop_colliding` cancels any that would still overlap. Only that second
pass is a guarantee.
"""

import math

from navbake.crowd.agent_record import AT_GOAL, OBSTACLE, ON_LINK
from navbake.crowd.discs import HEIGHT_FRACTION, offset_to, responsibility
from navbake.crowd.walls import blocking_wall
from navbake.geometry.vectors import Pair, clamp01, dot, lerp, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

DISPLACEMENT = layout(
    x="f8", y="f8", dx="f8", dy="f8", radius="f8", changed_in="i4", stopped="?", at_goal="?", excluded="?"
)
"""A disc's start and its motion in this step, and the last iteration that changed it. Arrays of them are `deltas`."""

_MIN_SEPARATION, _CONTACT_SEPARATION = 0.96, 0.995
"""As fractions of the sum of two radii: the distance that is guaranteed, and the one below which discs are pushed."""
_ITERATIONS, _OVERLAP_ITERATIONS = 16, 2
"""The most in all, and for discs that already overlap: those need several steps to part, so they would use up all."""
_YIELD = 0.9
"""The fraction of a push that the disc of lower rank takes. It may be jammed, so later iterations split evenly."""


@helper
def start_displacement(delta: Record, disc: Record, dt: float) -> None:
    """Makes a DISPLACEMENT of a disc's safe velocity."""
    delta.x, delta.y, delta.radius, delta.changed_in, delta.stopped = disc.x, disc.y, disc.radius, 0, False
    delta.dx, delta.dy, delta.at_goal = disc.safe_x * dt, disc.safe_y * dt, disc.state == AT_GOAL
    delta.excluded = disc.excluded


@kernel
def resolve_contacts(discs: Records, deltas: Records, pairs: Ints, walls: Records, dt: float, moves: Records) -> None:
    """Pushes apart by Gauss-Seidel the displacements that touch, and fills `moves`."""
    for iteration in range(1, _ITERATIONS + 1):
        has_converged = True
        for pair in range(len(pairs)):
            a, b = deltas[pairs[pair, 0]], deltas[pairs[pair, 1]]
            if max(a.changed_in, b.changed_in) >= iteration - 1 and _comes_within(a, b, _CONTACT_SEPARATION):
                if _push_apart(discs[pairs[pair, 0]], discs[pairs[pair, 1]], a, b, walls, dt, iteration):
                    a.changed_in, b.changed_in, has_converged = iteration, iteration, False
        if has_converged:
            break
    for slot in range(len(discs)):
        if deltas[slot].excluded:  # It moves only along its way out.
            delta, heading = deltas[slot], (discs[slot].heading_x, discs[slot].heading_y)
            advance = max(dot((delta.dx, delta.dy), heading), 0.0)
            delta.dx, delta.dy = advance * heading[0], advance * heading[1]
        moves[slot].dx, moves[slot].dy = deltas[slot].dx, deltas[slot].dy


@kernel
def stop_climbing_into_others(agents: Records, discs: Records, deltas: Records, pairs: Ints, dt: float) -> None:
    """Stops each agent on a link that would rise into another or come down on it, and notes the gaps beside it.

    Its disc is taller than its body, so that others clear the way in time. Here only the body counts.
    """
    for index in range(2 * len(pairs)):
        slot, other_slot = pairs[index // 2, index % 2], pairs[index // 2, 1 - index % 2]
        if discs[slot].state == ON_LINK and _stops_for(discs[slot], discs[other_slot]):
            agent, other = agents[discs[slot].agent], agents[discs[other_slot].agent]
            radii, apart = agent.radius + other.radius, norm(minus(position(agent), position(other)))
            above = other.z - agent.z - HEIGHT_FRACTION * agent.height
            below = agent.z - other.z - HEIGHT_FRACTION * other.height
            rise, reach = agent.steer_z - agent.z, (agent.max_speed + other.max_speed * (other.state == ON_LINK)) * dt
            if max(above, below) < 0:
                agent.least_clearance = min(agent.least_clearance, apart - radii)
                other.least_clearance = min(other.least_clearance, apart - radii)
            elif apart < _MIN_SEPARATION * radii and max(above, below) < reach and rise * (above - below) > 0:
                deltas[slot].dx, deltas[slot].dy, deltas[slot].stopped = 0.0, 0.0, True


@kernel
def stop_colliding(discs: Records, deltas: Records, pairs: Ints, moves: Records) -> None:
    """Reads back the clipped `moves`. Of each pair that would still come too near, stops the disc that advances more.

    It ends, since each iteration stops at least one more disc, and discs that stand still come no nearer.
    """
    for slot in range(len(discs)):
        delta, move = deltas[slot], moves[slot]
        delta.changed_in = 0
        if move.location >= 0:
            delta.dx, delta.dy = move.x - delta.x, move.y - delta.y
    iteration, has_converged = 0, False
    while not has_converged:
        iteration, has_converged = iteration + 1, True
        for pair in range(len(pairs)):
            a, b = deltas[pairs[pair, 0]], deltas[pairs[pair, 1]]
            if max(a.changed_in, b.changed_in) >= iteration - 1 and _comes_within(a, b, _MIN_SEPARATION):
                disc_a, disc_b, offset = discs[pairs[pair, 0]], discs[pairs[pair, 1]], minus(position(b), position(a))
                advance_a = dot((a.dx, a.dy), offset) if _stops_for(disc_a, disc_b) else 0.0
                advance_b = -dot((b.dx, b.dy), offset) if _stops_for(disc_b, disc_a) else 0.0
                if max(advance_a, advance_b) > 0 and dot((a.dx - b.dx, a.dy - b.dy), offset) > 0:
                    delta, has_converged = a if advance_a >= advance_b else b, False
                    delta.dx, delta.dy, delta.stopped, delta.changed_in = 0.0, 0.0, True, iteration


@helper
def _stops_for(disc: Record, other: Record) -> bool:
    """Whether a disc may be stopped to keep it off another."""
    return bool(disc.state != OBSTACLE and (disc.mask & other.layers) != 0)


@helper
def _comes_within(a: Record, b: Record, fraction: float) -> bool:
    """Whether two displacements bring their discs within this fraction of the sum of their radii, at any time."""
    start, closing = minus(position(b), position(a)), (a.dx - b.dx, a.dy - b.dy)
    nearest = lerp(start, minus(start, closing), clamp01(dot(start, closing) / dot(closing, closing)))
    return bool(dot(nearest, nearest) < (fraction * (a.radius + b.radius)) ** 2)


@helper
def _push_apart(
    disc_a: Record, disc_b: Record, a: Record, b: Record, walls: Records, dt: float, iteration: int
) -> bool:
    """Separates two displacements along the line between their discs. Returns whether it pushed."""
    offset, radii = offset_to(disc_a, disc_b), disc_a.radius + disc_b.radius
    distance = norm(offset)
    normal = offset[0] / distance, offset[1] / distance
    depth = radii - distance + dot((a.dx - b.dx, a.dy - b.dy), normal)
    fraction_a, fraction_b = responsibility(disc_a, disc_b), responsibility(disc_b, disc_a)
    if depth <= (1 - _CONTACT_SEPARATION) * radii or fraction_a + fraction_b == 0:
        return False
    if iteration > _OVERLAP_ITERATIONS and distance < _MIN_SEPARATION * radii:
        return False
    if fraction_a > 0 and fraction_b > 0:
        is_even = 2 * iteration > _ITERATIONS or disc_a.rank == disc_b.rank
        fraction_a = 0.5 if is_even else _YIELD if disc_a.rank < disc_b.rank else 1 - _YIELD
        fraction_b = 1 - fraction_a
    # The pushed disc inherits nearly the pusher's rank, so that it can push those behind it in turn.
    highest = max(disc_a.rank, disc_b.rank)
    inherited = highest - 1e-9 * abs(highest)
    disc_a.rank, disc_b.rank = max(disc_a.rank, inherited), max(disc_b.rank, inherited)
    _push(disc_a, a, normal, -fraction_a * depth, walls, dt)
    _push(disc_b, b, normal, fraction_b * depth, walls, dt)
    return True


@helper
def _push(disc: Record, delta: Record, normal: Pair, distance: float, walls: Records, dt: float) -> None:
    """Adds `distance` along `normal` to a displacement, within the disc's maximum speed, and slides it along walls."""
    if distance == 0:
        return
    pushed = delta.dx + distance * normal[0], delta.dy + distance * normal[1]
    scale = min(1.0, disc.max_speed * dt / norm(pushed)) if norm(pushed) > 0 else 1.0
    pushed = scale * pushed[0], scale * pushed[1]
    for _ in range(2):  # Sliding along one wall may lead into another.
        towards, clearance = blocking_wall(walls, disc.first_wall, disc.end_wall, disc.margin, pushed)
        if clearance == math.inf:
            break
        excess = dot(towards, pushed) - clearance
        pushed = pushed[0] - excess * towards[0], pushed[1] - excess * towards[1]
    delta.dx, delta.dy = pushed
