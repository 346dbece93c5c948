"""Measures faces against one edge of a walkable face, in a frame that lies along it. Lengths are in cells."""

import numpy as np

from navbake.baker.config import ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.bands import cells_between
from navbake.baker.heightfield.rasterize import Heightfield, walkable_under
from navbake.baker.input.faces import corner_of, edge_line, plane_height, value_range
from navbake.geometry.clip import NO_TAG, Y, Z, clip_line_to_slab, clip_to_slab, extent, set_vertex
from navbake.geometry.intervals import UNLABELLED, subtract
from navbake.geometry.slab_extent import x_extent_between
from navbake.geometry.vectors import Pair, Triple, minus3, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

EDGE_FRAME = layout(
    x="f8",  # The start of the edge that is being tested.
    y="f8",
    z="f8",
    along_x="f8",  # Its direction, of length 1 in plan.
    along_y="f8",
    along_z="f8",
    out_x="f8",  # Its outward normal.
    out_y="f8",
    first="f8",  # The interval to test, as distances in plan from its start.
    last="f8",
)


@helper
def set_frame(frame: Record, face: Record, edge: int) -> float:
    """Lays the frame along an edge, and returns the edge's length in plan. The caller sets the interval to test."""
    frame.x, frame.y, frame.z = corner_of(face, edge)
    dx, dy, dz = minus3(corner_of(face, (edge + 1) % 3), corner_of(face, edge))
    length, (inward_x, inward_y, _) = norm((dx, dy)), edge_line(face, edge)
    frame.along_x, frame.along_y, frame.along_z = dx / length, dy / length, dz / length
    frame.out_x, frame.out_y = -inward_x, -inward_y
    return length


@helper
def point_on_edge(frame: Record, at: float) -> Triple:
    return frame.x + at * frame.along_x, frame.y + at * frame.along_y, frame.z + at * frame.along_z


@helper
def set_frame_in_grid(frame: Record, face: Record, edge: int, config: BakeConfig) -> bool:
    """Sets the frame to the part of an edge that is far enough inside the grid to be tested. False if none is."""
    length, low, high = set_frame(frame, face, edge), 1.5 * config.tread_gap, config.width - 1.5 * config.tread_gap
    first, last = clip_line_to_slab(0.0, length, frame.x, frame.along_x, low, high)
    frame.first, frame.last = clip_line_to_slab(first, last, frame.y, frame.along_y, low, high)
    return bool(frame.first < frame.last)


@helper
def list_nearby(
    frame: Record, beyond: float, heightfield: Heightfield, config: BakeConfig, nearby: FaceSet, visit: int, count: int
) -> int:
    """Lists more walkable faces near the strip, `tread_gap` wide, outside the edge. Returns the new count.

    The strip goes on for some length beyond both ends.
    """
    half, first, last = config.tread_gap / 2, frame.first - beyond, frame.last + beyond
    x, y = frame.x + half * frame.out_x, frame.y + half * frame.out_y
    pad_x, pad_y = half * abs(frame.out_x) + TOUCH, half * abs(frame.out_y) + TOUCH
    south, north = _value_range(y, frame.along_y, first, last)
    first_row, last_row = cells_between(south, north, pad_y, config.width)
    for row in range(first_row, last_row + 1):
        south, north = row - pad_y - ROUNDING, row + 1 + pad_y + ROUNDING
        entering, leaving = clip_line_to_slab(first, last, y, frame.along_y, south, north)
        west, east = _value_range(x, frame.along_x, entering, leaving)
        low, high = _value_range(frame.z, frame.along_z, entering, leaving)
        first_cell, last_cell = cells_between(west, east, pad_x, config.width)
        for column in range(row * config.width + first_cell, row * config.width + last_cell + 1):
            for index in range(*walkable_under(heightfield, column, high + config.height)):
                raw = heightfield.raw_spans[index]
                if raw.high <= low - config.height:
                    break
                if raw.low < high + config.height:
                    count = add_face(nearby, count, raw.face, visit)
    return count


@helper
def _value_range(start: float, slope: float, first: float, last: float) -> Pair:
    return start + min(slope * first, slope * last), start + max(slope * first, slope * last)


@helper
def is_abreast(frame: Record, face: Record) -> bool:
    """Whether a face reaches the part of the edge that is being tested, along it. Most nearby faces do not."""
    first, last = np.inf, -np.inf
    for corner in range(3):
        along = (face.x[corner] - frame.x) * frame.along_x + (face.y[corner] - frame.y) * frame.along_y
        first, last = min(first, along), max(last, along)
    return bool(first - ROUNDING <= frame.last and last + ROUNDING >= frame.first)


@helper
def to_edge_frame(frame: Record, face: Record, out: Records) -> None:
    """Writes a face with x along the edge, y out from it, and z the step from the edge to the face's plane.

    The step is measured at the edge itself, so that the slope beyond does not count.
    """
    for corner in range(3):
        x, y = face.x[corner] - frame.x, face.y[corner] - frame.y
        along = x * frame.along_x + y * frame.along_y
        height = plane_height(face, frame.x + along * frame.along_x, frame.y + along * frame.along_y)
        if face.is_step:
            height = min(max(height, value_range(face.z)[0]), value_range(face.z)[1])
        step = height - frame.z - along * frame.along_z
        set_vertex(out[corner], along, x * frame.out_x + y * frame.out_y, step, NO_TAG)


@helper
def subtract_face(polygons: Records, near: float, far: float, low: float, high: float, out: Records, count: int) -> int:
    """Subtracts the interval where the face `polygons[0]` is from `near` to `far` out, a step of `low` to `high` up."""
    face, part, spare = polygons[0], polygons[1], polygons[2]
    (min_y, max_y), (min_z, max_z) = extent(face, 3, Y), extent(face, 3, Z)
    if count == 0 or max_y < near or min_y > far or max_z < low or min_z > high:
        return count
    if min_z < low or max_z > high:
        corners = clip_to_slab(face, 3, Z, low, high, spare, part)
        start, end = x_extent_between(part, corners, near, far) if corners > 0 else (np.inf, -np.inf)
    else:
        start, end = x_extent_between(face, 3, near, far)
    # Faces that meet must leave no gap between them, whatever the rounding.
    return subtract(out, count, start - ROUNDING, end + ROUNDING, UNLABELLED)
