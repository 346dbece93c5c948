"""Emits short LLVM IR for the commonest step of a kernel: reading or writing one element of a C-contiguous array.

numba's general indexing emits dozens of instructions, only for LLVM to remove them again.

A constant negative index counts from the end, as in numba. One that is negative only at run time does not: it is out of
bounds, which `NUMBA_BOUNDSCHECK=1` reports. Testing the sign of every index would cost a tenth of a bake.
"""

from numbers import Integral
from typing import Any

from numba.core import cgutils, config, ir, ir_utils, lowering, types
from numba.np.arrayobj import load_item, store_item


class DirectIndexing(lowering.Lower):
    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not self._is_one_element(array, index):
            return super().lower_getitem(result_type, expression, array, index, signature)
        array_type = self.typeof(array.name)
        element = load_item(self.context, self.builder, array_type, self._address(array, index))
        return self.context.cast(self.builder, element, array_type.dtype, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_one_element(array, index):
            return super().lower_setitem(array, index, value, signature)
        array_type = self.typeof(array.name)
        element = self._cast_var(value, array_type.dtype)
        return store_item(self.context, self.builder, array_type, element, self._address(array, index))

    def _is_one_element(self, array: Any, index: Any) -> bool:
        array_type, axes = self.typeof(array.name), _axis_types(self.typeof(index.name))
        is_contiguous = isinstance(array_type, types.Array) and array_type.layout == "C"
        return is_contiguous and len(axes) == array_type.ndim and all(isinstance(axis, types.Integer) for axis in axes)

    def _address(self, array: Any, index: Any) -> Any:
        """A pointer to `array[index]`, in row-major order."""
        builder, index_type, given = self.builder, self.typeof(index.name), self.loadvar(index.name)
        model, fields = self.context.data_model_manager[self.typeof(array.name)], self.loadvar(array.name)
        shape, offset, constant = model.get(builder, fields, "shape"), None, self._constant(index)
        for axis, axis_type in enumerate(_axis_types(index_type)):
            position = builder.extract_value(given, axis) if isinstance(index_type, types.BaseTuple) else given
            position = self.context.cast(builder, position, axis_type, types.intp)
            size, known = (
                builder.extract_value(shape, axis),
                constant[axis] if isinstance(constant, tuple) else constant,
            )
            if known is not None and known < 0:
                position = builder.add(position, size)
            if config.BOUNDSCHECK:
                cgutils.do_boundscheck(self.context, builder, position, size, axis)
            offset = position if offset is None else builder.add(builder.mul(offset, size), position)
        return builder.gep(model.get(builder, fields, "data"), [offset], inbounds=True)

    def _constant(self, variable: Any) -> Any:
        """The value of a literal, a global, or integer arithmetic on them, or else None. Tuples go item by item."""
        source = ir_utils.guard(ir_utils.get_definition, self.func_ir, variable)
        if isinstance(source, ir.Const | ir.Global | ir.FreeVar):
            return source.value
        operation = source.op if isinstance(source, ir.Expr) else None
        if operation == "build_tuple":
            return tuple(map(self._constant, source.items))
        if operation in ("unary", "binop"):
            variables = (source.value,) if operation == "unary" else (source.lhs, source.rhs)
            operands = tuple(map(self._constant, variables))
            return source.fn(*operands) if all(isinstance(each, Integral) for each in operands) else None
        return None


def _axis_types(index_type: Any) -> tuple[Any, ...]:
    return tuple(index_type) if isinstance(index_type, types.BaseTuple) and len(index_type) else (index_type,)
