"""Phase 1c: finds the components that are closed, or that lack only their bottom. Lengths are in cells."""

import math

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.input.faces import CAP, WALKABLE, classify_triangles, corner_of, corners_of
from navbake.geometry.vectors import cross3, dot3, minus3, plus3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

_MAX_DIP = 0.05
"""How far a component may reach below the edges of its open bottom."""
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
    edge_rise="f8",  # How far the edges rise over their plane. This and the next three are scaled by |vector_area|.
    edge_dip="f8",  # How far they dip under it.
    rise="f8",  # The same, for the whole component.
    dip="f8",
    hilly="?",  # The component has sloping walkable faces.
)
"""Sums over the unmatched edges of one component."""


def find_closed(faces: Records, component: Ints, unmatched: Flags, config: BakeConfig) -> tuple[Flags, Records]:
    """Which faces are of a closed component, and the caps that close those which lack only their bottom.

    A cap's `solid` is its component.
    """
    face, edge = np.divmod(np.flatnonzero(unmatched), 3)
    is_open = np.zeros(len(faces), np.bool_)
    is_open[component[face]] = True
    opening_of = np.where(is_open, np.cumsum(is_open) - 1, -1)[component]
    openings = np.zeros(np.count_nonzero(is_open), _OPENING)
    _measure_openings(faces, opening_of, face, edge, openings)
    capped = _are_bottoms(openings, config)
    closed = np.append(capped | _cancel_out(openings), True)[opening_of]
    if not capped.any():
        return closed, faces[:0]
    on_cap = capped[opening_of[face]]
    face, edge = face[on_cap], edge[on_cap]
    caps = _caps(corners_of(faces.take(face)), edge, openings.take(opening_of[face]), config)
    caps["solid"] = component[face]
    return closed, caps


def _caps(corners: Floats, edge: Longs, openings: Records, config: BakeConfig) -> Records:
    """A fan over the open edges, lowered onto the plane through the lowest of them."""
    row, origin, normal = np.arange(len(edge)), openings["origin"][:, None], openings["vector_area"][:, None]
    points = np.concatenate([origin, corners[row, (edge + 1) % 3, None], corners[row, edge, None]], axis=1)
    points[..., 2] -= (((points - origin) * normal).sum(axis=2) + openings["edge_dip"][:, None]) / normal[..., 2]
    triangles = np.arange(3 * len(edge), dtype=np.int32).reshape(-1, 3)
    caps = classify_triangles(points.reshape(-1, 3), triangles, config, two_sided=False)
    caps["kind"] = CAP
    return caps


def _are_bottoms(openings: Records, config: BakeConfig) -> Flags:
    """Whether each opening faces down, with its component more than a step above it and nowhere below.

    Its edges may be uneven, but not by so much that a body could pass under the highest, as through a door. Hills
    within a border of walkable ground get no bottom, since there may be tunnels under them.
    """
    scale = np.linalg.norm(openings["vector_area"], axis=1)
    faces_down = openings["vector_area"][:, 2] > _MIN_BOTTOM_NORMAL_Z * scale
    no_door = openings["edge_rise"] + openings["edge_dip"] < (config.height - config.climb) * scale
    rises = openings["rise"] - openings["edge_rise"] > config.climb * scale
    stands = rises & (openings["dip"] - openings["edge_dip"] <= _MAX_DIP * scale)
    return np.asarray(faces_down & no_door & stands & ~(openings["hilly"] & (openings["walkable_excess"] > 0)))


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
        height = _over_plane(opening, faces[edge_faces[index]], edges[index])
        opening.edge_rise, opening.edge_dip = max(opening.edge_rise, height), max(opening.edge_dip, -height)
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
