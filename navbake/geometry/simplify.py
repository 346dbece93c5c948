"""Removes vertices from rings by giving up thin strips of ground. It never adds ground, and never closes a gap.

Library simplifiers cut corners on both sides of a line, which would eat into the clearance.
"""

from navbake.geometry.vectors import closest_t, norm, orient2d, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records

_ROUNDS = 12


@kernel
def simplify(rings: Records, noise: float, fine: float, tolerance: float, most_area: float) -> None:
    """Changes the rings in place, the smallest changes first.

    A bump up to `noise` is removed whichever way it points. An edge retreats by up to `tolerance` in all; by more
    than `fine` only if that loses under `most_area`, so that long walls stay exact.
    """
    first = 0
    while first < len(rings):
        end = first + 1
        while end < len(rings) and rings[end].sheet == rings[first].sheet:
            end += 1
        for done in range(_ROUNDS):
            limit = noise if done < 2 else fine if done < 4 else max(fine, tolerance * min(1.0, (done - 3) / 6))
            for index in range(first, end):
                vertex = rings[index]
                if vertex.next < 0 or vertex.seam or rings[vertex.previous].seam:
                    continue
                if not _cut_corner(rings, first, end, index, noise, fine, limit, most_area):
                    _drop_edge(rings, first, end, index, fine, limit, most_area)
        first = end


@helper
def _is_affordable(depth: float, error: float, area: float, fine: float, limit: float, most_area: float) -> bool:
    return (depth <= min(fine, limit) and error <= limit + fine) or (error + depth <= limit and area <= most_area)


@helper
def _turn_at(before: Record, vertex: Record, after: Record) -> float:
    return orient2d(position(before), position(vertex), position(after))


@helper
def _remove(rings: Records, vertex: Record) -> None:
    rings[vertex.previous].next, rings[vertex.next].previous = vertex.next, vertex.previous
    vertex.next = -1


@helper
def _cut_corner(
    rings: Records, first: int, end: int, index: int, noise: float, fine: float, limit: float, most_area: float
) -> bool:
    """Joins a vertex's neighbours directly, if the ground has a corner there."""
    vertex = rings[index]
    before, after = rings[vertex.previous], rings[vertex.next]
    depth = segment_distance(position(vertex), position(before), position(after))
    area, error = _turn_at(before, vertex, after) / 2, max(before.error, vertex.error)
    if depth > noise:
        if area <= 0 or not _is_affordable(depth, error, area, fine, limit, most_area):
            return False
        for other_index in range(first, end):
            other = rings[other_index]
            involved = other_index == index or other_index == vertex.previous or other_index == vertex.next
            if other.next >= 0 and not involved and _crowds_cut(other, before, vertex, after, depth - fine):
                return False
    before.error = error + (depth if depth > noise else 0.0)
    _remove(rings, vertex)
    if after.next == after.previous:
        before.next = after.next = -1
    return True


@helper
def _crowds_cut(other: Record, before: Record, vertex: Record, after: Record, gap: float) -> bool:
    """Whether a vertex lies in the corner, or would be left less than `gap` from the cut."""
    if _turn_at(before, vertex, other) < 0 or _turn_at(vertex, after, other) < 0:
        return False
    if _turn_at(after, before, other) >= 0:
        return True
    beside = 0 < closest_t(position(other), position(before), position(after)) < 1
    return beside and segment_distance(position(other), position(before), position(after)) < gap


@helper
def _drop_edge(rings: Records, first: int, end: int, index: int, fine: float, limit: float, most_area: float) -> None:
    """Moves both ends of the edge that leaves a vertex to where the edges before and after it would meet."""
    start = rings[index]
    before, finish = rings[start.previous], rings[start.next]
    after = rings[finish.next]
    if finish.seam or finish.next == start.previous:
        return
    if _turn_at(before, start, finish) >= 0 and _turn_at(start, finish, after) >= 0:
        return
    in_x, in_y, out_x, out_y = start.x - before.x, start.y - before.y, after.x - finish.x, after.y - finish.y
    share = ((finish.x - before.x) * out_y - (finish.y - before.y) * out_x) / (in_x * out_y - in_y * out_x)
    x, y = before.x + share * in_x, before.y + share * in_y
    area = orient2d(position(start), position(finish), (x, y)) / 2
    if not (share > 0 and area > 0 and (after.x - x) * out_x + (after.y - y) * out_y > 0):
        return
    depth = 2 * area / norm((finish.x - start.x, finish.y - start.y))
    depth = max(depth, segment_distance((x, y), position(start), position(finish)))
    if not _is_affordable(depth, start.error, area, fine, limit, most_area):
        return
    for other_index in range(first, end):
        other = rings[other_index]
        involved = other_index == index or other_index == start.previous or other_index == start.next
        if other.next >= 0 and not involved and _crowds_tip(other, rings[other.next], start, finish, x, y, depth):
            return
    before.error, start.error = max(before.error, start.error + depth), max(finish.error, start.error + depth)
    start.x, start.y = x, y
    _remove(rings, finish)


@helper
def _crowds_tip(other: Record, beyond: Record, start: Record, finish: Record, x: float, y: float, depth: float) -> bool:
    """Whether an edge starts in the triangle that would be lost, or passes near its tip."""
    if segment_distance((x, y), position(other), position(beyond)) < 2 * depth:
        return True
    past_sides = (
        orient2d(position(finish), (x, y), position(other)) < 0
        or orient2d((x, y), position(start), position(other)) < 0
    )
    return not past_sides and _turn_at(start, finish, other) >= 0
