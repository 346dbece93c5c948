"""Joins the pieces on both sides of a baked edge, in place.

Each side of the edge has a chain of stretches, one for each piece that lies on it. A stretch gets an extra corner
wherever the other side has one. Extra corners are taken out again whenever the edge is joined anew.
"""

from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.carving.subdivision import place_of_tick, tick_count
from navbake.polymesh.half_edges import EVERY_RANK, HalfEdges, clockwise, counter_clockwise
from navbake.support.arrays import Ints

STRETCH = layout(
    tick="2i8",
    end_z="f8",
    following="i4",  # The next stretch of the chain, or -1.
    extra="?",
)
"""One beside each live corner."""


@kernel
def reset_stretches(base: HalfEdges, edges: Ints, width: float, stretches: Records, chains: Ints) -> None:
    """Makes each of these baked edges its own chain, as when nothing is carved."""
    for place in range(len(edges)):
        edge = edges[place]
        stretch, chains[edge] = stretches[edge], edge
        stretch.tick[0], stretch.tick[1] = 0, tick_count(base, edge, width)
        stretch.end_z, stretch.following, stretch.extra = base[base[edge].next].z, -1, False


@kernel
def list_stretches(base: HalfEdges, edges: Ints, stretches: Records, chains: Ints, out: Ints) -> int:
    """Lists the stretches on both sides of these baked edges, as far as there is room, and returns their number."""
    count = 0
    for place in range(2 * len(edges)):
        edge = base[edges[place // 2]].twin if place % 2 else edges[place // 2]
        index = chains[edge] if edge >= 0 else -1
        while index >= 0:
            out[min(count, len(out) - 1)] = index
            count, index = count + 1, stretches[index].following
    return count


@kernel
def join_edges(
    base: HalfEdges,
    edges: Ints,
    listed: Ints,
    width: float,
    corners: HalfEdges,
    stretches: Records,
    chains: Ints,
    used: int,
) -> int:
    """Joins the baked edges, whose stretches are `listed`. Returns how many corners are now in use."""
    for place in range(len(listed)):
        _strip(corners, stretches, listed[place])
    for place in range(len(edges)):
        edge = edges[place]
        if base[edge].twin >= 0:
            used = _join(base, edge, width, corners, stretches, chains, used)
    return used


@helper
def _strip(corners: HalfEdges, stretches: Records, index: int) -> None:
    corner = corners[index]
    while stretches[corner.next].extra:
        corner.next = corners[corner.next].next
    corners[corner.next].previous = index
    corner.twin, corner.rank_count = -1, 0


@helper
def _join(
    base: HalfEdges, edge: int, width: float, corners: HalfEdges, stretches: Records, chains: Ints, used: int
) -> int:
    twin, ticks = base[edge].twin, tick_count(base, edge, width)
    contacts, here, there, index = 0, 0, 0, chains[edge]
    while index >= 0:
        mine, other = stretches[index], chains[twin]
        while other >= 0:
            theirs = stretches[other]
            low, high = max(mine.tick[0], ticks - theirs.tick[1]), min(mine.tick[1], ticks - theirs.tick[0])
            if low < high:
                here, used = _corner_at(base, edge, index, low, theirs.end_z, width, corners, stretches, used)
                _, used = _corner_at(base, edge, index, high, corners[other].z, width, corners, stretches, used)
                there, used = _corner_at(base, twin, other, ticks - high, mine.end_z, width, corners, stretches, used)
                _, used = _corner_at(base, twin, other, ticks - low, corners[index].z, width, corners, stretches, used)
                _lead(corners[here], there, 0, EVERY_RANK)
                _lead(corners[there], here, 0, EVERY_RANK)
                contacts += 1
            other = theirs.following
        index = mine.following
    # With two ways across, a path may enter a dead end by one and leave by the other.
    if contacts == 1:
        _lead(corners[here], there, base[edge].first_rank, base[edge].rank_count)
        _lead(corners[there], here, base[twin].first_rank, base[twin].rank_count)
    return used


@helper
def _lead(corner: Record, twin: int, first_rank: int, rank_count: int) -> None:
    corner.twin, corner.first_rank, corner.rank_count = twin, first_rank, rank_count


@helper
def _corner_at(
    base: HalfEdges,
    edge: int,
    index: int,
    tick: int,
    z: float,
    width: float,
    corners: HalfEdges,
    stretches: Records,
    used: int,
) -> tuple[int, int]:
    """The corner at a tick of a stretch, added if need be, and how many corners are then in use."""
    if tick == stretches[index].tick[1]:
        return -1, used
    while stretches[corners[index].next].extra and stretches[corners[index].next].tick[0] <= tick:
        index = corners[index].next
    if stretches[index].tick[0] == tick:
        return index, used
    before, added = corners[index], corners[used]
    added.x, added.y = place_of_tick(base, edge, tick, width)
    added.z, added.polygon, added.rank, added.next, added.previous = z, before.polygon, before.rank, before.next, index
    _lead(added, -1, 0, 0)
    corners[before.next].previous = used
    before.next = used
    stretches[used].tick[0], stretches[used].extra = tick, True
    return used, used + 1


@kernel
def renew_fans(corners: HalfEdges, stretches: Records, changed: Ints) -> None:
    """Numbers the fans at these corners again, and at the corners that follow up to the end of their stretch."""
    for place in range(len(changed)):
        index = changed[place]
        _renew_fan(corners, index)
        while True:
            index = corners[index].next
            _renew_fan(corners, index)
            if not stretches[index].extra:
                break


@helper
def _renew_fan(corners: HalfEdges, start: int) -> None:
    first = start
    while corners[first].twin >= 0 and clockwise(corners, first) != start:
        first = clockwise(corners, first)
    index, on_outline = first, corners[first].twin < 0
    while index >= 0:
        corners[index].vertex_id, corners[index].on_outline = first, on_outline
        index = counter_clockwise(corners, index)
        if index == first:
            break
