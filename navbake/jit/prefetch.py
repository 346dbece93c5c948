"""Software prefetch of records, for loops that read an array in a shuffled order. Stock numba goes without.

A crowd stores agents by id and discs by grid cell, so a pass over one is random access to the other. Once they outgrow
the processor's caches, the misses would make the time of a step grow faster than the number of agents. Records
go only to the second-level cache, which is quicker for records of many cache lines.
"""

from navbake.jit import helper, prefetch_to_l2
from navbake.jit.records import Records
from navbake.support.arrays import Ints

_LOOKAHEAD = 12


@helper
def prefetch_ahead(records: Records, order: Ints, index: int) -> None:
    """In a loop that reads `records[order[index]]`, prefetches the record of `_LOOKAHEAD` iterations later."""
    prefetch_to_l2(records, order[min(index + _LOOKAHEAD, len(order) - 1)])
