"""Moves a body towards a point, and along the walls that it meets. Points are in the level's frame."""

import math

import numpy as np

from navbake.geometry.discs import t_leaving_disc
from navbake.geometry.vectors import (
    Triple,
    closest_t,
    distance,
    lerp,
    point_from_z_up,
    point_to_z_up,
    row,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.polymesh.local.edges import edge_ends
from navbake.polymesh.local.heights import project_from
from navbake.polymesh.local.raycast import stand
from navbake.polymesh.local.segment_walk import walk_segment, walk_slack
from navbake.polymesh.local.visited import INITIAL_CAPACITY, Visited, clear, is_full, visit
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats, Ints


@kernel
def slide(mesh: QueryMesh, stack: Ints, start: Triple, end: Triple, extents: SnapExtents, costs: Floats) -> Triple:
    """Moves from start towards end, and along each wall that it hits, for as long as that leads nearer.

    It ends no farther from the start than the end is. Returns that point; NaN if the start is off the surface.
    """
    visited = np.empty((2, INITIAL_CAPACITY), np.int32)
    while True:
        is_done, point = _slide(mesh, stack, visited, start, end, extents, costs)
        if is_done:
            return point
        visited = np.empty((2, 8 * visited.shape[1]), np.int32)


@kernel
def slide_all(
    mesh: QueryMesh, stack: Ints, starts: Floats, ends: Floats, extents: SnapExtents, costs: Floats, out: Floats
) -> None:
    """`slide` for each row."""
    done, capacity = 0, INITIAL_CAPACITY
    while done < len(out):
        visited = np.empty((2, capacity), np.int32)
        done += _slide_rows(mesh, stack, visited, starts[done:], ends[done:], extents, costs, out[done:])
        capacity *= 4


@helper
def _slide_rows(
    mesh: QueryMesh,
    stack: Ints,
    visited: Visited,
    starts: Floats,
    ends: Floats,
    extents: SnapExtents,
    costs: Floats,
    out: Floats,
) -> int:
    """Returns how many rows `visited` was large enough for."""
    for index in range(len(out)):
        is_done, point = _slide(mesh, stack, visited, row(starts, index), row(ends, index), extents, costs)
        if not is_done:
            return index
        set_row(out, index, point)
    return len(out)


@helper
def _slide(
    mesh: QueryMesh, stack: Ints, visited: Visited, start: Triple, end: Triple, extents: SnapExtents, costs: Floats
) -> tuple[bool, Triple]:
    """Also returns whether `visited` was large enough."""
    detail, slack = mesh.detail, walk_slack(mesh)
    triangle, here = stand(detail, stack, start, extents, costs)
    if triangle < 0:
        return True, (math.nan, math.nan, math.nan)
    a, b = xy(here), xy(point_to_z_up(end, detail.y_up))
    while True:
        clear(visited)
        count, t, hit_edge = walk_segment(mesh, visited, visit(visited, 0, detail.owner[triangle]), xy(here), b, costs)
        if is_full(visited, count):
            return False, here
        stop, at_corner = lerp(xy(here), b, t) if t < 1 else b, False
        if hit_edge >= 0:
            tail, head = edge_ends(mesh, hit_edge)
            wall_t = closest_t(b, tail, head)
            foot = lerp(tail, head, wall_t)
            kept = t_leaving_disc(stop, foot, a, distance(a, b))
            stop, at_corner = foot if kept == 1 else lerp(stop, foot, kept), kept == 1 and wall_t * (1 - wall_t) == 0
        progress = distance(xy(here), b) - distance(stop, b)
        found, point = project_from(mesh, visited, (triangle, count, hit_edge), (stop[0], stop[1], here[2]), 2 * slack)
        if found >= 0 and (progress > 0 or t == 1):
            triangle, here = found, point
        if found < 0 or not at_corner or progress <= detail.tolerance:
            return True, point_from_z_up(here, detail.y_up)
