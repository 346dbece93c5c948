"""Splits concave polygons and removes degenerate ones, and keeps their neighbours connected."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.polygon_math import doubled_area, ring_edges, split_ring, triangle_width
from navbake.formats.engines.repair.draft import DraftEdges, DraftMesh, DraftPolygon
from navbake.formats.engines.repair.t_junctions import overlapping_edges, stitch
from navbake.geometry.clip_numpy import left_of_lines
from navbake.geometry.vectors_numpy import cross, length
from navbake.polymesh.tolerances import MAX_CONCAVITY, rounding
from navbake.support.arrays import Floats

_MAX_ROUNDS = 40
_MIN_WIDTH = 256
"""In units of `rounding`."""


def make_convex(draft: DraftMesh) -> None:
    """Repeats until every polygon is convex and has an area. What is still faulty in the last round is dropped."""
    min_width = _MIN_WIDTH * rounding(draft.vertices)
    for rounds_left in reversed(range(_MAX_ROUNDS)):
        edges = draft.edges()
        along = draft.vertices[edges.heads] - draft.vertices[edges.tails]
        is_zero = length(along) <= min_width
        if is_zero.any():
            draft.weld(edges.tails[is_zero], edges.heads[is_zero])
            continue
        widths, reflex_corners = _measure(draft.vertices, edges, along)
        is_degenerate = widths <= min_width
        if not (is_degenerate.any() or reflex_corners):
            return
        polygons, draft.polygons = draft.polygons, []
        for index, polygon in enumerate(polygons):
            if not is_degenerate[index] and index not in reflex_corners:
                draft.polygons.append(polygon)
            elif not is_degenerate[index] and rounds_left:
                draft.polygons += _split(polygon, reflex_corners[index], draft.vertices, min_width)
        # A polygon that is flipped by more than rounding lies under its neighbours, and leaves no gap.
        slivers = [polygons[index] for index in np.flatnonzero(is_degenerate & (widths >= -draft.rounding))]
        if rounds_left and slivers:
            _stitch_across(draft, slivers, min_width)


def _measure(vertices: Floats, edges: DraftEdges, along: Floats) -> tuple[Floats, dict[int, int]]:
    """The signed width of each polygon, and the index of a reflex corner in the ring of each that has one."""
    first, edge_length, following = edges.start[:-1], length(along), edges.following
    offsets = vertices[edges.tails] - vertices[edges.tails[first[edges.polygon]]]
    widths = np.add.reduceat(cross(offsets, along), first) / np.add.reduceat(edge_length, first)
    allowed = (
        MAX_CONCAVITY / 2 * np.minimum(edge_length, edge_length[following]) * (edge_length + edge_length[following])
    )
    corners = following[cross(along, along[following]) < -allowed]
    polygons = edges.polygon[corners]
    return widths, dict(zip(polygons.tolist(), (corners - first[polygons]).tolist(), strict=True))


def _split(polygon: DraftPolygon, reflex: int, vertices: Floats, slack: float) -> Iterator[DraftPolygon]:
    """Splits at a reflex corner, by the chord that leaves both new corners there most convex."""
    ring = polygon.ring[reflex:] + polygon.ring[:reflex]
    corners = vertices[ring].tolist()

    def score(other: int) -> tuple[bool, float]:
        has_area = min(doubled_area(corners[: other + 1]), doubled_area(corners[:1] + corners[other:])) > 0
        a, b, c, end = corners[-1], corners[0], corners[1], corners[other]
        return has_area, min(triangle_width(a, b, end), triangle_width(b, c, end))

    for part in split_ring(ring, 0, max(range(2, len(ring) - 1), key=score)):
        detail = left_of_lines(polygon.detail, vertices[part[-1:]], vertices[part[:1]], slack)
        yield DraftPolygon(part, detail, polygon.source)


def _stitch_across(draft: DraftMesh, slivers: list[DraftPolygon], slack: float) -> None:
    """Stitches together the polygons on either side of removed slivers. Slivers that touch count as one."""
    edges = draft.edges()
    boundary = np.column_stack([edges.tails, edges.heads])[edges.twins() < 0]
    twins = {(head, tail) for polygon in slivers for tail, head in ring_edges(polygon.ring)}
    exposed = np.array([edge for edge in boundary.tolist() if tuple(edge) in twins], np.int64).reshape(-1, 2)
    if len(exposed) > 1:
        rise = max(float(np.ptp(draft.vertices[polygon.ring, 2])) for polygon in slivers) + draft.rounding
        stitch(draft, exposed, overlapping_edges(draft.vertices, exposed, 2 * draft.rounding, 2 * slack, rise), slack)
