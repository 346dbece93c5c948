"""The searches on a graph: A* over its arcs, its islands, and the nearest of its points that are allowed."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from navbake.geometry.adjacency import components
from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import dot3, minus3, row
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs, starts

_VISIT = layout(cost="f8", parent="i4", is_seen="?", is_closed="?", is_goal="?")
_MOST_HEURISTIC_GOALS = 16
"""With more goals, the heuristic would take longer than it saves."""
_NEIGHBOURS = 8


class Arcs(NamedTuple):
    """The directed edges, in compressed rows by their tail. Old pickles name this class."""

    start: Ints
    """(points + 1,)."""
    head: Ints
    cost: Floats
    least_weight: float
    """It scales the heuristic, which keeps that admissible when edges weigh less than 1."""


def build_arcs(points: Floats, edges: Ints, weights: Floats, bidirectional: Flags) -> Arcs:
    costs = weights * np.linalg.norm(points[edges[:, 1]] - points[edges[:, 0]], axis=1)
    tails, heads = np.concatenate([edges, edges[bidirectional, ::-1]]).T
    order, counts = np.argsort(tails, kind="stable"), np.bincount(tails, minlength=len(points))
    return Arcs(
        starts(counts), heads[order], np.append(costs, costs[bidirectional])[order], float(weights.min(initial=1e300))
    )


def explore(points: Floats, enabled: Flags, arcs: Arcs, start: int, goals: Ints) -> tuple[int, Records]:
    """The cheapest goal, and a visit for each point. With no goal reached it is -1, and all reachable points close."""
    visits, open_list = np.zeros(len(points), _VISIT), np.empty(len(arcs.head) + 1, ENTRY)
    visits["is_goal"][goals] = True
    targets = points[goals if len(goals) <= _MOST_HEURISTIC_GOALS else goals[:0]]
    return _a_star(points, enabled, arcs, start, targets, visits, open_list), visits


def trace(visits: Records, end: int) -> Ints:
    """The points from the start to a closed one."""
    route, parents = [end], visits["parent"]
    while (parent := parents.item(route[-1])) >= 0:
        route.append(parent)
    return np.array(route[::-1], np.int32)


def islands(edges: Ints, enabled: Flags) -> Ints:
    """By point. An island is joined by edges in either direction, and island 0 has the most points."""
    labels = np.unique(components(len(enabled), *edges[enabled[edges].all(axis=1)].T), return_inverse=True)[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels, enabled), kind="stable"))[labels])


@kernel
def _a_star(
    points: Floats, enabled: Flags, arcs: Arcs, start: int, targets: Floats, visits: Records, open_list: Heap
) -> int:
    """A* from the start. Returns the first goal that it pops, or -1. The heuristic aims at `targets`."""
    visits[start].parent, visits[start].is_seen, open_count = -1, True, 1
    push(open_list, 0, 0.0, start)
    while open_count > 0:
        tail, open_count = pop(open_list, open_count), open_count - 1
        here = visits[tail]
        if here.is_goal:
            return tail
        if here.is_closed:
            continue
        here.is_closed = True
        for arc in range(arcs.start[tail], arcs.start[tail + 1]):
            head, cost = arcs.head[arc], here.cost + arcs.cost[arc]
            there = visits[head]
            if enabled[head] and not there.is_closed and (not there.is_seen or cost < there.cost):
                there.cost, there.parent, there.is_seen = cost, tail, True
                push(
                    open_list, open_count, cost + arcs.least_weight * _distance_to_nearest(points, head, targets), head
                )
                open_count += 1
    return -1


@helper
def _distance_to_nearest(points: Floats, point: int, targets: Floats) -> float:
    """The straight distance from a point of the graph to the nearest target; 0 with no targets."""
    least = math.inf if len(targets) else 0.0
    for target in range(len(targets)):
        offset = minus3(row(targets, target), row(points, point))
        least = min(least, dot3(offset, offset))
    return math.sqrt(least)


def nearest_allowed(tree: KDTree, allowed: Flags, points: Floats) -> tuple[Floats, Ints]:
    """For each of (n, 3) points, the distance and the index; infinity and -1 if none is allowed."""
    distances, indices = tree.query(points, range(1, 1 + min(_NEIGHBOURS, tree.n)))
    rows, first = np.arange(len(points)), allowed[indices].argmax(axis=1)
    distances, indices = distances[rows, first], indices[rows, first].astype(np.int32)
    if (missed := ~allowed[indices]).any():
        distances[missed], indices[missed] = nearest_among(tree.data, np.flatnonzero(allowed), points[missed])
    return distances, indices


def nearest_among(waypoints: Floats, among: Longs, points: Floats) -> tuple[Floats, Ints]:
    if not len(among):
        return np.full(len(points), np.inf), np.full(len(points), -1, np.int32)
    distances, indices = KDTree(waypoints[among], balanced_tree=False).query(points)
    return distances, among[indices].astype(np.int32)
