"""Asks the processor for records before a kernel needs them.

Agents are kept by id and discs by place, so a pass over one jumps about in the other. Once a crowd outgrows the caches,
waiting for each jump would make a step grow faster than the crowd.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from navbake.jit import helper
from navbake.jit.records import Records
from navbake.support.arrays import Ints

_AHEAD = 12
_CACHE_LINE = 64


@helper
def fetch_ahead(records: Records, order: Ints, index: int) -> None:
    """For a loop that reads `records[order[index]]`."""
    _prefetch(records, order[min(index + _AHEAD, len(order) - 1)])


def _typed_prefetch(context: Any, records: Any, row: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, number, size = ir.IntType(8).as_pointer(), ir.IntType(32), records.dtype.size
        kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        data = builder.bitcast(target.make_array(records)(target, builder, arguments[0]).data, byte)
        start = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(size))])
        for offset in (*range(0, size - 1, _CACHE_LINE), size - 1):
            # The three numbers say: to be read, kept in every cache, and data.
            builder.call(prefetch, [builder.gep(start, [number(offset)]), number(0), number(3), number(1)])

    return types.void(records, types.intp), emit


_prefetch = intrinsic(_typed_prefetch)
