"""Tells a wall from the riser of a step, which has raised ground on both sides and is no barrier."""

import math

from navbake.baker.config import ROUNDING, TOUCH, Gauge
from navbake.baker.heightfield.rasterize import in_column
from navbake.baker.input.faces import height_on, part_over
from navbake.geometry.intervals import END, START, put, subtract
from navbake.geometry.vectors import norm, orient2d
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints

Segment = tuple[float, float, float, float]
_MIDDLE = 4
"""Of nine columns in three rows."""


@helper
def list_raised(
    start: Ints, fragments: Records, floor: Record, gauge: Gauge, seen: Ints, visit: int, raised: Ints
) -> int:
    """Lists the walkable faces that are over the floor but too low to pass under; if any, also those a crack away."""
    count, stride = 0, math.ceil(gauge.bridge - gauge.pad)
    for around in range(_MIDDLE, _MIDDLE + 9):
        x, y = floor.x + stride * (around % 3 - 1), floor.y + stride * (around % 9 // 3 - 1)
        if min(x, y) < 0 or max(x, y) >= gauge.side:
            continue
        _, first, end = in_column(start, y * gauge.side + x)
        for index in range(first, end):
            fragment = fragments[index]
            if fragment.high <= floor.high:
                break
            if fragment.high < floor.high + gauge.height and seen[fragment.face] != visit:
                seen[fragment.face], raised[count] = visit, fragment.face
                count += 1
        if count == 0:
            break
    return count


@helper
def outer_shares(edge: Segment, faces: Records, raised: Ints, lowest: float, bridge: float, shares: Floats) -> int:
    """Writes the shares of an edge that do not have raised ground on both sides.

    A riser has it on both, seen from the floor beside the stairs. As a barrier it would only narrow them.
    """
    length = norm((edge[2] - edge[0], edge[3] - edge[1]))
    put(shares, 0, 0.0, 1.0, 0.0, 0.0)
    if len(raised) == 0 or length == 0:
        return 1
    count = _uncovered(edge, faces, raised, lowest, 4 * TOUCH / length, bridge / length, shares)
    if count == 1 and shares[0, END] - shares[0, START] == 1:
        return 1
    return count + _uncovered(edge, faces, raised, lowest, -4 * TOUCH / length, -bridge / length, shares[count:])


@helper
def _uncovered(edge: Segment, faces: Records, raised: Ints, lowest: float, near: float, far: float, out: Floats) -> int:
    """Writes the shares of an edge with no raised face from `near` to `far` on its left, in edge lengths."""
    put(out, 0, 0.0, 1.0, 0.0, 0.0)
    count, run_x, run_y = 1, edge[2] - edge[0], edge[3] - edge[1]
    for place in range(len(raised)):
        face = faces[raised[place]]
        if count == 0 or height_on(face, edge[0] + run_x / 2, edge[1] + run_y / 2) <= lowest:
            continue
        least, most = _offsets(face, edge)
        # The furthest alone could overshoot a shallow tread, into the gap behind it.
        for offset in (near, far / 2, far):
            if not least <= offset * (run_x * run_x + run_y * run_y) <= most:
                continue
            start, end = part_over(face, edge[0] - offset * run_y, edge[1] + offset * run_x, run_x, run_y)
            count = subtract(out, count, start - ROUNDING, end + ROUNDING, 0.0, 0.0)
    return count


@helper
def _offsets(face: Record, edge: Segment) -> tuple[float, float]:
    """How far the face's corners lie to the left of an edge at least and at most, times the edge's length."""
    x0, y0, x1, y1 = edge
    a, b = orient2d((x0, y0), (x1, y1), (face.x[0], face.y[0])), orient2d((x0, y0), (x1, y1), (face.x[1], face.y[1]))
    c = orient2d((x0, y0), (x1, y1), (face.x[2], face.y[2]))
    return min(a, b, c), max(a, b, c)
