"""A point where two islands touch stands on both. Points are in the Z-up frame."""

import numpy as np

from navbake.geometry.bvh import next_overlap
from navbake.geometry.triangles import closest_on_triangle, relative_triangle
from navbake.geometry.vectors import Triple, dot3, row
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.query_mesh import DetailMesh, island_of
from navbake.support.arrays import Floats, Ints

_STANDING = layout(point="i4", polygon="i4")


def on_each_island(detail: DetailMesh, points: Floats, polygons: Ints) -> tuple[Ints, Ints]:
    """The row and the polygon of each point that has one, and of each polygon of another island that it touches."""
    found = collect(_list_standing, _STANDING, len(points) + 1, detail, np.ascontiguousarray(points), polygons)
    return np.ascontiguousarray(found["point"]), np.ascontiguousarray(found["polygon"])


@kernel
def _list_standing(detail: DetailMesh, points: Floats, polygons: Ints, out: Records) -> int:
    count = 0
    for index in range(len(points)):
        if polygons[index] >= 0:
            standing, count = out[min(count, len(out) - 1)], count + 1
            standing.point, standing.polygon = index, polygons[index]
            triangle = next_touching(detail, row(points, index), -1)
            while triangle >= 0:
                if island_of(detail, detail.owner[triangle]) != island_of(detail, polygons[index]):
                    standing, count = out[min(count, len(out) - 1)], count + 1
                    standing.point, standing.polygon = index, detail.owner[triangle]
                triangle = next_touching(detail, row(points, index), triangle)
    return count


@helper
def next_touching(detail: DetailMesh, point: Triple, after: int) -> int:
    """The first live triangle after this one that a point is on, up to rounding; or -1."""
    tree, slack, (x, y, z), found = detail.tree, detail.tolerance, point, -1
    box = x - slack, y - slack, z - slack, x + slack, y + slack, z + slack
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for triangle in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            if triangle > after and (found < 0 or triangle < found):
                offset = closest_on_triangle(relative_triangle(detail.triangles, triangle, point))
                found = triangle if dot3(offset, offset) <= slack * slack else found
        index = next_overlap(tree, index + 1, box)
    return found
