"""Phase 1c: finds the components that are closed solids, so that nothing is baked inside them. Lengths are in cells."""

import math

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.input.faces import CAP, WALKABLE, classify_triangles, corner_of, vertical_hit
from navbake.geometry.vectors import cross3, dot3, minus3, plus3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, joined, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

_MAX_WARP = 0.05
"""How far the edges of an open bottom may lie from one plane."""
_MAX_LEVEL_GRADIENT = 0.01
"""Greatest gradient of a floor or a flat roof."""
_MIN_BOTTOM_NORMAL_Z = 0.7
"""An opening tilted by more than about 45 degrees is a side, and lets agents in."""

_OPENING = layout(
    origin="3f8",  # A point on the edges, from which all else is measured.
    vector_area="3f8",  # Twice the area that the edges enclose, along its normal.
    moment="(3,3)f8",  # Of that area, about each axis.
    length="f8",
    walkable_excess="f8",  # How much more of the length is on walkable faces than on others.
    size="f8",
    warp="f8",  # How far the edges lie from their plane. This and the next two are scaled by |vector_area|.
    rise="f8",  # How far the component rises over that plane,
    dip="f8",  # and under it.
    hilly="?",  # The component has sloping walkable faces.
)
"""Sums over the unmatched edges of one component."""


def mark_solids(faces: Records, component: Ints, unmatched: Flags, config: BakeConfig) -> Records:
    """The faces, with `solid` set on closed components, and caps added to those that lack only their bottom."""
    face, edge = np.divmod(np.flatnonzero(unmatched), 3)
    is_open = np.zeros(len(faces), np.bool_)
    is_open[component[face]] = True
    opening_of = np.where(is_open, np.cumsum(is_open) - 1, -1)[component]
    openings = np.zeros(np.count_nonzero(is_open), _OPENING)
    _measure_openings(faces, opening_of, face, edge, openings)
    capped = _are_bottoms(openings, config)
    closed = np.append(capped | _cancel_out(openings), True)
    faces["solid"] = np.where(closed[opening_of], component, -1)

    on_cap = capped[opening_of[face]]
    if not on_cap.any():
        return faces
    face, edge = face[on_cap], edge[on_cap]
    corners = openings["origin"][opening_of[face]], _corners(faces, face, (edge + 1) % 3), _corners(faces, face, edge)
    points = np.stack(corners, axis=1).reshape(-1, 3)
    caps = classify_triangles(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3), config, False)
    caps["kind"], caps["solid"] = CAP, component[face]
    return joined(faces, caps)


def _corners(faces: Records, face: Longs, corner: Longs) -> Floats:
    return np.stack([faces[axis][face, corner] for axis in "xyz"], axis=-1)


def _are_bottoms(openings: Records, config: BakeConfig) -> Flags:
    """Whether each opening is flat and faces down, with its component more than a step above it and nowhere below.

    Hills within a border of walkable ground get no bottom, since there may be tunnels under them.
    """
    scale = np.linalg.norm(openings["vector_area"], axis=1)
    flat = (openings["vector_area"][:, 2] >= _MIN_BOTTOM_NORMAL_Z * scale) & (openings["warp"] <= _MAX_WARP * scale)
    stands = (openings["rise"] > config.climb * scale) & (openings["dip"] <= _MAX_WARP * scale)
    return np.asarray(flat & stands & ~(openings["hilly"] & (openings["walkable_excess"] > 0)))


def _cancel_out(openings: Records) -> Flags:
    """Whether the unmatched edges run along each other, as at T-junctions, and so leave no hole.

    Then they enclose no area, and no moment of area, which the two ends of a tube would.
    """
    area, moment = np.abs(openings["vector_area"]).max(axis=1), np.abs(openings["moment"]).max(axis=(1, 2))
    tolerance = 4 * TOUCH * openings["length"]
    return np.asarray((area <= tolerance) & (moment <= tolerance * openings["size"]))


