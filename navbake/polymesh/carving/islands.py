"""Updates the island labels after a change, at a cost that depends on what it cut off and not on the whole mesh.

Breadth-first floods spread from all the polygons round the change at once, and merge by union-find when they meet. A
flood that runs out is a new island. The last one still spreading is the rest of the old island, so it can stop.
"""

from typing import NamedTuple

from navbake.geometry.union_find import find_root, make_sets
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import BASE_ISLAND, PARENT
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


@kernel
def relabel(
    edges: HalfEdges, polygons: Records, labels: Ints, used: int, base_island: int, floods: IslandFloods
) -> int:
    """Floods from distinct polygons of one base island, and labels all that it reaches. Returns the labels in use."""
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
            label[flood], labels[used, PARENT], labels[used, BASE_ISLAND] = used, used, base_island
            used += 1
        polygons[queue[slot]].label = label[flood]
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
def _unite(labels: Ints, one: int, other: int) -> int:
    """Makes two labels one island, and returns its root label."""
    while labels[one, PARENT] != one:
        one = labels[one, PARENT]
    while labels[other, PARENT] != other:
        other = labels[other, PARENT]
    labels[max(one, other), PARENT] = min(one, other)
    return min(one, other)
