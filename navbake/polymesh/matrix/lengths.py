"""The entry point: lays out the graph's given points, and shares the starts out among threads."""

import math
from typing import NamedTuple

import numpy as np

from navbake.jit.records import Records, collect, joined
from navbake.polymesh.matrix.dijkstra import fill_rows
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.visibility.graph import (
    LINK_ENTRY,
    MEMBER,
    NONE,
    ORIGIN,
    TARGET,
    VisibilityGraph,
    list_members,
    new_visibility_graph,
)
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.threads import in_chunks

_FIRST_CAPACITY = 1 << 14
_ROWS_PER_THREAD = 128


class PlacedPoints(NamedTuple):
    """Points in the Z-up frame, each on a live polygon."""

    points: Floats
    polygons: Ints

    def only(self, rows: Flags) -> "PlacedPoints":
        return PlacedPoints(self.points[rows], self.polygons[rows])


class Hops(NamedTuple):
    """Links, each in one direction. A cost is in units of length."""

    entries: PlacedPoints
    exits: PlacedPoints
    costs: Floats


def shortest_lengths(
    mesh: QueryMesh, zone_excluded: Flags, hops: Hops, starts: PlacedPoints, goals: PlacedPoints
) -> Floats:
    """(starts, goals) lengths in plan; infinite where there is no path. No point may be on excluded ground.

    It is NaN where there is none from or to a vertex, since another island may touch that vertex.
    """
    if len(starts.points) > len(goals.points):
        return shortest_lengths(mesh, zone_excluded, Hops(hops.exits, hops.entries, hops.costs), goals, starts).T
    lengths, first = np.empty((len(starts.points), len(goals.points))), len(goals.points)
    idle = [_new_graph(mesh, zone_excluded, hops, starts, goals)]
    is_at_vertex = idle[0].nodes["is_at_vertex"][: sum(lengths.shape)].copy()

    def work(rows: slice) -> None:
        try:
            graph = idle.pop()
        except IndexError:
            graph = _new_graph(mesh, zone_excluded, hops, starts, goals)
        done, end = rows.start, min(rows.stop, len(lengths))
        while (done := done + fill_rows(graph, first + done, lengths[done:end])) < end:
            graph = _enlarged(graph)
        idle.append(graph)

    in_chunks(len(lengths), _ROWS_PER_THREAD, work)
    lengths[(lengths == math.inf) & (is_at_vertex[first:, None] | is_at_vertex[:first])] = math.nan
    return lengths


def _new_graph(
    mesh: QueryMesh, zone_excluded: Flags, hops: Hops, starts: PlacedPoints, goals: PlacedPoints
) -> VisibilityGraph:
    """Its first nodes are the goals, the starts, the links' entries and their exits."""
    parts, polygons = (goals, starts, hops.entries, hops.exits), mesh.detail.polygons
    points, placed_in = np.vstack([part.points for part in parts]), np.hstack([part.polygons for part in parts])
    count, links = len(points), np.arange(len(hops.costs))
    graph = new_visibility_graph(mesh, zone_excluded, count, _FIRST_CAPACITY + len(links))
    given = graph.nodes[:count]
    given["x"], given["y"], given["edge"] = points[:, 0], points[:, 1], polygons["edge"][placed_in]
    given["kind"] = np.repeat([TARGET, ORIGIN, LINK_ENTRY, ORIGIN], [len(part.points) for part in parts])
    given["first_arc"] = given["end_arc"] = given["search"] = given["seen_from"] = NONE
    given["is_at_vertex"] = False

    arcs, entries = graph.arcs, given[count - 2 * len(links) : count - len(links)]
    entries["first_arc"], entries["end_arc"] = links, links + 1
    arcs["length"][links], arcs["head"][links] = hops.costs, count - len(links) + links
    graph.state["arcs"] = len(links)
    return graph._replace(members=collect(list_members, MEMBER, 2 * count, graph))


def _enlarged(graph: VisibilityGraph) -> VisibilityGraph:
    def doubled(records: Records) -> Records:
        return np.empty(2 * len(records), records.dtype)

    graph.state["is_full"] = False
    arcs = joined(graph.arcs, np.empty_like(graph.arcs))
    return graph._replace(arcs=arcs, cones=doubled(graph.cones), open_list=doubled(graph.open_list))
