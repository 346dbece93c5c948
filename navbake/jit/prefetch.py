"""Software prefetch of records, for loops that read an array in a shuffled order.

A crowd stores agents by id and discs by grid cell, so a pass over one is random access to the other. Once they outgrow
the processor's caches, the misses would make the time of a step grow faster than the number of agents.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from navbake.jit import helper
from navbake.jit.records import Records
from navbake.support.arrays import Ints

_LOOKAHEAD = 12
_CACHE_LINE = 64


@helper
def prefetch_ahead(records: Records, order: Ints, index: int) -> None:
    """In a loop that reads `records[order[index]]`, prefetches the record of `_LOOKAHEAD` iterations later."""
    _prefetch(records, order[min(index + _LOOKAHEAD, len(order) - 1)])


def _typed_prefetch(context: Any, records: Any, row: Any) -> Any:
    """The numba intrinsic: emits `llvm.prefetch` for each cache line of `records[row]`."""

    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte_pointer, int32, size = ir.IntType(8).as_pointer(), ir.IntType(32), records.dtype.size
        function_type = ir.FunctionType(ir.VoidType(), [byte_pointer, int32, int32, int32])
        prefetch = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        data = builder.bitcast(target.make_array(records)(target, builder, arguments[0]).data, byte_pointer)
        start = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(size))])
        for offset in (*range(0, size - 1, _CACHE_LINE), size - 1):
            # The flags: for a read (0), keep in all cache levels (3), data cache (1).
            builder.call(prefetch, [builder.gep(start, [int32(offset)]), int32(0), int32(3), int32(1)])

    return types.void(records, types.intp), emit


_prefetch = intrinsic(_typed_prefetch)
