"""Runs searches in the graph of one query filter, from any number of threads."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.jit.records import Records, joined
from navbake.polymesh.geodesic.graph import (
    ARCS,
    LABEL,
    NO_NODE,
    TREE_STATE,
    GroundGraph,
    GroundScratch,
    GroundTree,
    new_ground_scratch,
)
from navbake.polymesh.geodesic.nodes import build_ground_graph, ground_nodes
from navbake.polymesh.geodesic.results import write_path, write_samples
from navbake.polymesh.geodesic.search import grow_tree
from navbake.polymesh.local.included import standing
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.nodes import OUT_OF_CAPACITY
from navbake.polymesh.search.path_buffers import SUMMARY, WAYPOINT, PathBuffers, PathSummary
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.touching import on_each_island
from navbake.support.arrays import Floats, Ints
from navbake.support.threads import in_chunks, stop_if_interrupted

_STEPS = 1024
"""Of one call of the kernel. Python sees Ctrl-C between two."""
_POINTS_PER_THREAD = 32


class GroundSearcher:
    def __init__(self, graph: GroundGraph) -> None:
        self.graph = graph
        self._idle: list[GroundScratch] = []

    def places(self, points: Floats, extents: SnapExtents) -> Records:
        """Where points of the level's frame stand, as nodes."""
        return ground_nodes(*standing(self.graph.mesh.detail, np.array(points), extents, self.graph.zone_factors))

    def path(self, start: Records, goals: Records, max_cost: float) -> tuple[PathSummary, PathBuffers] | None:
        """The cheapest path that it finds within a cost. See `write_path` for the summary."""
        summaries, capacity = np.zeros(1, SUMMARY), 256
        with self._scratch() as scratch:
            tree = self._grown(scratch, goals, start, max_cost)
            while True:
                out = PathBuffers(np.empty(capacity, WAYPOINT), np.empty((4 * capacity, 2), np.int32))
                if (outcome := write_path(self.graph, scratch, tree, start, out, summaries)) != OUT_OF_CAPACITY:
                    break
                capacity *= 4
        summary = PathSummary._make(summaries.item())
        out = PathBuffers(out.waypoints[: summary.waypoints_end], out.corridor[: summary.corridor_end])
        return None if outcome else (summary, out)

    def tree(self, goals: Records, max_cost: float) -> GroundTree:
        """That of a field. It can be read only until the mesh changes."""
        with self._scratch() as scratch:
            return self._grown(scratch, goals, goals[:0], max_cost)

    def sample(self, tree: GroundTree, extents: SnapExtents, points: Floats, polygons: Ints, samples: Records) -> None:
        """Writes a FLOW_SAMPLE for each point. `polygons` has the live polygon of each or -1, or else no rows."""
        places = self.places(points, extents)
        if len(polygons):
            places["polygon"][polygons >= 0] = polygons[polygons >= 0]

        def work(rows: slice) -> None:
            with self._scratch() as scratch:
                write_samples(self.graph, scratch, tree, places[rows], samples[rows])

        in_chunks(len(places), _POINTS_PER_THREAD, work)

    def _grown(self, scratch: GroundScratch, goals: Records, start: Records, max_cost: float) -> GroundTree:
        tree, room = self._new_tree(goals, start, max_cost), _STEPS * (ARCS + 1)
        while True:
            if len(tree.open_list) < tree.state["open_count"][0] + room:
                tree = tree._replace(open_list=joined(tree.open_list, np.empty(2 * room + len(tree.open_list), ENTRY)))
            if grow_tree(self.graph, scratch, tree, start, _STEPS):
                return tree._replace(open_list=tree.open_list[:0].copy())
            stop_if_interrupted()

    def _new_tree(self, goals: Records, start: Records, max_cost: float) -> GroundTree:
        graph, state = self.graph, np.zeros(1, TREE_STATE)
        zones = graph.mesh.detail.polygons["zone"]
        points = np.column_stack([goals[axis] for axis in "xyz"])
        usable, polygons = on_each_island(graph.mesh.detail, points, goals["polygon"].copy())
        is_included = graph.zone_factors[zones[polygons]] < math.inf
        usable, polygons = usable[is_included], polygons[is_included]
        labels, open_list = np.zeros(len(graph.nodes) + len(usable), LABEL), np.zeros(len(usable), ENTRY)
        labels["g"][: len(graph.nodes)], open_list["item"] = math.inf, np.arange(len(graph.nodes), len(labels))
        labels["goal"][len(graph.nodes) :], labels["parent"][len(graph.nodes) :] = usable, NO_NODE
        state["limit"], state["open_count"] = max_cost, len(usable)
        if len(start):
            state["x"], state["y"], state["z"], state["pull"] = start["x"], start["y"], start["z"], graph.min_factor
        return GroundTree(ground_nodes(points[usable], polygons), labels, open_list, state)

    @contextlib.contextmanager
    def _scratch(self) -> Iterator[GroundScratch]:
        try:
            scratch = self._idle.pop()
        except IndexError:
            scratch = new_ground_scratch(self.graph)
        yield scratch
        self._idle.append(scratch)


def ground_searcher(context: SearchContext, costs: CostTable) -> GroundSearcher:
    """It is built when it is first needed, and kept with the costs."""
    with costs.lock:
        if costs.ground_searcher is None:
            costs.ground_searcher = GroundSearcher(build_ground_graph(context, costs, context.resolution))
        searcher: GroundSearcher = costs.ground_searcher
    return searcher
