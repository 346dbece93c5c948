"""Tile stage 3a: barriers where the ground ends.

A rim is the part of a walkable face's edge with no footing just outside it. Every open edge is tested, not only
those where floors fail to join, so the voxels cannot step over a gap or a ledge.
"""

import math

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.barrier import BARRIER, add_barrier
from navbake.baker.faces import WALKABLE, height_on, inward_normal
from navbake.baker.floors import FRINGE, Floors
from navbake.baker.gauge import TOUCH, Gauge
from navbake.baker.voxelize import Voxels, cells_between
from navbake.geometry.clip import clip, clip_to_row, extent
from navbake.geometry.intervals import END, START, put, subtract
from navbake.geometry.plan import norm
from navbake.jit import helper, kernel
from navbake.records import Record, Records, collect, layout

_PROBE = layout(
    x="f8",
    y="f8",
    z="f8",
    along_x="f8",
    along_y="f8",
    along_z="f8",
    out_x="f8",
    out_y="f8",
    first="f8",  # The stretch of the edge that is tested, as distances in plan from its start.
    last="f8",
    bare="(2,)i8",  # How many intervals lack footing at all, and how many lack it far out.
    polygon="(48,4)f8",
    spare="(48,4)f8",
    strip="(48,4)f8",
)
_ANYWHERE, _FAR_OUT = 0, 1


def find_rims(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge) -> Records:
    probe = np.empty(1, _PROBE)
    bare = np.empty((2, 3 * len(faces) + 2, 4))
    seen = np.empty(len(faces), np.int32)
    return collect(_find_rims, BARRIER, gauge.side**2, faces, *voxels, *floors, gauge, probe, bare[0], bare[1], seen)


