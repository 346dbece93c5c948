"""A* over the arcs of a graph, and its islands."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph

from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import dot3, minus3, row
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Flags, Floats, Ints

_VISIT = layout(cost="f8", parent="i4", is_seen="?", is_settled="?", is_goal="?")
_MOST_AIMED_AT = 16
"""With more goals, the estimate would take longer than it saves."""


class Arcs(NamedTuple):
    """Each way that an edge may be taken, in the order of their tails."""

    start: Ints
    """(points + 1,)."""
    head: Ints
    cost: Floats
    least_weight: float
    """It scales the estimate, which so stays under the true cost of edges that weigh less than 1."""


def build_arcs(points: Floats, edges: Ints, weights: Floats, bidirectional: Flags) -> Arcs:
    costs = weights * np.linalg.norm(points[edges[:, 1]] - points[edges[:, 0]], axis=1)
    tails, heads = np.concatenate([edges, edges[bidirectional, ::-1]]).T
    order, counts = np.argsort(tails, kind="stable"), np.bincount(tails, minlength=len(points))
    start = np.append(0, np.cumsum(counts)).astype(np.int32)
    return Arcs(start, heads[order], np.append(costs, costs[bidirectional])[order], float(weights.min(initial=1e300)))


def explore(points: Floats, enabled: Flags, arcs: Arcs, start: int, goals: Ints) -> tuple[int, Records]:
    """The cheapest goal, and a visit for each point. If that is -1, every point in reach `is_settled`."""
    visits, heap = np.zeros(len(points), _VISIT), np.empty(len(arcs.head) + 1, ENTRY)
    visits["is_goal"][goals] = True
    aims = points[goals if len(goals) <= _MOST_AIMED_AT else goals[:0]]
    return _search(points, enabled, arcs, start, aims, visits, heap), visits


def trace(visits: Records, end: int) -> Ints:
    """The points from the start to a settled one."""
    route, parents = [end], visits["parent"]
    while (parent := parents.item(route[-1])) >= 0:
        route.append(parent)
    return np.array(route[::-1], np.int32)


def islands(edges: Ints, enabled: Flags) -> Ints:
    """By point. An island is joined by edges in either direction, and island 0 has the most points."""
    tails, heads = edges[enabled[edges].all(axis=1)].T
    joins = coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(len(enabled),) * 2)
    labels = csgraph.connected_components(joins, directed=False)[1]
    ranks: Ints = np.argsort(np.argsort(-np.bincount(labels, enabled), kind="stable"))[labels]
    return ranks


@kernel
def _search(points: Floats, enabled: Flags, arcs: Arcs, start: int, aims: Floats, visits: Records, heap: Heap) -> int:
    visits[start].parent, visits[start].is_seen, waiting = -1, True, 1
    push(heap, 0, 0.0, start)
    while waiting > 0:
        tail, waiting = pop(heap, waiting), waiting - 1
        here = visits[tail]
        if here.is_goal:
            return tail
        if here.is_settled:
            continue
        here.is_settled = True
        for arc in range(arcs.start[tail], arcs.start[tail + 1]):
            head, cost = arcs.head[arc], here.cost + arcs.cost[arc]
            there = visits[head]
            if enabled[head] and not there.is_settled and (not there.is_seen or cost < there.cost):
                there.cost, there.parent, there.is_seen = cost, tail, True
                push(heap, waiting, cost + arcs.least_weight * _nearest_aim(points, head, aims), head)
                waiting += 1
    return -1


@helper
def _nearest_aim(points: Floats, point: int, aims: Floats) -> float:
    least = math.inf if len(aims) else 0.0
    for aim in range(len(aims)):
        offset = minus3(row(aims, aim), row(points, point))
        least = min(least, dot3(offset, offset))
    return math.sqrt(least)
