"""Tile stage 3a: barriers where the ground ends.

A rim is the part of a walkable face's edge with no footing just outside it. Every open edge is tested, not only
those where floors fail to join, so the voxels cannot step over a gap or a ledge.
"""

import math

import numpy as np

from navbake.baker.boundaries.segment import Barriers, add_barrier
from navbake.baker.config import ROUNDING, TOUCH, Gauge
from navbake.baker.face_overlap import within
from navbake.baker.heightfield.rasterize import Voxels, cells_between, in_column
from navbake.baker.heightfield.spans import FRINGE, Floors
from navbake.baker.input.faces import WALKABLE, height_on, inward_normal
from navbake.geometry.clip import SCRATCH_ROWS, clip, clip_to_row, extent
from navbake.geometry.intervals import END, START, put, subtract
from navbake.geometry.vectors import norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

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
    face="(3,4)f8",  # A nearby face, as (distance along, distance out, step).
    polygon=f"({SCRATCH_ROWS},4)f8",
    spare=f"({SCRATCH_ROWS},4)f8",
)


def find_rims(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge, barriers: Barriers) -> None:
    probe = np.empty(1, _PROBE)
    bare, bare_far_out = np.empty((2, 3 * len(faces) + 2, 4))
    seen, nearby = np.empty((2, len(faces)), np.int32)
    scratch = probe, bare, bare_far_out, seen, nearby
    barriers.extend(_find_rims, faces, *voxels, floors.floors, gauge, *scratch)


@kernel
def _find_rims(
    faces: Records,
    fragment_start: Ints,
    fragments: Records,
    floors: Records,
    gauge: Gauge,
    probes: Records,
    bare: Floats,
    bare_far_out: Floats,
    seen: Ints,
    nearby: Ints,
    out: Records,
) -> int:
    probe, count = probes[0], 0
    for index in range(len(faces)):
        seen[index] = -1
    for edge in range(3 * len(faces)):
        face = edge // 3
        if (
            faces[face].kind != WALKABLE
            or not faces[face].open[edge % 3]
            or not _aim(probe, faces[face], edge % 3, gauge)
        ):
            continue
        # A trial: most edges of a detailed level are on floors where nobody can stand.
        if _next_piece(probe, probe.first, probe.last, face, fragment_start, fragments, floors, gauge.side)[0] < 0:
            continue
        seen[face] = edge
        found = _list_nearby(probe, fragment_start, fragments, gauge, seen, edge, nearby)
        for row in range(_without_footing(probe, faces, nearby, found, gauge, bare)):
            start, end = bare[row, START], bare[row, END]
            if end - start >= gauge.bridge or not _is_crack(
                probe, (start + end) / 2, faces, nearby, found, gauge, bare_far_out
            ):
                count = _add_by_cell(probe, start, end, face, fragment_start, fragments, floors, gauge.side, out, count)
    return count


@helper
def _aim(probe: Record, face: Record, edge: int, gauge: Gauge) -> bool:
    """Lays the probe along an edge. False if no part of it is far enough inside the border to be judged."""
    following = (edge + 1) % 3
    probe.x, probe.y, probe.z = face.x[edge], face.y[edge], face.z[edge]
    run_x, run_y = face.x[following] - probe.x, face.y[following] - probe.y
    length = norm((run_x, run_y))
    probe.along_x, probe.along_y, probe.along_z = run_x / length, run_y / length, (face.z[following] - probe.z) / length
    inward_x, inward_y = inward_normal(face, edge)
    probe.out_x, probe.out_y = -inward_x, -inward_y
    low, high = 1.5 * gauge.bridge, gauge.side - 1.5 * gauge.bridge
    first, last = within(0.0, length, probe.x, probe.along_x, low, high)
    probe.first, probe.last = within(first, last, probe.y, probe.along_y, low, high)
    return bool(probe.first < probe.last)


@helper
def _list_nearby(
    probe: Record, start: Ints, fragments: Records, gauge: Gauge, seen: Ints, visit: int, nearby: Ints
) -> int:
    """Lists the walkable faces in the columns under the strip outside the edge."""
    count, half = 0, gauge.bridge / 2
    first, last = probe.first - gauge.bridge, probe.last + gauge.bridge
    x, y = probe.x + half * probe.out_x, probe.y + half * probe.out_y
    wide, deep = half * abs(probe.out_x) + TOUCH, half * abs(probe.out_y) + TOUCH
    south, north = _between(y, probe.along_y, first, last)
    first_row, last_row = cells_between(south, north, deep, gauge.side)
    for row in range(first_row, last_row + 1):
        entering, leaving = within(first, last, y, probe.along_y, row - deep - ROUNDING, row + 1 + deep + ROUNDING)
        west, east = _between(x, probe.along_x, entering, leaving)
        low, high = _between(probe.z, probe.along_z, entering, leaving)
        first_cell, last_cell = cells_between(west, east, wide, gauge.side)
        for column in range(row * gauge.side + first_cell, row * gauge.side + last_cell + 1):
            _, top, end = in_column(start, column)
            for index in range(top, end):
                fragment = fragments[index]
                if fragment.high <= low - gauge.height:
                    break
                if fragment.low < high + gauge.height and seen[fragment.face] != visit:
                    seen[fragment.face], nearby[count] = visit, fragment.face
                    count += 1
    return count


