"""`np.empty`, `np.zeros` and `np.full` as intrinsics, which take a dtype. Each array starts on a cache line."""

from typing import Any

from numba.core import cgutils, types
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.extending import intrinsic
from numba.np.arrayobj import get_itemsize, populate_array, store_item

from navbake.jit.patched.intrinsics import CACHE_LINE


def _allocate(context: Any, builder: Any, signature: Any, shape: Any) -> Any:
    array_type, shape_type = signature.return_type, signature.args[0]
    is_tuple = isinstance(shape_type, types.BaseTuple)
    axes = zip(cgutils.unpack_tuple(builder, shape), shape_type, strict=True) if is_tuple else [(shape, shape_type)]
    sizes = [context.cast(builder, size, size_type, types.intp) for size, size_type in axes]
    strides = [cgutils.intp_t(get_itemsize(context, array_type))]
    for size in reversed(sizes):
        strides.insert(0, builder.mul(strides[0], size))
    with cgutils.if_unlikely(builder, cgutils.is_neg_int(builder, strides[0])):
        context.call_conv.return_user_exc(builder, ValueError, ("negative dimensions are not allowed",))
    memory = context.nrt.meminfo_alloc_aligned_unchecked(builder, strides[0], CACHE_LINE)
    cgutils.guard_memory_error(context, builder, memory, "A kernel could not allocate an array.")
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(context.nrt.meminfo_data(builder, memory), array.data.type)
    return populate_array(array, data, sizes, strides[1:], strides[-1], memory)


def _array_type(shape: Any, dtype: Any) -> Any:
    return types.Array(parse_dtype(dtype), parse_shape(shape), "C")


def _empty(typing_context: Any, shape: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _allocate(context, builder, signature, arguments[0])._getvalue()

    return _array_type(shape, dtype)(shape, dtype), emit


def _zeros(typing_context: Any, shape: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = _allocate(context, builder, signature, arguments[0])
        cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)
        return array._getvalue()

    return _array_type(shape, dtype)(shape, dtype), emit


def _full(typing_context: Any, shape: Any, value: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, array_type = _allocate(context, builder, signature, arguments[0]), signature.return_type
        item = context.cast(builder, arguments[1], signature.args[1], array_type.dtype)
        with cgutils.for_range(builder, array.nitems) as loop:
            store_item(context, builder, array_type, item, builder.gep(array.data, [loop.index]))
        return array._getvalue()

    return _array_type(shape, dtype)(shape, value, dtype), emit


empty, zeros, full = intrinsic(_empty), intrinsic(_zeros), intrinsic(_full)
