"""Lists the edges of the ground, as Detour's getPolyWallSegments does. A portal into excluded ground is one too."""

import numpy as np

from navbake.geometry.vectors import Pair, Triple, lerp, position3, segment_distance, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.local.edges import edge_ends, may_cross, neighbour
from navbake.polymesh.local.raycast import stand
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.local.visited import INITIAL_CAPACITY, QUEUE, is_full, visit
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.batches import OBSTACLE_EDGE, UNKNOWN_EDGE
from navbake.support.arrays import Floats, Ints


@kernel
def list_polygons_near(
    mesh: QueryMesh, stack: Ints, point: Triple, within: float, extents: SnapExtents, costs: Floats
) -> Ints:
    """The polygons that a point of the level's frame is joined to by portals within a distance of it in plan."""
    triangle, centre = stand(mesh.detail, stack, point, extents, costs)
    capacity = INITIAL_CAPACITY
    while True:
        visited = np.full((2, capacity), -1, np.int32)
        done, count = 0, visit(visited, 0, mesh.detail.owner[triangle]) if triangle >= 0 else 0
        while done < count:
            first = edge = mesh.detail.polygons[visited[QUEUE, done]].edge
            done += 1
            while True:
                if may_cross(mesh, edge, costs) and _distance_to(mesh, edge, xy(centre)) <= within:
                    count = visit(visited, count, neighbour(mesh, edge))
                edge = mesh.edges[edge].next
                if edge == first:
                    break
        if not is_full(visited, count):
            return visited[QUEUE, :count]
        capacity *= 8


@kernel
def list_edges(
    mesh: QueryMesh, base: QueryMesh, polygons: Ints, centre: Pair, within: float, costs: Floats, out: Records
) -> int:
    """Writes a BOUNDARY_EDGE for each edge of these polygons within a distance of a point. For `records.collect`."""
    listed = 0
    for polygon in polygons:
        first = edge = mesh.detail.polygons[polygon].edge
        while True:
            if not may_cross(mesh, edge, costs) and _distance_to(mesh, edge, centre) <= within:
                found, listed = out[min(listed, len(out) - 1)], listed + 1
                found.a[0], found.a[1], found.a[2] = position3(mesh.edges[edge])
                found.b[0], found.b[1], found.b[2] = position3(mesh.edges[mesh.edges[edge].next])
                found.kind = _kind_of(mesh, base, edge)
            edge = mesh.edges[edge].next
            if edge == first:
                break
    return listed


@helper
def _kind_of(mesh: QueryMesh, base: QueryMesh, live: int) -> int:
    """An edge is an obstacle's unless it lies on a wall of its base polygon."""
    tail, head = edge_ends(mesh, live)
    middle = lerp(tail, head, 0.5)
    first = edge = base.detail.polygons[mesh.detail.polygons[mesh.edges[live].polygon].base].edge
    while mesh.edges[live].twin < 0:
        if base.edges[edge].twin < 0 and _distance_to(base, edge, middle) <= walk_slack(mesh):
            return UNKNOWN_EDGE
        edge = base.edges[edge].next
        if edge == first:
            break
    return OBSTACLE_EDGE


@helper
def _distance_to(mesh: QueryMesh, edge: int, point: Pair) -> float:
    tail, head = edge_ends(mesh, edge)
    return segment_distance(point, tail, head)
