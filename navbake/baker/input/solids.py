"""Phase 1c: decides which closed components are solids, inside which nothing is baked. Lengths are in cells.

Where the evidence disagrees, a component is no solid: a spare island costs little, and a lost level costs everything.
"""

import math

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.input.closed_parts import find_closed
from navbake.baker.input.components import find_components
from navbake.baker.input.faces import WALKABLE, corners_of
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.vectors import orient2d
from navbake.geometry.vectors_numpy import heights_at, normals_of
from navbake.jit import kernel
from navbake.jit.records import Records, joined, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

_PART = layout(
    low="3f8",
    high="3f8",
    volume="f8",  # Positive if it is closed and faces outwards.
    area="f8",  # Of all its faces, in plan.
    ceiling_area="f8",  # Of those that face down and are flatter than 45 degrees.
    widest_area="f8",
    widest="i8",  # The largest of those.
    is_closed="?",
    is_double_sided="?",
    face="i8",  # Its first.
)
"""The measures of one component."""
NO_PARTS = np.empty(0, _PART)
_PROP_SHARE = 0.25
"""The most of its floor that a double-sided prop covers."""
_OFF_CENTRE = np.array([0.3137, 0.3419, 0.3444])
"""Weights of a triangle's corners. A ray from its centroid would often graze the edges of other faces."""


def mark_solids(
    faces: Records, corner_keys: Longs, component: Ints, unmatched: Flags, config: BakeConfig
) -> tuple[Records, Records]:
    """Sets `solid` on the faces of each solid, and of each closed room.

    Returns the caps of their open bottoms, and the measures of every component.
    """
    closed, caps = find_closed(faces, component, unmatched, config)
    is_root = component == np.arange(len(faces))
    part_of, parts = (np.cumsum(is_root) - 1)[component], np.zeros(np.count_nonzero(is_root), _PART)
    parts["is_closed"], parts["face"] = closed[is_root], np.flatnonzero(is_root)
    _measure_parts(faces, part_of, parts)
    is_capped = np.bincount(part_of[caps["solid"]], minlength=len(parts)) > 0
    parts["is_double_sided"] = parts["is_closed"] & ~is_capped & (np.abs(parts["volume"]) <= TOUCH * parts["area"])
    parts["is_closed"] &= ~parts["is_double_sided"]
    faces["solid"] = np.where(parts["is_closed"][part_of], component, -1)
    if parts["is_double_sided"].any():
        caps = joined(caps, _mark_double_sided(faces, corner_keys, part_of, parts, config))
    if parts["is_closed"].any() and len(carved := _solids_with_rooms(faces, caps, part_of, parts, config)):
        faces["solid"][np.isin(faces["solid"], carved)] = -1
        caps = caps.compress(~np.isin(caps["solid"], carved))
    return caps, parts


def part_boxes(parts: Records, margin: float = 0.0) -> Floats:
    """As `geometry.aabb` takes them."""
    return np.ascontiguousarray([parts["low"].T - margin, parts["high"].T + margin])


def may_depend_on(parts: Records, others: Records, config: BakeConfig) -> Flags:
    """For pairs of components within a body's height of each other: whether the other can decide that one is a solid.

    It can as the floor under a double-sided prop, or as a room within a block.
    """
    areas, other_areas = _plan_areas(parts), _plan_areas(others)
    is_floor = parts["is_double_sided"] & (areas <= _PROP_SHARE * other_areas)
    is_room = (~others["is_closed"] | others["is_double_sided"]) & _has_ceiling(others, config)
    is_block = (parts["is_closed"] | parts["is_double_sided"]) & (other_areas <= areas)
    return np.asarray(could_hold_body(parts, config) & (is_floor | (is_block & is_room)))


@kernel
def _measure_parts(faces: Records, part_of: Longs, parts: Records) -> None:
    """Sums up the faces of each component."""
    for index in range(len(parts)):
        for axis in range(3):
            parts[index].low[axis], parts[index].high[axis] = np.inf, -np.inf
    for index in range(len(faces)):
        face, part = faces[index], parts[part_of[index]]
        for axis, values in enumerate((face.x, face.y, face.z)):
            part.low[axis] = min(part.low[axis], values[0], values[1], values[2])
            part.high[axis] = max(part.high[axis], values[0], values[1], values[2])
        area = orient2d((face.x[0], face.y[0]), (face.x[1], face.y[1]), (face.x[2], face.y[2])) / 2
        part.volume += area * (face.z[0] + face.z[1] + face.z[2]) / 3
        part.area += abs(area)
        if face.facing < 0 and face.slope_x**2 + face.slope_y**2 < 1:
            part.ceiling_area -= area
            if -area > part.widest_area:
                part.widest, part.widest_area = index, -area


def _plan_areas(parts: Records) -> Floats:
    """Of their boxes."""
    return np.asarray((parts["high"] - parts["low"])[:, :2].prod(axis=1))


