"""The intrinsics that emit `llvm.prefetch` for each cache line of `records[row]`."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

CACHE_LINE = 64


def _typed_prefetch(records: Any, locality: int) -> Any:
    """A `locality` of 3 loads into every level of cache, and 2 into all but the first."""

    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte_pointer, int32, size = ir.IntType(8).as_pointer(), ir.IntType(32), records.dtype.size
        function_type = ir.FunctionType(ir.VoidType(), [byte_pointer, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        data = builder.bitcast(target.make_array(records)(target, builder, arguments[0]).data, byte_pointer)
        start = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(size))])
        for offset in (*range(0, size - 1, CACHE_LINE), size - 1):
            # The flags: for a read (0), the locality, data cache (1).
            builder.call(function, [builder.gep(start, [int32(offset)]), int32(0), int32(locality), int32(1)])

    return types.void(records, types.intp), emit


def _prefetch_record(context: Any, records: Any, row: Any) -> Any:
    return _typed_prefetch(records, 3)


def _prefetch_to_l2(context: Any, records: Any, row: Any) -> Any:
    return _typed_prefetch(records, 2)


prefetch_record, prefetch_to_l2 = intrinsic(_prefetch_record), intrinsic(_prefetch_to_l2)
