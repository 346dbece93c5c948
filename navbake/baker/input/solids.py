"""Stage 3: the parts that are closed, so that nothing is baked inside them."""

import math

import numpy as np

from navbake.baker.config import TOUCH, Gauge
from navbake.baker.input.faces import CAP, WALKABLE, classified, corner_of, crossing
from navbake.geometry.vectors import cross3, dot3, minus3, plus3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, joined, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

_FLAT_RIM = 0.05
"""Cells by which the rim of an open bottom may stray from its plane."""
_LEVEL = 0.01
"""Greatest gradient of a floor or a flat roof."""
_LEAST_BOTTOM_UPNESS = 0.7
"""An opening tilted by more than about 45 degrees is a side, and lets agents in."""

_OPENING = layout(
    hub="3f8",  # A point of the rim, from which all else is measured.
    swept="3f8",  # Twice the area that the rim goes round, as a vector.
    moment="(3,3)f8",  # Of that area, about each axis.
    length="f8",
    walkable_excess="f8",  # How much more of the length is on walkable faces than on others.
    size="f8",
    warp="f8",  # How far the rim strays from its plane. Like the next two, it is times the length of `swept`.
    rise="f8",  # How far the part stands over that plane,
    dip="f8",  # and under it.
    hilly="?",
)
"""The loose edges of one part, summed up."""


def mark_solids(faces: Records, part: Ints, loose: Flags, gauge: Gauge) -> Records:
    """The faces, with `solid` set on closed parts, and caps added to the parts that lack only their bottom."""
    face, edge = np.divmod(np.flatnonzero(loose), 3)
    is_open = np.zeros(len(faces), np.bool_)
    is_open[part[face]] = True
    opening_of = np.where(is_open, np.cumsum(is_open) - 1, -1)[part]
    openings = np.zeros(np.count_nonzero(is_open), _OPENING)
    _measure_openings(faces, opening_of, face, edge, openings)
    capped = _are_bottoms(openings, gauge)
    closed = np.append(capped | _cancel_out(openings), True)
    faces["solid"] = np.where(closed[opening_of], part, -1)

    rim = capped[opening_of[face]]
    if not rim.any():
        return faces
    face, edge = face[rim], edge[rim]
    corners = openings["hub"][opening_of[face]], _corners(faces, face, (edge + 1) % 3), _corners(faces, face, edge)
    points = np.stack(corners, axis=1).reshape(-1, 3)
    caps = classified(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3), gauge, False)
    caps["kind"], caps["solid"] = CAP, part[face]
    return joined(faces, caps)


def _corners(faces: Records, face: Longs, corner: Longs) -> Floats:
    return np.stack([faces[axis][face, corner] for axis in "xyz"], axis=-1)


def _are_bottoms(openings: Records, gauge: Gauge) -> Flags:
    """Whether each is flat and faces down, with its part rising from it by more than a step, and nowhere under it.

    Hills within a border of walkable ground have no bottom, since there may be tunnels under them.
    """
    scale = np.linalg.norm(openings["swept"], axis=1)
    flat = (openings["swept"][:, 2] >= _LEAST_BOTTOM_UPNESS * scale) & (openings["warp"] <= _FLAT_RIM * scale)
    stands = (openings["rise"] > gauge.climb * scale) & (openings["dip"] <= _FLAT_RIM * scale)
    return np.asarray(flat & stands & ~(openings["hilly"] & (openings["walkable_excess"] > 0)))


def _cancel_out(openings: Records) -> Flags:
    """Whether the loose edges run along each other, as at T-junctions, and so leave no hole.

    Then they sweep no area, and no moment of area, which the two ends of a tube would.
    """
    area, moment = np.abs(openings["swept"]).max(axis=1), np.abs(openings["moment"]).max(axis=(1, 2))
    most = 4 * TOUCH * openings["length"]
    return np.asarray((area <= most) & (moment <= most * openings["size"]))


@kernel
def _measure_openings(faces: Records, opening_of: Longs, rim_faces: Longs, rim_edges: Longs, openings: Records) -> None:
    for index in range(len(rim_faces)):
        _add_edge(openings[opening_of[rim_faces[index]]], faces[rim_faces[index]], rim_edges[index])
    for index in range(len(rim_faces)):
        opening = openings[opening_of[rim_faces[index]]]
        opening.warp = max(opening.warp, abs(_over_plane(opening, faces[rim_faces[index]], rim_edges[index])))
    for index in range(len(faces)):
        if opening_of[index] >= 0:
            opening, face = openings[opening_of[index]], faces[index]
            opening.hilly |= face.kind == WALKABLE and abs(face.slope_x) + abs(face.slope_y) > _LEVEL
            for corner in range(3):
                height = _over_plane(opening, face, corner)
                opening.rise, opening.dip = max(opening.rise, height), max(opening.dip, -height)


@helper
def _add_edge(opening: Record, face: Record, edge: int) -> None:
    if opening.length == 0:
        opening.hub[0], opening.hub[1], opening.hub[2] = corner_of(face, edge)
    hub = opening.hub[0], opening.hub[1], opening.hub[2]
    start, end = minus3(corner_of(face, edge), hub), minus3(corner_of(face, (edge + 1) % 3), hub)
    swept, middle, run = cross3(start, end), plus3(start, end), minus3(end, start)
    length = math.sqrt(dot3(run, run))
    opening.length += length
    opening.walkable_excess += length if face.kind == WALKABLE else -length
    for axis in range(3):
        opening.swept[axis] += swept[axis]
        opening.size = max(opening.size, abs(start[axis]))
        for about in range(3):
            opening.moment[axis, about] += swept[axis] * middle[about]


@helper
def _over_plane(opening: Record, face: Record, corner: int) -> float:
    offset = minus3(corner_of(face, corner), (opening.hub[0], opening.hub[1], opening.hub[2]))
    return dot3(offset, (opening.swept[0], opening.swept[1], opening.swept[2]))


def note_bottoms(faces: Records) -> None:
    """Sets `bottom` on the faces of a tile. Were it measured on the whole level, an edit would reach other tiles."""
    _note_bottoms(faces, np.empty(int(faces["solid"].max(initial=-1)) + 2))


@kernel
def _note_bottoms(faces: Records, bottoms: Floats) -> None:
    for index in range(len(faces)):
        bottoms[faces[index].solid + 1] = np.inf
    for index in range(len(faces)):
        face = faces[index]
        if face.solid >= 0:
            bottoms[face.solid + 1] = min(bottoms[face.solid + 1], face.z[0], face.z[1], face.z[2])
    for index in range(len(faces)):
        faces[index].bottom = bottoms[faces[index].solid + 1]


@helper
def is_buried(faces: Records, fragments: Records, first: int, floor: Record, above: float) -> bool:
    """Whether the innermost closed part round the floor is a solid. One that faces inwards is a room.

    A part is round the floor if a ray going up leaves it more often than it enters, or less often.
    """
    nearest, buried = np.inf, False
    for index in range(first, floor.top):
        face = faces[fragments[index].face]
        if fragments[index].high <= above or face.bottom > above:
            continue
        height = crossing(face, floor.x + 0.5, floor.y + 0.5)
        if not above < height < nearest:
            continue
        exits = 0
        for other_index in range(first, floor.top):
            other = faces[fragments[other_index].face]
            if other.solid == face.solid and crossing(other, floor.x + 0.5, floor.y + 0.5) > above:
                exits += other.facing
        if exits != 0:
            nearest, buried = height, exits > 0
    return buried