def could_hold_body(parts: Records, config: BakeConfig) -> Flags:
    size = parts["high"] - parts["low"]
    return np.asarray((size[:, :2].min(axis=1) > 2 * config.radius) & (size[:, 2] > config.height))


def _has_ceiling(parts: Records, config: BakeConfig) -> Flags:
    return np.asarray(parts["ceiling_area"] > math.pi * config.radius**2)


def _vertical_hits(faces: Records, points: Floats, lengths: Floats) -> tuple[Longs, Longs]:
    """The pairs of a point and a face that its ray of some length hits, going up."""
    corners, ends = corners_of(faces), points + lengths[:, None] * (0, 0, 1)
    ray, face = touching_pairs(np.array([points.T, ends.T]), bounding_boxes(corners))
    heights = heights_at(points[ray], corners, face)
    hit = (points[ray, 2] < heights) & (heights < ends[ray, 2])
    return ray[hit], face[hit]


def _mark_double_sided(
    faces: Records, corner_keys: Longs, part_of: Longs, parts: Records, config: BakeConfig
) -> Records:
    """Marks the outer side of each double-sided prop as a solid, and returns the caps.

    Its windings cannot tell a crate from a room. It is a prop if it stands on a floor that is much larger.
    """
    chosen = np.flatnonzero(parts["is_double_sided"] & could_hold_body(parts, config))
    if not len(chosen):
        return faces[:0]
    centres, floors = (parts["low"] + parts["high"]) / 2, np.flatnonzero(faces["kind"] == WALKABLE)
    feet = np.column_stack([centres[chosen, :2], parts["low"][chosen, 2] - config.climb])
    ray, floor = _vertical_hits(faces[floors], feet, centres[chosen, 2] - feet[:, 2])
    areas = _plan_areas(parts)
    props = chosen[ray][areas[chosen[ray]] <= _PROP_SHARE * areas[part_of[floors[floor]]]]
    rows = np.flatnonzero(np.isin(part_of, props))
    corners = corners_of(faces[rows])
    rows = rows[(normals_of(corners) * (corners[:, 0] - centres[part_of[rows]])).sum(axis=1) > 0]
    outer = faces[rows]
    component, unmatched = find_components(outer, corner_keys[rows])
    closed, caps = find_closed(outer, component, unmatched, config)
    faces["solid"][rows[closed]], caps["solid"] = rows[component[closed]], rows[caps["solid"]]
    parts["is_closed"][part_of[rows[closed]]] = True
    return caps


def _solids_with_rooms(faces: Records, caps: Records, part_of: Longs, parts: Records, config: BakeConfig) -> Longs:
    """The solids that hold the ceiling of a smaller, open component. Such a block has rooms cut out of it."""
    rooms = parts.compress(~parts["is_closed"] & _has_ceiling(parts, config))
    blocks = np.flatnonzero(parts["is_closed"] & could_hold_body(parts, config))
    if not (len(rooms) and len(blocks)):
        return blocks[:0]
    points = _OFF_CENTRE @ corners_of(faces[rooms["widest"]]) - (0, 0, config.height / 2)
    room, block = touching_pairs(np.array([points.T] * 2), part_boxes(parts[blocks]))
    is_smaller = _plan_areas(rooms[room]) <= _plan_areas(parts[blocks[block]])
    if not is_smaller.any():
        return blocks[:0]
    room, block = np.unique(room[is_smaller]), blocks[block[is_smaller]]
    shells = joined(
        faces[np.isin(part_of, block) & (faces["solid"] >= 0)], caps[np.isin(part_of[caps["solid"]], block)]
    )
    ray, face = _vertical_hits(shells, points[room], parts["high"][:, 2].max() + 1 - points[room, 2])
    pairs, pair_of = np.unique(np.column_stack([room[ray], shells["solid"][face]]), axis=0, return_inverse=True)
    room, solid = pairs[np.bincount(pair_of, shells["facing"][face]) > 0].T
    return np.asarray(solid[_plan_areas(rooms[room]) <= _plan_areas(parts[part_of[solid]])])


@kernel
def number_solids(faces: Records, last_solid: int) -> None:
    """Names each solid of a tile by its first face there, and sets `bottom`. `last_solid` is the greatest name so far.

    Were either taken from the whole level, an edit would change other tiles.
    """
    first_face = np.empty(last_solid + 1, np.int32)
    for index in range(len(faces) - 1, -1, -1):
        if faces[index].solid >= 0:
            first_face[faces[index].solid] = index
    for index in range(len(faces)):
        face = faces[index]
        if face.solid >= 0:
            face.solid = first_face[face.solid]
            faces[face.solid].bottom = min(faces[face.solid].bottom, face.z[0], face.z[1], face.z[2])
    for index in range(len(faces)):
        if faces[index].solid >= 0:
            faces[index].bottom = faces[faces[index].solid].bottom
