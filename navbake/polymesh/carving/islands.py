"""Keeps the islands right after a change, at a cost that depends on what it cut off and not on the world.

Floods spread from all the polygons round the change at once, and merge when they meet. When only one is still
spreading, the others have been cut off and get new labels. That one is all the rest, and needs no more looking at.
"""

from navbake.geometry.union_find import find_root, make_sets
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import BASE_ISLAND, PARENT
from navbake.support.arrays import Ints, Longs

NO_LABEL = -1
_FLOOD, _FRONT, _LABEL = range(3)


@kernel
def relabel(
    corners: HalfEdges,
    polygons: Records,
    labels: Ints,
    used: int,
    base_island: int,
    seeds: int,
    queue: Ints,
    seen: Longs,
    first_mark: int,
    work: Ints,
) -> int:
    """Returns how many labels are now in use.

    The first `seeds` of the queue are distinct polygons of one base island. `seen` holds `first_mark` plus the flood
    that reached each polygon; older marks are all lower. `work` is (3, seeds).
    """
    flood, front, label = work[_FLOOD], work[_FRONT], work[_LABEL]
    make_sets(flood)
    for seed in range(seeds):
        seen[queue[seed]], front[seed], label[seed] = first_mark + seed, 1, NO_LABEL
    reached = _spread(corners, polygons, seeds, queue, seen, first_mark, flood, front)
    for place in range(reached):
        mine, old = find_root(flood, seen[queue[place]] - first_mark), polygons[queue[place]].label
        if front[mine] > 0 and old != NO_LABEL:
            label[mine] = _unite(labels, old if label[mine] == NO_LABEL else label[mine], old)
    for place in range(reached):
        mine = find_root(flood, seen[queue[place]] - first_mark)
        if label[mine] == NO_LABEL:
            label[mine], labels[used, PARENT], labels[used, BASE_ISLAND] = used, used, base_island
            used += 1
        polygons[queue[place]].label = label[mine]
    return used


@helper
def _spread(
    corners: HalfEdges,
    polygons: Records,
    queued: int,
    queue: Ints,
    seen: Longs,
    first_mark: int,
    flood: Ints,
    front: Ints,
) -> int:
    """`front` counts each flood's polygons that are still queued. Returns how many polygons were reached."""
    done, spreading = 0, queued
    while spreading > 1:
        mine = find_root(flood, seen[queue[done]] - first_mark)
        first = corner = polygons[queue[done]].corner
        while True:
            other = corners[corners[corner].twin].polygon if corners[corner].twin >= 0 else queue[done]
            if seen[other] < first_mark:
                seen[other], queue[queued] = first_mark + mine, other
                queued, front[mine] = queued + 1, front[mine] + 1
            theirs = find_root(flood, seen[other] - first_mark)
            if theirs != mine:
                flood[theirs], front[mine], spreading = mine, front[mine] + front[theirs], spreading - 1
            corner = corners[corner].next
            if corner == first:
                break
        done, front[mine] = done + 1, front[mine] - 1
        spreading -= front[mine] == 0
    return queued


@helper
def _unite(labels: Ints, one: int, other: int) -> int:
    while labels[one, PARENT] != one:
        one = labels[one, PARENT]
    while labels[other, PARENT] != other:
        other = labels[other, PARENT]
    labels[max(one, other), PARENT] = min(one, other)
    return min(one, other)
