"""Moves points away from the closed cells. See `queries/retraction.py`. Room is counted from the body's side."""

import math

from navbake.geometry.vectors import Pair, distance, lerp, minus, row_xy
from navbake.grid.kernels.arrays import GridArrays
from navbake.grid.kernels.line_of_sight import factor_at
from navbake.grid.kernels.raycast import nearest_wall
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.queries.retraction import (
    RIM_SHIFT,
    WantedRoom,
    room_wanted,
    room_wanted_along,
    step_along,
    touching_radius,
    write_retracted,
)
from navbake.support.arrays import Floats


@kernel
def retract(grid: GridArrays, starts: Floats, ends: Floats, rule: WantedRoom, out: Records) -> None:
    """Writes a RETRACTED record for each segment between (n, 2) grid coordinates."""
    for index in range(len(starts)):
        a, b, walked = row_xy(starts, index), row_xy(ends, index), 0.0
        write_retracted(out[index], (a[0], a[1], 0.0), 0.0)
        length = distance(a, b)
        while walked < length or walked == 0:
            point = lerp(a, b, walked / length) if length > 0 else a
            to_wall, wall = nearest_wall(grid, point, grid.radius + 2 * rule.margin)
            room, at = max(to_wall - grid.radius, 0.0), (point[0], point[1], 0.0)
            if to_wall > 0 and room < room_wanted(rule, at) and (walked > 0 or length == 0):
                away = (point[0] - wall[0]) / to_wall, (point[1] - wall[1]) / to_wall
                wanted = grid.radius + room_wanted_along(rule, at, room, away)
                reached = _largest_disc(grid, lerp(wall, point, RIM_SHIFT), away, wanted) - grid.radius
                if reached > room and 1 - room / reached > out[index].gain:
                    x, y = lerp(wall, point, (reached + grid.radius) / to_wall)
                    write_retracted(out[index], (x, y, 0.0), 1 - room / reached)
            walked += max(step_along(length, room, rule.margin), grid.skin)


@helper
def _largest_disc(grid: GridArrays, rim: Pair, away: Pair, radius: float) -> float:
    """The radius up to which a disc stays empty that grows from a point on its rim. It searches in rings."""
    column, row, ring = int(rim[0]), int(rim[1]), 0
    while ring - 1 < 2 * radius:
        for y in range(row - ring, row + ring + 1):
            for x in range(column - ring, column + ring + 1, 1 if abs(y - row) == ring else 2 * ring):
                if factor_at(grid, (x + 0.5, y + 0.5)) == math.inf:
                    left, low = minus((float(x), float(y)), rim)
                    a, b, c, d = (left, low), (left + 1, low), (left + 1, low + 1), (left, low + 1)
                    radius = min(radius, touching_radius(a, b, away), touching_radius(b, c, away))
                    radius = min(radius, touching_radius(c, d, away), touching_radius(d, a, away))
        ring += 1
        if ring > grid.width + grid.height:
            break
    return radius
