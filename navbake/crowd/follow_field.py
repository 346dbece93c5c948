"""Kernels that give agents their aims from a flow field."""

import math

from navbake.crowd.agent_record import MOVING, RESTING, WAITING
from navbake.crowd.following import LOOK_EVERY, take_aim
from navbake.geometry.vectors import minus, norm, point_from_z_up, point_to_z_up, row, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints


@kernel
def list_followers(bodies: Records, field: int, dt: float, y_up: bool, rows: Ints, points: Floats, places: Ints) -> int:
    """Lists the agents that should read a field, with their points in the level's frame."""
    count = 0
    for index in range(len(bodies)):
        body = bodies[index]
        if body.field == field and _is_due(body, dt):
            rows[count], places[count] = index, body.location
            set_row(points, count, point_from_z_up((body.x, body.y, body.z), y_up))
            count += 1
    return count


@helper
def _is_due(body: Record, dt: float) -> bool:
    """An aim that is far off holds until the next look."""
    body.read_in -= dt
    if body.read_in <= 0:
        body.read_in %= LOOK_EVERY
        return bool(body.mode == MOVING or body.mode == WAITING or (body.mode == RESTING and body.partial))
    near = body.arrival_radius + 2 * (body.radius + body.max_speed * LOOK_EVERY)
    return bool(
        body.mode == WAITING or (body.mode == MOVING and norm((body.aim_x - body.x, body.aim_y - body.y)) < near)
    )


@kernel
def aim_along_field(bodies: Records, rows: Ints, readings: Records, goals: Floats, y_up: bool) -> int:
    """Returns how many the field leads nowhere, which need a route to the nearest place instead."""
    lost = 0
    for index in range(len(rows)):
        body, reading = bodies[rows[index]], readings[index]
        if reading.cost == math.inf:
            lost += 1
            continue
        aim = point_to_z_up((reading.waypoint[0], reading.waypoint[1], reading.waypoint[2]), y_up)
        goal = row(goals, reading.goal)
        distance = norm((aim[0] - body.x, aim[1] - body.y))
        is_last = norm(minus((aim[0], aim[1]), (goal[0], goal[1]))) + abs(aim[2] - goal[2]) <= body.arrival_radius
        body.mode, body.partial, body.next, body.end = MOVING, False, 0, 0
        body.goal_x, body.goal_y, body.goal_z = goal
        body.remaining, body.aim_speed = distance if is_last else max(distance, reading.cost), math.inf
        take_aim(body, rows[index], aim, reading.link >= 0)
    return lost
