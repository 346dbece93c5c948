"""The polygons that a walk has come to, in the order it came. Its size follows the walk's, not the world's."""

import math

from navbake.geometry.bvh import next_overlap
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, Triple, norm, xy
from navbake.jit import helper
from navbake.polymesh.query_mesh import DetailMesh
from navbake.support.arrays import Floats, Ints

Flood = Ints
"""(2, a power of two), all -1 at first. Row QUEUE lists the polygons; the other is a hash table of them."""
QUEUE, _TABLE = range(2)
FIRST_ROOM = 128


@helper
def is_full(flood: Flood, count: int) -> bool:
    """If so, polygons may have been left out, and the walk must be made again with more room."""
    return bool(2 * count >= flood.shape[1])


@helper
def has(flood: Flood, polygon: int) -> bool:
    return bool(flood[_TABLE, _slot(flood, polygon)] == polygon)


@helper
def add(flood: Flood, count: int, polygon: int) -> int:
    """Returns the new count."""
    slot = _slot(flood, polygon)
    if is_full(flood, count) or flood[_TABLE, slot] == polygon:
        return count
    flood[_TABLE, slot], flood[QUEUE, count] = polygon, polygon
    return count + 1


@helper
def add_all_at(detail: DetailMesh, flood: Flood, count: int, point: Triple, slack: float, prices: Floats) -> int:
    """Adds each polygon that has ground at a point, unless its zone is banned."""
    x, y, z = point
    index = next_overlap(detail.tree, 0, (x - slack, y - slack, z - slack, x + slack, y + slack, z + slack))
    while index < len(detail.tree):
        item = detail.tree[index].item
        for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
            offset = closest_in_xy(relative_triangle(detail.triangles, piece, point))
            if norm(xy(offset)) <= slack and abs(offset[2]) <= slack and is_open(detail, detail.owner[piece], prices):
                count = add(flood, count, detail.owner[piece])
        index = next_overlap(detail.tree, index + 1, (x - slack, y - slack, z - slack, x + slack, y + slack, z + slack))
    return count


@helper
def is_open(detail: DetailMesh, polygon: int, prices: Floats) -> bool:
    """With no prices, all is open."""
    return bool(len(prices) == 0 or prices[detail.polygons[polygon].zone] < math.inf)


@helper
def ground_in(detail: DetailMesh, flood: Flood, place: Pair, height: float, slack: float) -> tuple[int, Triple]:
    """The triangle of the flood that is at a place in plan, and the point on it. At a step, the nearer in height."""
    triangle, point = _ground_within(detail, flood, place, height, slack)
    while triangle < 0 and 0 < slack < math.inf:  # Triangles tile their polygon only nearly.
        slack *= 1024
        triangle, point = _ground_within(detail, flood, place, height, slack)
    return triangle, point


@helper
def _ground_within(detail: DetailMesh, flood: Flood, place: Pair, height: float, slack: float) -> tuple[int, Triple]:
    box = place[0] - slack, place[1] - slack, -math.inf, place[0] + slack, place[1] + slack, math.inf
    triangle, offset, gap, tie = -1, (0.0, 0.0, 0.0), math.inf, detail.tolerance
    index = next_overlap(detail.tree, 0, box)
    while index < len(detail.tree):
        item = detail.tree[index].item
        for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
            if has(flood, detail.owner[piece]):
                tried = closest_in_xy(relative_triangle(detail.triangles, piece, (place[0], place[1], height)))
                away = norm(xy(tried))
                if away < gap - tie or (away <= gap + tie and abs(tried[2]) < abs(offset[2])):
                    triangle, offset, gap = piece, tried, away
        index = next_overlap(detail.tree, index + 1, box)
    if gap <= tie:
        return triangle, (place[0], place[1], height + offset[2])
    return triangle, (place[0] + offset[0], place[1] + offset[1], height + offset[2])


@helper
def _slot(flood: Flood, polygon: int) -> int:
    mask: int = flood.shape[1] - 1
    slot = (polygon * 2654435761 >> 12) & mask
    while flood[_TABLE, slot] >= 0 and flood[_TABLE, slot] != polygon:
        slot = (slot + 1) & mask
    return slot
