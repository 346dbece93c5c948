"""Simplifies contours by greedy vertex removal, on one side only: it gives up thin strips of ground, and adds none.

Douglas-Peucker cuts corners on both sides of a line, which would eat into the agent's clearance. No gap is closed.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, closest_t, norm, orient2d, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout

_ROUNDS = 12
_BLOCK_BITS = 4
_BOX = layout(west="f8", south="f8", east="f8", north="f8")


class _ContourLayer(NamedTuple):
    contours: Records
    first: int
    end: int
    boxes: Records
    """Round the edges that leave each block of vertices. A search for vertices in the way skips most blocks."""


@kernel
def simplify(contours: Records, noise: float, fine: float, tolerance: float, max_area: float) -> None:
    """Removes vertices in place, in rounds with a growing limit, so that the smallest changes come first.

    A bump up to `noise` is removed whichever way it points. An edge moves inwards by up to `tolerance` in all; by more
    than `fine` only if that loses under `max_area`, so that long walls stay exact.
    """
    boxes = np.empty((len(contours) >> _BLOCK_BITS) + 1, _BOX)
    for block in range(len(boxes)):
        boxes[block].west = boxes[block].south = np.inf
        boxes[block].east = boxes[block].north = -np.inf
    for index in range(len(contours)):
        _enclose_edge(contours, boxes, index)
    first = 0
    while first < len(contours):
        end = first + 1
        while end < len(contours) and contours[end].layer == contours[first].layer:
            end += 1
        layer = _ContourLayer(contours, first, end, boxes)
        for step in range(_ROUNDS):
            limit = noise if step < 2 else fine if step < 4 else max(fine, tolerance * min(1.0, (step - 3) / 6))
            for index in range(first, end):
                vertex = contours[index]
                if vertex.next < 0 or vertex.seam or contours[vertex.previous].seam:
                    continue
                if not _cut_corner(layer, index, noise, fine, limit, max_area):
                    _collapse_edge(layer, index, fine, limit, max_area)
        first = end


@helper
def _enclose_edge(contours: Records, boxes: Records, index: int) -> None:
    """Grows the box of a vertex's block round the edge that leaves it, if it still has one."""
    box, start = boxes[index >> _BLOCK_BITS], contours[index]
    if start.next >= 0:
        end = contours[start.next]
        box.west, box.east = min(box.west, start.x, end.x), max(box.east, start.x, end.x)
        box.south, box.north = min(box.south, start.y, end.y), max(box.north, start.y, end.y)


@helper
def _near_in_block(layer: _ContourLayer, block: int, a: Pair, b: Pair, c: Pair, margin: float) -> tuple[int, int]:
    """The range of the layer's vertices in a block; empty if none of their edges is within `margin` of a triangle."""
    box = layer.boxes[block]
    in_x = (box.west - margin <= max(a[0], b[0], c[0])) & (box.east + margin >= min(a[0], b[0], c[0]))
    in_y = (box.south - margin <= max(a[1], b[1], c[1])) & (box.north + margin >= min(a[1], b[1], c[1]))
    return max(block << _BLOCK_BITS, layer.first), min((block + 1) << _BLOCK_BITS, layer.end) if in_x & in_y else 0


@helper
def _block_range(layer: _ContourLayer) -> tuple[int, int]:
    return layer.first >> _BLOCK_BITS, ((layer.end - 1) >> _BLOCK_BITS) + 1


@helper
def _is_within_limits(depth: float, error: float, area: float, fine: float, limit: float, max_area: float) -> bool:
    return (depth <= min(fine, limit) and error <= limit + fine) or (error + depth <= limit and area <= max_area)


@helper
def _orient(before: Record, vertex: Record, after: Record) -> float:
    return orient2d(position(before), position(vertex), position(after))


@helper
def _remove(contours: Records, vertex: Record) -> None:
    contours[vertex.previous].next, contours[vertex.next].previous = vertex.next, vertex.previous
    vertex.next = -1


