"""The intrinsic that emits `llvm.prefetch` for each cache line of `records[row]`."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

CACHE_LINE = 64


def _typed_prefetch(context: Any, records: Any, row: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte_pointer, int32, size = ir.IntType(8).as_pointer(), ir.IntType(32), records.dtype.size
        function_type = ir.FunctionType(ir.VoidType(), [byte_pointer, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        data = builder.bitcast(target.make_array(records)(target, builder, arguments[0]).data, byte_pointer)
        start = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(size))])
        for offset in (*range(0, size - 1, CACHE_LINE), size - 1):
            # The flags: for a read (0), keep in all cache levels (3), data cache (1).
            builder.call(function, [builder.gep(start, [int32(offset)]), int32(0), int32(3), int32(1)])

    return types.void(records, types.intp), emit


prefetch_record = intrinsic(_typed_prefetch)