@kernel
def _find_rims(
    faces: Records,
    fragment_start: Ints,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    gauge: Gauge,
    probes: Records,
    bare: Floats,
    bare_far_out: Floats,
    seen: Ints,
    out: Records,
) -> int:
    probe, count = probes[0], 0
    for index in range(len(faces)):
        seen[index] = -1
    for edge in range(3 * len(faces)):
        face = faces[edge // 3]
        if face.kind != WALKABLE or not face.open[edge % 3] or not _aim(probe, face, edge % 3, gauge):
            continue
        seen[edge // 3] = edge
        _find_footing(probe, faces, fragment_start, fragments, gauge, seen, edge, bare, bare_far_out)
        for row in range(probe.bare[_ANYWHERE]):
            start, end = max(bare[row, START], probe.first), min(bare[row, END], probe.last)
            if start < end and not _is_crack(bare_far_out, probe.bare[_FAR_OUT], start, gauge.bridge):
                count = _add_by_cell(
                    probe, start, end, edge // 3, fragments, floor_start, floors, gauge.side, out, count
                )
    return count


@helper
def _aim(probe: Record, face: Record, edge: int, gauge: Gauge) -> bool:
    """Lays the probe along an edge. False if no part of it is far enough inside the border to be judged."""
    following = (edge + 1) % 3
    probe.x, probe.y, probe.z = face.x[edge], face.y[edge], face.z[edge]
    run_x, run_y = face.x[following] - probe.x, face.y[following] - probe.y
    length = norm(run_x, run_y)
    probe.along_x, probe.along_y, probe.along_z = run_x / length, run_y / length, (face.z[following] - probe.z) / length
    inward_x, inward_y = inward_normal(face, edge)
    probe.out_x, probe.out_y = -inward_x, -inward_y
    probe.first, probe.last = 0.0, length
    _narrow(probe, probe.x, probe.along_x, 1.5 * gauge.bridge, gauge.side - 1.5 * gauge.bridge)
    _narrow(probe, probe.y, probe.along_y, 1.5 * gauge.bridge, gauge.side - 1.5 * gauge.bridge)
    return bool(probe.first < probe.last)


@helper
def _narrow(probe: Record, start: float, rate: float, low: float, high: float) -> None:
    if rate != 0:
        probe.first = max(probe.first, ((low if rate > 0 else high) - start) / rate)
        probe.last = min(probe.last, ((high if rate > 0 else low) - start) / rate)
    elif not low <= start <= high:
        probe.last = probe.first


@helper
def _find_footing(
    probe: Record,
    faces: Records,
    start: Ints,
    fragments: Records,
    gauge: Gauge,
    seen: Ints,
    visit: int,
    bare: Floats,
    bare_far_out: Floats,
) -> None:
    """Leaves the intervals of the edge that no walkable face in the strip outside it covers."""
    first, last = probe.first - gauge.bridge, probe.last + gauge.bridge
    put(bare, 0, first, last, 0.0, 0.0)
    put(bare_far_out, 0, first, last, 0.0, 0.0)
    probe.bare[_ANYWHERE] = probe.bare[_FAR_OUT] = 1
    for corner in range(4):
        along, out = (first if corner < 2 else last), (gauge.bridge if 0 < corner < 3 else -2 * TOUCH)
        probe.strip[corner, 0] = probe.x + along * probe.along_x + out * probe.out_x
        probe.strip[corner, 1] = probe.y + along * probe.along_y + out * probe.out_y
        probe.strip[corner, 2] = probe.z + along * probe.along_z
    south, north = extent(probe.strip, 4, 1)
    first_row, last_row = cells_between(south, north, 0.0, gauge.side)
    for row in range(first_row, last_row + 1):
        corners = clip_to_row(probe.strip, 4, row + 0.0, row + 1.0, probe.spare, probe.polygon)
        west, east = extent(probe.polygon, corners, 0)
        low, high = extent(probe.polygon, corners, 2)
        first_cell, last_cell = cells_between(west, east, 0.0, gauge.side)
        for index in range(start[row * gauge.side + first_cell], start[row * gauge.side + last_cell + 1]):
            fragment = fragments[index]
            near = fragment.high > low - gauge.height and fragment.low < high + gauge.height
            if near and seen[fragment.face] != visit:
                seen[fragment.face] = visit
                if faces[fragment.face].kind == WALKABLE:
                    _cover(probe, faces[fragment.face], gauge, bare, bare_far_out)


@helper
def _cover(probe: Record, face: Record, gauge: Gauge, bare: Floats, bare_far_out: Floats) -> None:
    flush = gauge.climb / 4 + TOUCH
    # Ground that carries on counts however narrow it is; a step needs a tread.
    _cover_within(probe, face, 2 * TOUCH, gauge.tread, -flush, flush, bare, _ANYWHERE)
    _cover_within(probe, face, gauge.tread, gauge.bridge, -gauge.climb, gauge.climb, bare, _ANYWHERE)
    # An edge that lies under other ground is not one that the agent walks up to.
    _cover_within(probe, face, -2 * TOUCH, -TOUCH, gauge.climb, gauge.height, bare, _ANYWHERE)
    _cover_within(probe, face, gauge.bridge / 2, gauge.bridge, -gauge.climb, gauge.climb, bare_far_out, _FAR_OUT)


@helper
def _cover_within(
    probe: Record, face: Record, near: float, far: float, low: float, high: float, bare: Floats, which: int
) -> None:
    """Covers the stretch where the face is between `near` and `far` out, and the step to it between `low` and `high`.

    The step is measured to the face's plane at the edge itself, so that the slope beyond does not count.
    """
    polygon = probe.polygon
    for corner in range(3):
        x, y = face.x[corner] - probe.x, face.y[corner] - probe.y
        along = x * probe.along_x + y * probe.along_y
        beside = height_on(face, probe.x + along * probe.along_x, probe.y + along * probe.along_y)
        polygon[corner, 0], polygon[corner, 1] = along, x * probe.out_x + y * probe.out_y
        polygon[corner, 2] = beside - probe.z - along * probe.along_z
    least, most = extent(polygon, 3, 2)
    if most < low or least > high:
        return
    corners = clip_to_row(polygon, 3, near, far, probe.spare, polygon)
    corners = clip(polygon, corners, 0.0, 0.0, 1.0, low, 0, probe.spare)
    corners = clip(probe.spare, corners, 0.0, 0.0, -1.0, -high, 0, polygon)
    start, end = extent(polygon, corners, 0)
    probe.bare[which] = subtract(bare, probe.bare[which], start, end, 0.0, 0.0)


@helper
def _is_crack(bare_far_out: Floats, count: int, at: float, bridge: float) -> bool:
    """Whether the bare stretch is only the mouth of a crack that leads away from the edge."""
    for row in range(count):
        if bare_far_out[row, START] <= at < bare_far_out[row, END]:
            return bool(bare_far_out[row, END] - bare_far_out[row, START] < bridge)
    return False


@helper
def _add_by_cell(
    probe: Record,
    start: float,
    end: float,
    face: int,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    side: int,
    out: Records,
    count: int,
) -> int:
    """Gives each cell's piece of a rim to the floor that the face is part of there."""
    while start < end:
        x, y, z = probe.x + start * probe.along_x, probe.y + start * probe.along_y, probe.z + start * probe.along_z
        run = min(end - start, _run_in_cell(x, probe.along_x), _run_in_cell(y, probe.along_y))
        run_x, run_y = run * probe.along_x, run * probe.along_y
        column = math.floor(y + run_y / 2) * side + math.floor(x + run_x / 2)
        for floor in range(floor_start[column], floor_start[column + 1]):
            member = floors[floor].top if floors[floor].state <= FRINGE else -1
            while member >= 0 and fragments[member].face != face:
                member = fragments[member].next
            if member >= 0:
                count = add_barrier(out, count, floor, x, y, z, x + run_x, y + run_y, z + run * probe.along_z)
        start += max(run, TOUCH * TOUCH)
    return count


@helper
def _run_in_cell(position: float, rate: float) -> float:
    """How far a line goes before it next crosses a cell border on one axis."""
    if rate == 0:
        return np.inf
    ahead = position if rate > 0 else -position
    return (math.floor(ahead + TOUCH * TOUCH) + 1 - ahead) / abs(rate)
