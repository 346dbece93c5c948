"""Leaves only faces that are convex and have an area, and keeps what they joined."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.plan import clipped, halves, ring_turn, width
from navbake.formats.engines.repair.draft import Draft, Edges, Face
from navbake.formats.engines.repair.seams import facing_edges, sew
from navbake.geometry.vectors_numpy import cross, length
from navbake.polymesh.tolerances import DENT, rounding
from navbake.support.arrays import Floats

_MOST_ROUNDS = 40
_THINNEST = 256
"""In units of `rounding`."""


def mend_shapes(draft: Draft) -> None:
    """What is still faulty after many rounds is left out."""
    thinnest = _THINNEST * rounding(draft.points)
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        edges = draft.edges()
        along = draft.points[edges.heads] - draft.points[edges.tails]
        empty = length(along) <= thinnest
        if empty.any():
            draft.unite(edges.tails[empty], edges.heads[empty])
            continue
        widths, dents = _measure(draft.points, edges, along)
        flat = widths <= thinnest
        if not (flat.any() or dents):
            return
        faces, draft.faces = draft.faces, []
        for number, face in enumerate(faces):
            if number in dents and not flat[number]:
                draft.faces += _split(face, dents[number], draft.points, thinnest) if rounds_left else []
            elif not flat[number]:
                draft.faces.append(face)
        # One that is turned over by more than rounding lies under its neighbours, and needs nothing in its place.
        slivers = [faces[number] for number in np.flatnonzero(flat & (widths >= -draft.rounding))]
        if rounds_left and slivers:
            _close_over(draft, slivers, thinnest)


def _measure(points: Floats, edges: Edges, along: Floats) -> tuple[Floats, dict[int, int]]:
    """The width of each face, and the place of a dent in the ring of each that has one."""
    first, edge_length, following = edges.start[:-1], length(along), edges.following
    offsets = points[edges.tails] - points[edges.tails[first[edges.face]]]
    widths = np.add.reduceat(cross(offsets, along), first) / np.add.reduceat(edge_length, first)
    allowed = DENT / 2 * np.minimum(edge_length, edge_length[following]) * (edge_length + edge_length[following])
    corners = following[cross(along, along[following]) < -allowed]
    faces = edges.face[corners]
    return widths, dict(zip(faces.tolist(), (corners - first[faces]).tolist(), strict=True))


def _split(face: Face, dent: int, points: Floats, slack: float) -> Iterator[Face]:
    """By the chord from a dent that leaves both its corners most plainly convex."""
    ring = face.ring[dent:] + face.ring[:dent]
    places = points[ring].tolist()

    def merit(other: int) -> tuple[bool, float]:
        has_area = min(ring_turn(places[: other + 1]), ring_turn(places[:1] + places[other:])) > 0
        return has_area, min(width(places[-1], places[0], places[other]), width(places[0], places[1], places[other]))

    for part in halves(ring, 0, max(range(2, len(ring) - 1), key=merit)):
        yield Face(part, clipped(face.ground, points[part[-1:]], points[part[:1]], slack), face.source)


def _close_over(draft: Draft, slivers: list[Face], slack: float) -> None:
    """The faces beside a sliver take its corners, and so meet each other. Slivers that touch count as one."""
    edges = draft.edges()
    free = np.column_stack([edges.tails, edges.heads])[edges.twins() < 0]
    beside = {(face.ring[place], face.ring[place - 1]) for face in slivers for place in range(len(face.ring))}
    bared = np.array([edge for edge in free.tolist() if tuple(edge) in beside], np.int64).reshape(-1, 2)
    if len(bared) > 1:
        rise = max(float(np.ptp(draft.points[face.ring, 2])) for face in slivers) + draft.rounding
        sew(draft, bared, facing_edges(draft.points, bared, 2 * draft.rounding, 2 * slack, rise), slack)
