"""Updates the island labels after a change, at a cost that depends on what it cut off and not on the whole mesh.

Breadth-first floods spread from all the polygons round the change at once, and merge by union-find when they meet. A
flood that runs out is a new island. The last one still spreading is the rest of the old island, so it can stop.
Islands that the change does not join are flooded apart, or two large ones would keep each other spreading.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.bvh import group_bit
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import GROUPS, PARENT
from navbake.support.arrays import Ints, Longs

NO_LABEL = -1


class IslandFloods(NamedTuple):
    """Scratch for `relabel`. Flood n starts from the polygon `queue[n]`."""

    queue: Ints
    seen: Longs
    """Per polygon, `first_mark` plus the flood that reached it. Marks from earlier calls are all lower."""
    first_mark: int
    parent: Ints
    """Per flood, as the next two are: its parent for union-find, how many polygons it has queued, and its label."""
    pending: Ints
    label: Ints


def seeds_by_island(edges: HalfEdges, polygons: Records, labels: Ints, seeds: Longs) -> list[Longs]:
    """Splits sorted, distinct polygons into sets. Those that are neighbours, or were on one island, share a set."""
    islands, parent = np.empty(len(seeds), np.int64), np.empty(len(seeds), np.int32)
    _find_islands(polygons, labels, seeds, islands)
    if not _group_seeds(edges, polygons, seeds, islands, np.argsort(islands), parent):
        return [seeds]
    order = np.argsort(parent, kind="stable")
    return np.split(seeds[order], np.flatnonzero(np.diff(parent[order])) + 1)


@kernel
def _find_islands(polygons: Records, labels: Ints, seeds: Longs, islands: Longs) -> None:
    for slot in range(len(seeds)):
        label = polygons[seeds[slot]].label
        islands[slot] = NO_LABEL if label == NO_LABEL else _root(labels, label)


@kernel
def _group_seeds(edges: HalfEdges, polygons: Records, seeds: Longs, islands: Longs, order: Longs, parent: Ints) -> bool:
    """Writes the first seed of each seed's set, by union-find. False if there is only one set."""
    make_sets(parent)
    for slot in range(len(seeds)):
        if slot and islands[order[slot]] == islands[order[slot - 1]] != NO_LABEL:
            union(parent, order[slot], order[slot - 1])
        first = edge = polygons[seeds[slot]].edge
        while True:
            other = edges[edges[edge].twin].polygon if edges[edge].twin >= 0 else seeds[slot]
            found = lower_bound(seeds, other)
            if found < len(seeds) and seeds[found] == other:
                union(parent, slot, found)
            edge = edges[edge].next
            if edge == first:
                break
    last = 0
    for slot in range(len(seeds)):
        parent[slot] = find_root(parent, slot)
        last = max(last, parent[slot])
    return last > 0


@kernel
def relabel(edges: HalfEdges, polygons: Records, labels: Ints, used: int, floods: IslandFloods) -> int:
    """Floods from one set of seeds, and labels all that it reaches. Returns the number of labels in use."""
    queue, seen, first_mark, parent, pending, label = floods
    make_sets(parent)
    for seed in range(len(parent)):
        seen[queue[seed]], pending[seed], label[seed] = first_mark + seed, 1, NO_LABEL
    reached = _spread(edges, polygons, floods)
    for slot in range(reached):
        flood, old = find_root(parent, seen[queue[slot]] - first_mark), polygons[queue[slot]].label
        if pending[flood] > 0 and old != NO_LABEL:
            label[flood] = _unite(labels, old if label[flood] == NO_LABEL else label[flood], old)
    for slot in range(reached):
        flood = find_root(parent, seen[queue[slot]] - first_mark)
        if label[flood] == NO_LABEL:
            label[flood], labels[used, PARENT], labels[used, GROUPS] = used, used, 0
            used += 1
        polygons[queue[slot]].label = label[flood]
        labels[label[flood], GROUPS] |= group_bit(polygons[queue[slot]].group)
    return used


@helper
def _spread(edges: HalfEdges, polygons: Records, floods: IslandFloods) -> int:
    """Runs the floods until at most one is still spreading. Returns how many polygons they reached."""
    queue, seen, first_mark, parent, pending, _ = floods
    done, queued, spreading = 0, len(parent), len(parent)
    while spreading > 1:
        mine = find_root(parent, seen[queue[done]] - first_mark)
        first = edge = polygons[queue[done]].edge
        while True:
            other = edges[edges[edge].twin].polygon if edges[edge].twin >= 0 else queue[done]
            if seen[other] < first_mark:
                seen[other], queue[queued] = first_mark + mine, other
                queued, pending[mine] = queued + 1, pending[mine] + 1
            theirs = find_root(parent, seen[other] - first_mark)
            if theirs != mine:
                parent[theirs], pending[mine], spreading = mine, pending[mine] + pending[theirs], spreading - 1
            edge = edges[edge].next
            if edge == first:
                break
        done, pending[mine] = done + 1, pending[mine] - 1
        spreading -= pending[mine] == 0
    return queued


@helper
def _root(labels: Ints, label: int) -> int:
    while labels[label, PARENT] != label:
        label = labels[label, PARENT]
    return label


@helper
def _unite(labels: Ints, one: int, other: int) -> int:
    """Makes two labels one island, and returns its root label."""
    one, other = _root(labels, one), _root(labels, other)
    root, child = min(one, other), max(one, other)
    labels[child, PARENT] = root
    labels[root, GROUPS] |= labels[child, GROUPS]
    return root
