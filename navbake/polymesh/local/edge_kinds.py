"""Tells which stretches of the baked ground's edges are walls and which are ledges, from what the bake noted."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import Bvh, build_bvh, next_overlap
from navbake.geometry.vectors import Pair, Triple, closest_t, dot, lerp3, minus, norm, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect
from navbake.queries.batches import BOUNDARY_EDGE, LEDGE_EDGE, UNKNOWN_EDGE, WALL_EDGE


class OutlineIndex(NamedTuple):
    parts: Records
    """One or more OUTLINE_PARTs."""
    tree: Bvh
    inset: float
    """How far inside the parts the edges are: by as much as the body is wider than the baked one."""
    slack: float
    """How far from there an edge may be in plan."""
    sliver: float
    """An edge that is shorter may lie on no part."""


def index_outline(parts: Records, inset: float, slack: float, sliver: float) -> OutlineIndex:
    boxes = np.hstack([parts["ends"].min(axis=1), parts["ends"].max(axis=1)])
    return OutlineIndex(parts, build_bvh(boxes, np.zeros(len(parts), np.int32)), inset, slack, sliver)


def with_kinds(edges: Records, outline: OutlineIndex) -> Records:
    """Gives kinds to the BOUNDARY_EDGEs that have none. One that is part wall and part ledge is cut."""
    return collect(_cut_by_kind, BOUNDARY_EDGE, 2 * len(edges), edges, outline)


@kernel
def _cut_by_kind(edges: Records, outline: OutlineIndex, out: Records) -> int:
    count = 0
    for index in range(len(edges)):
        edge, start = edges[index], 0.0
        a, b = (edge.a[0], edge.a[1], edge.a[2]), (edge.b[0], edge.b[1], edge.b[2])
        while start < 1:
            kind, end = _kind_from(outline, a, b, start) if edge.kind == UNKNOWN_EDGE else (np.int64(edge.kind), 1.0)
            if start == 0 or out[min(count, len(out)) - 1].kind != kind:
                found, count = out[min(count, len(out) - 1)], count + 1
                found.a[0], found.a[1], found.a[2] = lerp3(a, b, start)
                found.kind = kind
            found, start = out[min(count, len(out)) - 1], end
            found.b[0], found.b[1], found.b[2] = lerp3(a, b, end) if end < 1 else b
    return count


@helper
def _kind_from(outline: OutlineIndex, a: Triple, b: Triple, start: float) -> tuple[int, float]:
    """The kind of an edge just after a t, and the t up to which it has that."""
    along = minus(xy(b), xy(a))
    slack, near, out = outline.slack, outline.slack / norm(along), outline.inset / norm(along)
    x, y, z = lerp3(a, b, min(start + 2 * near, (start + 1) / 2))
    x, y = x + out * along[1], y - out * along[0]
    if norm(along) < outline.sliver:  # The ends of seams leave such edges. Any part beside one gives its kind.
        slack, along = slack + 2 * outline.sliver, (0.0, 0.0)
    box = x - slack, y - slack, -np.inf, x + slack, y + slack, np.inf
    best, kind, end = np.inf, UNKNOWN_EDGE, 1.0
    index = next_overlap(outline.tree, 0, box)
    while index < len(outline.tree):
        part = outline.parts[outline.tree[index].item]
        offset = _height_off(part, (x, y, z), along, slack)
        if offset < best:
            best, kind = offset, WALL_EDGE if part.is_wall else LEDGE_EDGE
            end = closest_t(xy(row(part.ends, 1)), xy(a), xy(b))
        index = next_overlap(outline.tree, index + 1, box)
    return kind, end if start + near < end < 1 - 2 * near else 1.0


@helper
def _height_off(part: Record, point: Triple, along: Pair, slack: float) -> float:
    """From a point to a part that passes it in this direction; infinite if the part does not."""
    a, b = row(part.ends, 0), row(part.ends, 1)
    nearest = lerp3(a, b, closest_t(xy(point), xy(a), xy(b)))
    passes = norm(minus(xy(nearest), xy(point))) <= slack and dot(minus(xy(b), xy(a)), along) >= 0
    return abs(nearest[2] - point[2]) if passes else np.inf