@kernel
def _measure_openings(faces: Records, opening_of: Longs, edge_faces: Longs, edges: Longs, openings: Records) -> None:
    """Sums up each component's unmatched edges, then measures the edges and the faces against their plane."""
    for index in range(len(edge_faces)):
        _add_edge(openings[opening_of[edge_faces[index]]], faces[edge_faces[index]], edges[index])
    for index in range(len(edge_faces)):
        opening = openings[opening_of[edge_faces[index]]]
        opening.warp = max(opening.warp, abs(_over_plane(opening, faces[edge_faces[index]], edges[index])))
    for index in range(len(faces)):
        if opening_of[index] >= 0:
            opening, face = openings[opening_of[index]], faces[index]
            opening.hilly |= face.kind == WALKABLE and abs(face.slope_x) + abs(face.slope_y) > _MAX_LEVEL_GRADIENT
            for corner in range(3):
                height = _over_plane(opening, face, corner)
                opening.rise, opening.dip = max(opening.rise, height), max(opening.dip, -height)


@helper
def _add_edge(opening: Record, face: Record, edge: int) -> None:
    """Adds an unmatched edge to the sums, as one triangle of a fan from the opening's origin."""
    if opening.length == 0:
        opening.origin[0], opening.origin[1], opening.origin[2] = corner_of(face, edge)
    origin = opening.origin[0], opening.origin[1], opening.origin[2]
    start, end = minus3(corner_of(face, edge), origin), minus3(corner_of(face, (edge + 1) % 3), origin)
    vector_area, middle, along = cross3(start, end), plus3(start, end), minus3(end, start)
    length = math.sqrt(dot3(along, along))
    opening.length += length
    opening.walkable_excess += length if face.kind == WALKABLE else -length
    for axis in range(3):
        opening.vector_area[axis] += vector_area[axis]
        opening.size = max(opening.size, abs(start[axis]))
        for about in range(3):
            opening.moment[axis, about] += vector_area[axis] * middle[about]


@helper
def _over_plane(opening: Record, face: Record, corner: int) -> float:
    offset = minus3(corner_of(face, corner), (opening.origin[0], opening.origin[1], opening.origin[2]))
    return dot3(offset, (opening.vector_area[0], opening.vector_area[1], opening.vector_area[2]))


def set_solid_bottoms(faces: Records) -> None:
    """Sets `bottom` on the faces of a tile. Were it measured on the whole level, an edit would change other tiles."""
    _set_bottoms(faces, np.empty(int(faces["solid"].max(initial=-1)) + 2))


@kernel
def _set_bottoms(faces: Records, bottoms: Floats) -> None:
    """Gives each face the lowest height of its solid. `bottoms[0]` stands for the faces with no solid."""
    for index in range(len(faces)):
        bottoms[faces[index].solid + 1] = np.inf
    for index in range(len(faces)):
        face = faces[index]
        if face.solid >= 0:
            bottoms[face.solid + 1] = min(bottoms[face.solid + 1], face.z[0], face.z[1], face.z[2])
    for index in range(len(faces)):
        faces[index].bottom = bottoms[faces[index].solid + 1]


@helper
def enclosing_solid(faces: Records, raw_spans: Records, first: int, span: Record, above: float) -> int:
    """The innermost closed component round a span; -1 if there is none, or if it faces inwards and so is a room.

    It takes winding numbers along a ray that goes up from the height `above`, through the raw spans from `first` on.
    """
    nearest, inside = np.inf, -1
    for index in range(first, span.first_raw):
        face = faces[raw_spans[index].face]
        if raw_spans[index].high <= above or face.bottom > above:
            continue
        height = vertical_hit(face, span.x + 0.5, span.y + 0.5)
        if not above < height < nearest:
            continue
        exits = 0
        for other_index in range(first, span.first_raw):
            other = faces[raw_spans[other_index].face]
            if other.solid == face.solid and vertical_hit(other, span.x + 0.5, span.y + 0.5) > above:
                exits += other.facing
        if exits != 0:
            nearest, inside = height, face.solid if exits > 0 else -1
    return inside
