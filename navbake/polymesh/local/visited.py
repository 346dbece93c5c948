"""The polygons that a local query has visited, in order, so that the list is also its breadth-first queue.

`Visited` is a hash set, for a query that allocates its own: its size follows the query's, not the mesh's.
`VisitMarks` has an entry for every polygon, and is allocated once for many queries.
"""

from navbake.jit import helper
from navbake.support.arrays import Ints, Longs

Visited = Ints
"""(2, a power of two), all -1 at first. Row QUEUE lists the polygons; row _TABLE is a hash table of them."""
VisitMarks = Longs
"""(2, polygons + 1), all 0 at first. Row QUEUE lists the polygons. Row _TABLE has the number of the last query to visit
each polygon, and then that of the current query."""
QUEUE, _TABLE = range(2)
INITIAL_CAPACITY = 128


@helper
def clear(visited: Visited) -> None:
    for slot in range(visited.shape[1]):
        visited[_TABLE, slot] = -1


@helper
def is_full(visited: Visited, count: int) -> bool:
    """Whether polygons may have been left out, so that the query must run again with a larger set."""
    return bool(2 * count >= visited.shape[1])


@helper
def is_visited(visited: Visited, polygon: int) -> bool:
    return bool(visited[_TABLE, _slot(visited, polygon)] == polygon)


@helper
def visit(visited: Visited, count: int, polygon: int) -> int:
    """Queues a polygon, unless it is in the set or the set is full. Returns the new count."""
    slot = _slot(visited, polygon)
    if is_full(visited, count) or visited[_TABLE, slot] == polygon:
        return count
    visited[_TABLE, slot], visited[QUEUE, count] = polygon, polygon
    return count + 1


@helper
def _slot(visited: Visited, polygon: int) -> int:
    """Where a polygon is or belongs in the table: multiplicative hashing with linear probing."""
    mask: int = visited.shape[1] - 1
    slot = (polygon * 2654435761 >> 12) & mask
    while visited[_TABLE, slot] >= 0 and visited[_TABLE, slot] != polygon:
        slot = (slot + 1) & mask
    return slot


@helper
def restart_marks(marks: VisitMarks, polygon: int) -> int:
    """Starts a new query with one polygon in its queue. Returns the count, 1."""
    marks[_TABLE, marks.shape[1] - 1] += 1
    return mark(marks, 0, polygon)


@helper
def mark(marks: VisitMarks, count: int, polygon: int) -> int:
    """Queues a polygon, unless the current query has. Returns the new count."""
    query = marks[_TABLE, marks.shape[1] - 1]
    if marks[_TABLE, polygon] == query:
        return count
    marks[_TABLE, polygon], marks[QUEUE, count] = query, polygon
    return count + 1