@helper
def _cut_corner(layer: _ContourLayer, index: int, noise: float, fine: float, limit: float, max_area: float) -> bool:
    """Removes a convex vertex by joining its neighbours, if the limits and the other contours allow. True if so."""
    contours, vertex = layer.contours, layer.contours[index]
    before, after = contours[vertex.previous], contours[vertex.next]
    depth = segment_distance(position(vertex), position(before), position(after))
    area, error = _orient(before, vertex, after) / 2, max(before.error, vertex.error)
    if depth > noise:
        if area <= 0 or not _is_within_limits(depth, error, area, fine, limit, max_area):
            return False
        a, b, c = position(before), position(vertex), position(after)
        for block in range(*_block_range(layer)):
            for other_index in range(*_near_in_block(layer, block, a, b, c, depth)):
                other = contours[other_index]
                involved = other_index == index or other_index == vertex.previous or other_index == vertex.next
                if other.next >= 0 and not involved and _blocks_cut(other, before, vertex, after, depth - fine):
                    return False
    before.error = error + (depth if depth > noise else 0.0)
    _remove(contours, vertex)
    _enclose_edge(contours, layer.boxes, vertex.previous)
    if after.next == after.previous:
        before.next = after.next = -1
    return True


@helper
def _blocks_cut(other: Record, before: Record, vertex: Record, after: Record, gap: float) -> bool:
    """Whether a vertex lies in the corner that would be cut off, or less than `gap` from the new edge."""
    if _orient(before, vertex, other) < 0 or _orient(vertex, after, other) < 0:
        return False
    if _orient(after, before, other) >= 0:
        return True
    beside = 0 < closest_t(position(other), position(before), position(after)) < 1
    return beside and segment_distance(position(other), position(before), position(after)) < gap


@helper
def _collapse_edge(layer: _ContourLayer, index: int, fine: float, limit: float, max_area: float) -> None:
    """Replaces the edge that leaves a vertex by the point where the edges before and after it would meet."""
    contours, start = layer.contours, layer.contours[index]
    before, finish = contours[start.previous], contours[start.next]
    after = contours[finish.next]
    if finish.seam or finish.next == start.previous:
        return
    if _orient(before, start, finish) >= 0 and _orient(start, finish, after) >= 0:
        return
    in_x, in_y, out_x, out_y = start.x - before.x, start.y - before.y, after.x - finish.x, after.y - finish.y
    t = ((finish.x - before.x) * out_y - (finish.y - before.y) * out_x) / (in_x * out_y - in_y * out_x)
    x, y = before.x + t * in_x, before.y + t * in_y
    area = orient2d(position(start), position(finish), (x, y)) / 2
    if not (t > 0 and area > 0 and (after.x - x) * out_x + (after.y - y) * out_y > 0):
        return
    depth = 2 * area / norm((finish.x - start.x, finish.y - start.y))
    depth = max(depth, segment_distance((x, y), position(start), position(finish)))
    if not _is_within_limits(depth, start.error, area, fine, limit, max_area):
        return
    tip = x, y
    for block in range(*_block_range(layer)):
        for other_index in range(*_near_in_block(layer, block, position(start), position(finish), tip, 2 * depth)):
            other = contours[other_index]
            involved = other_index == index or other_index == start.previous or other_index == start.next
            if other.next >= 0 and not involved and _blocks_tip(other, contours[other.next], start, finish, tip, depth):
                return
    before.error, start.error = max(before.error, start.error + depth), max(finish.error, start.error + depth)
    start.x, start.y = x, y
    _remove(contours, finish)
    _enclose_edge(contours, layer.boxes, start.previous)
    _enclose_edge(contours, layer.boxes, index)


@helper
def _blocks_tip(other: Record, beyond: Record, start: Record, finish: Record, tip: Pair, depth: float) -> bool:
    """Whether the edge from `other` to `beyond` starts in the triangle that would be lost, or passes near its tip."""
    point = position(other)
    if segment_distance(tip, point, position(beyond)) < 2 * depth:
        return True
    outside = orient2d(position(finish), tip, point) < 0 or orient2d(tip, position(start), point) < 0
    return not outside and _orient(start, finish, other) >= 0
