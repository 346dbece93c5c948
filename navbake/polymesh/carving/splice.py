"""Makes twins of the half-edges on both sides of a baked edge, in place, after either polygon was carved.

Each side of the edge has a list of intervals, one for each piece that lies on it. An interval gets an extra vertex
wherever the other side has one, so there are no T-junctions. Extras are removed whenever the edge is spliced again.
"""

from typing import NamedTuple

from navbake.geometry.vectors import Pair, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.carving.subdivision import tick_count, tick_position
from navbake.polymesh.half_edges import EVERY_RANK, HalfEdges, clockwise, counter_clockwise
from navbake.support.arrays import Ints

EDGE_INTERVAL = layout(
    tick="2i8",  # Where a half-edge starts and ends along the baked edge that it lies on.
    end_z="f8",
    next="i4",  # The next interval on that baked edge, or -1.
    first="i4",  # Of a baked half-edge: the head of its list.
    extra="?",  # The half-edge starts at an extra vertex.
)


class SplicedEdges(NamedTuple):
    """Each has a row for each half-edge."""

    edges: HalfEdges
    intervals: Records
    baked: HalfEdges
    """The half-edges of the base polygons as if nothing were carved, and the chords between cells."""


@helper
def _ends(baked: HalfEdges, edge: int) -> tuple[Pair, Pair]:
    return position(baked[edge]), position(baked[baked[edge].next])


@kernel
def reset_intervals(first: int, end: int, epsilon: float, live: SplicedEdges) -> None:
    """Gives each of a range of baked half-edges a single interval, itself, as when nothing is carved."""
    _, intervals, baked = live
    for edge in range(first, end):
        interval, (start, stop) = intervals[edge], _ends(baked, edge)
        interval.tick[0], interval.tick[1] = 0, tick_count(start, stop, epsilon)
        interval.end_z, interval.next, interval.first, interval.extra = baked[baked[edge].next].z, -1, edge, False


@kernel
def list_intervals(chosen: Ints, polygons: Records, live: SplicedEdges, out: Ints) -> int:
    """Lists the intervals on both sides of the chosen baked edges, and returns their number.

    Those of polygons that are no longer live are unlinked instead.
    """
    (edges, intervals, baked), count = live, 0
    for slot in range(2 * len(chosen)):
        edge = baked[chosen[slot // 2]].twin if slot % 2 else chosen[slot // 2]
        index, before = intervals[edge].first if edge >= 0 else -1, -1
        while index >= 0:
            if polygons[edges[index].polygon].is_live:
                out[min(count, len(out) - 1)], count, before = index, count + 1, index
            elif before < 0:
                intervals[edge].first = intervals[index].next
            else:
                intervals[before].next = intervals[index].next
            index = intervals[index].next
    return count


@kernel
def splice(chosen: Ints, listed: Ints, epsilon: float, live: SplicedEdges, used: int) -> int:
    """Splices the chosen baked edges, whose intervals are `listed`. Returns how many half-edges are now in use."""
    for slot in range(len(listed)):
        _disconnect(live.edges, live.intervals, listed[slot])
    for slot in range(len(chosen)):
        if live.baked[chosen[slot]].twin >= 0:
            used = _join(chosen[slot], epsilon, live, used)
    return used


@helper
def _disconnect(edges: HalfEdges, intervals: Records, index: int) -> None:
    """Removes an interval's extra vertices, and makes it a wall."""
    edge = edges[index]
    while intervals[edge.next].extra:
        edge.next = edges[edge.next].next
    edges[edge.next].previous = index
    edge.twin, edge.rank_count = -1, 0


@helper
def _join(edge: int, epsilon: float, live: SplicedEdges, used: int) -> int:
    """Makes a portal of each overlap between an interval of a baked edge and one of its twin."""
    edges, intervals, baked = live
    (start, end), twin = _ends(baked, edge), baked[edge].twin
    portals, here, there, index, ticks = 0, 0, 0, intervals[edge].first, tick_count(start, end, epsilon)
    while index >= 0:
        mine, other = intervals[index], intervals[twin].first
        while other >= 0:
            theirs = intervals[other]
            low, high = max(mine.tick[0], ticks - theirs.tick[1]), min(mine.tick[1], ticks - theirs.tick[0])
            if low < high:
                here, used = _split_at(edge, index, low, theirs.end_z, epsilon, live, used)
                _, used = _split_at(edge, index, high, edges[other].z, epsilon, live, used)
                there, used = _split_at(twin, other, ticks - high, mine.end_z, epsilon, live, used)
                _, used = _split_at(twin, other, ticks - low, edges[index].z, epsilon, live, used)
                _set_twin(edges[here], there, 0, EVERY_RANK)
                _set_twin(edges[there], here, 0, EVERY_RANK)
                portals += 1
            other = theirs.next
        index = mine.next
    # Dead ends are pruned only behind a single portal: with two, a path may enter by one and leave by the other.
    if portals == 1:
        _set_twin(edges[here], there, baked[edge].first_rank, baked[edge].rank_count)
        _set_twin(edges[there], here, baked[twin].first_rank, baked[twin].rank_count)
    return used


@helper
def _set_twin(edge: Record, twin: int, first_rank: int, rank_count: int) -> None:
    edge.twin, edge.first_rank, edge.rank_count = twin, first_rank, rank_count


@helper
def _split_at(
    edge: int, index: int, tick: int, z: float, epsilon: float, live: SplicedEdges, used: int
) -> tuple[int, int]:
    """The half-edge that starts at a tick of an interval, added if need be, or -1 at its end; and the new `used`."""
    edges, intervals, baked = live
    if tick == intervals[index].tick[1]:
        return -1, used
    while intervals[edges[index].next].extra and intervals[edges[index].next].tick[0] <= tick:
        index = edges[index].next
    if intervals[index].tick[0] == tick:
        return index, used
    before, added = edges[index], edges[used]
    start, end = _ends(baked, edge)
    added.x, added.y = tick_position(start, end, tick, epsilon)
    added.z, added.polygon, added.rank, added.next, added.previous = z, before.polygon, before.rank, before.next, index
    _set_twin(added, -1, 0, 0)
    edges[before.next].previous = used
    before.next = used
    intervals[used].tick[0], intervals[used].extra = tick, True
    return used, used + 1


@kernel
def renumber_vertices(edges: HalfEdges, intervals: Records, changed: Ints) -> None:
    """Sets `vertex_id` and `on_wall` round every vertex of the changed intervals, their ends included."""
    for slot in range(len(changed)):
        index = changed[slot]
        _renumber_vertex(edges, index)
        while True:
            index = edges[index].next
            _renumber_vertex(edges, index)
            if not intervals[index].extra:
                break


@helper
def _renumber_vertex(edges: HalfEdges, start: int) -> None:
    """Turns clockwise round a vertex to a wall or full circle, and numbers all of its half-edges from there."""
    first = start
    while edges[first].twin >= 0 and clockwise(edges, first) != start:
        first = clockwise(edges, first)
    index, on_wall = first, edges[first].twin < 0
    while index >= 0:
        edges[index].vertex_id, edges[index].on_wall = first, on_wall
        index = counter_clockwise(edges, index)
        if index == first:
            break
