"""Kernels that give each agent its aim, from its route or its flow field, and tell when it has arrived."""

import math

from navbake.crowd.agent_record import CROSSING, INTERVAL, MOVING, NO_NEED, OFF_ROUTE, RESTING, TARGET_MOVED, WAITING
from navbake.geometry.vectors import Triple, dot, norm, origin_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

WAYPOINT = layout(x="f8", y="f8", z="f8", left="f8", turn="f8", ahead_x="f8", ahead_y="f8", link="?", plain="?")
"""`left` is the length of the route after it. `turn` is how much the unit heading changes there, and `ahead` is half
way between the headings. With `link`, a link starts there. With `plain`, no cost bends the route."""

LOOK_EVERY = 0.15
"""Seconds between looks for a way past the next corner."""
_STRAY = 8.0
"""An agent is off its route at this many radii from it."""
_DRIFT = 0.1
"""A target has moved far enough for a search at this share of the way that is left."""
_AT, _BY = 0.01, 0.5
"""An agent is at a place, or by it, within these shares of its radius."""
_LEASH = 0.5
"""An arrived agent lets itself be pushed this share of its radius further from its goal."""


@helper
def size_of(body: Record) -> float:
    """A length that tolerances can be shares of, even at radius 0."""
    return float(max(body.radius, body.max_speed / 30))


@kernel
def wake(bodies: Records, plans: Records, dt: float, interval: float, needy: Ints) -> int:
    """Wakes those that were pushed from their goals, sets each `need`, and lists who should ask for a search."""
    count = 0
    for index in range(len(bodies)):
        body = bodies[index]
        if body.mode == RESTING and norm((body.x - body.goal_x, body.y - body.goal_y)) > body.leash:
            body.mode, body.away = MOVING, dt
        if body.next < body.end and (body.mode == MOVING or body.mode == RESTING):
            _reconsider(body, plans[index], dt, interval)
        if body.need != NO_NEED and not body.queued and body.mode >= WAITING and body.mode != CROSSING:
            needy[count] = index
            count += 1
    return count


@kernel
def list_routed(bodies: Records, rows: Ints) -> int:
    count = 0
    for index in range(len(bodies)):
        rows[count] = index
        count += bodies[index].mode == MOVING and bodies[index].next < bodies[index].end
    return count


@helper
def _reconsider(body: Record, plan: Record, dt: float, interval: float) -> None:
    plan.look_in -= dt
    plan.replan_in -= dt
    moved = plan.target[0] - plan.planned[0], plan.target[1] - plan.planned[1], plan.target[2] - plan.planned[2]
    drift = norm((norm((moved[0], moved[1])), moved[2]))
    need = NO_NEED
    if plan.replan_in <= 0:
        plan.replan_in = plan.replan_in % interval
        if body.mode == MOVING and (body.outdated or drift > 0):
            need = INTERVAL
    if drift > max(body.arrival_radius, _DRIFT * body.remaining if body.mode == MOVING else 0.0):
        need = TARGET_MOVED
    if body.need == NO_NEED:
        body.need = need


@kernel
def ask_ahead(bodies: Records, plans: Records, route: Records, rows: Ints, skip: int, strides: Records) -> int:
    """Keeps the rows that are due to look at their aim, or `skip` 1 past it, and writes the strides that they try."""
    count = 0
    for index in range(len(rows)):
        body, stride = bodies[rows[index]], strides[count]
        corner = route[body.next]
        if skip and (corner.link or body.next + 1 == body.end):
            continue
        is_past = skip == 1 and _is_past(body, corner)
        if is_past or (plans[rows[index]].look_in <= 0 and (corner.plain or not skip)):
            seen = route[body.next + skip]
            stride.x, stride.y, stride.z, stride.location = body.x, body.y, body.z, body.location
            stride.dx, stride.dy, stride.margin, stride.filter = (
                seen.x - body.x,
                seen.y - body.y,
                body.margin,
                body.filter,
            )
            stride.avoids_costs = skip == 1 and not is_past
            rows[count] = rows[index]
            count += 1
    return count


@kernel
def pass_corners(bodies: Records, plans: Records, route: Records, rows: Ints, strides: Records) -> int:
    """Moves on those that saw past their corner, or are on the leg after it, and keeps their rows."""
    count = 0
    for index in range(len(rows)):
        body, plan, stride = bodies[rows[index]], plans[rows[index]], strides[index]
        corner, following = route[body.next], route[body.next + 1]
        leg_gap = origin_distance((corner.x - body.x, corner.y - body.y), (following.x - body.x, following.y - body.y))
        if _sees(body, stride, following) or (
            not stride.avoids_costs and leg_gap < size_of(body) * (_AT if body.care else _BY)
        ):
            body.next, plan.from_x, plan.from_y = body.next + 1, body.x, body.y
            rows[count] = rows[index]
            count += 1
    return count


@kernel
def note_strays(bodies: Records, plans: Records, route: Records, rows: Ints, strides: Records) -> None:
    for index in range(len(rows)):
        body, plan, aim = bodies[rows[index]], plans[rows[index]], route[bodies[rows[index]].next]
        plan.look_in = LOOK_EVERY
        stray = origin_distance((plan.from_x - body.x, plan.from_y - body.y), (aim.x - body.x, aim.y - body.y))
        body.outdated = body.outdated or stray > 2 * size_of(body)
        if body.need == NO_NEED and (stray > _STRAY * size_of(body) or not _sees(body, strides[index], aim)):
            body.need = OFF_ROUTE


@helper
def _is_past(body: Record, corner: Record) -> bool:
    offset = body.x - corner.x, body.y - corner.y
    return dot(offset, (corner.ahead_x, corner.ahead_y)) >= 0 or norm(offset) < _AT * size_of(body)


@helper
def _sees(body: Record, stride: Record, waypoint: Record) -> bool:
    """A clear line in plan may lead to the storey above or below."""
    return bool(stride.fraction == 1 and abs(stride.z - waypoint.z) <= body.height / 2)


@kernel
def aim_along_routes(bodies: Records, route: Records, rows: Ints) -> None:
    for index in range(len(rows)):
        body = bodies[rows[index]]
        aim = route[body.next]
        body.remaining = aim.left + norm((aim.x - body.x, aim.y - body.y))
        body.aim_speed = math.sqrt(body.acceleration * size_of(body)) / aim.turn if aim.turn > 0 else math.inf
        take_aim(body, rows[index], (aim.x, aim.y, aim.z), aim.link)


@helper
def take_aim(body: Record, index: int, aim: Triple, is_link: bool) -> None:
    body.aim_x, body.aim_y, body.aim_z = aim
    body.to_link = is_link
    body.at_link = is_link and norm((aim[0] - body.x, aim[1] - body.y)) <= size_of(body) / 4
    if is_link:
        body.aim_speed = math.sqrt(body.acceleration * size_of(body) / 4)
        body.remaining = max(body.remaining, body.arrival_radius + size_of(body))
    elif body.remaining <= body.arrival_radius:
        leash = max(body.arrival_radius, norm((body.x - body.goal_x, body.y - body.goal_y))) + _LEASH * size_of(body)
        body.mode, body.host, body.leash = RESTING, index, leash