@helper
def _between(start: float, rate: float, first: float, last: float) -> tuple[float, float]:
    return start + min(rate * first, rate * last), start + max(rate * first, rate * last)


@helper
def _without_footing(probe: Record, faces: Records, nearby: Ints, found: int, gauge: Gauge, bare: Floats) -> int:
    """Writes the intervals of the edge that no nearby face covers."""
    put(bare, 0, probe.first, probe.last, 0.0, 0.0)
    count, flush = 1, gauge.climb / 4 + TOUCH
    for place in range(found):
        _measure(probe, faces[nearby[place]])
        count = _cover(probe, gauge.tread, gauge.bridge, -gauge.climb, gauge.climb, bare, count)
        # A step needs a tread, but ground that carries on counts however narrow it is.
        count = _cover(probe, 2 * TOUCH, gauge.tread, -flush, flush, bare, count)
        # An edge that lies under other ground is not one that the agent walks up to.
        count = _cover(probe, -TOUCH, -TOUCH / 2, 4 * TOUCH, gauge.height, bare, count)
        if count == 0:
            break
    return count


@helper
def _is_crack(probe: Record, at: float, faces: Records, nearby: Ints, found: int, gauge: Gauge, bare: Floats) -> bool:
    """Whether a short stretch without footing is only the mouth of a crack, which is as narrow further out."""
    put(bare, 0, at - gauge.bridge, at + gauge.bridge, 0.0, 0.0)
    count = 1
    for place in range(found):
        _measure(probe, faces[nearby[place]])
        count = _cover(probe, gauge.bridge / 2, gauge.bridge, -gauge.climb, gauge.climb, bare, count)
    for row in range(count):
        if bare[row, START] <= at < bare[row, END]:
            return bool(bare[row, END] - bare[row, START] < gauge.bridge)
    return False


@helper
def _measure(probe: Record, face: Record) -> None:
    """The step is measured to the face's plane at the edge itself, so that the slope beyond does not count."""
    for corner in range(3):
        x, y = face.x[corner] - probe.x, face.y[corner] - probe.y
        along = x * probe.along_x + y * probe.along_y
        beside = height_on(face, probe.x + along * probe.along_x, probe.y + along * probe.along_y)
        probe.face[corner, 0], probe.face[corner, 1] = along, x * probe.out_x + y * probe.out_y
        probe.face[corner, 2] = beside - probe.z - along * probe.along_z


@helper
def _cover(probe: Record, near: float, far: float, low: float, high: float, bare: Floats, count: int) -> int:
    """Covers the stretch where the face is between `near` and `far` out, and the step to it from `low` to `high`."""
    inmost, outmost = extent(probe.face, 3, 1)
    least, most = extent(probe.face, 3, 2)
    if count == 0 or outmost < near or inmost > far or most < low or least > high:
        return count
    corners = clip_to_row(probe.face, 3, near, far, probe.spare, probe.polygon)
    if least < low or most > high:
        corners = clip(probe.polygon, corners, 0.0, 0.0, 1.0, low, 0, probe.spare)
        corners = clip(probe.spare, corners, 0.0, 0.0, -1.0, -high, 0, probe.polygon)
    start, end = extent(probe.polygon, corners, 0)
    # Faces that meet must leave nothing bare between them, whatever the rounding.
    return subtract(bare, count, start - ROUNDING, end + ROUNDING, 0.0, 0.0)


@helper
def _add_by_cell(
    probe: Record,
    start: float,
    end: float,
    face: int,
    fragment_start: Ints,
    fragments: Records,
    floors: Records,
    side: int,
    out: Records,
    count: int,
) -> int:
    """Gives each cell's piece of a rim to the floor that the face is part of there."""
    while True:
        floor, start, run = _next_piece(probe, start, end, face, fragment_start, fragments, floors, side)
        if floor < 0:
            return count
        x, y, z = probe.x + start * probe.along_x, probe.y + start * probe.along_y, probe.z + start * probe.along_z
        far_x, far_y, far_z = x + run * probe.along_x, y + run * probe.along_y, z + run * probe.along_z
        count = add_barrier(out, count, floor, x, y, z, far_x, far_y, far_z)
        start += max(run, ROUNDING)


@helper
def _next_piece(
    probe: Record, at: float, end: float, face: int, start: Ints, fragments: Records, floors: Records, side: int
) -> tuple[int, float, float]:
    """The floor, start and length of the next piece of the edge that a body can come up to; floor -1 with none."""
    while at < end:
        x, y = probe.x + at * probe.along_x, probe.y + at * probe.along_y
        run = min(end - at, _run_in_cell(x, probe.along_x), _run_in_cell(y, probe.along_y))
        column = math.floor(y + run * probe.along_y / 2) * side + math.floor(x + run * probe.along_x / 2)
        _, top, bottom = in_column(start, column)
        for index in range(top, bottom):
            if fragments[index].face == face and floors[fragments[index].owner].state <= FRINGE:
                return fragments[index].owner + 0, at, run
        at += max(run, ROUNDING)
    return -1, at, 0.0


@helper
def _run_in_cell(position: float, rate: float) -> float:
    """How far a line goes before it next crosses a cell border on one axis."""
    if rate == 0:
        return np.inf
    ahead = position if rate > 0 else -position
    return (math.floor(ahead + ROUNDING) + 1 - ahead) / abs(rate)
