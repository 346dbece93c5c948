"""Emits a loop over a `range` with no branch but the loop's own. numba's takes a hundred instructions."""

from typing import Any

from numba.core import cgutils, ir, ir_utils, lowering, types


class DirectRanges(lowering.Lower):
    """The iterator is laid out as numba's: a slot for the next value, the stop, the step, and a slot for the count."""

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        if expression.op in ("getiter", "iternext", "pair_first", "pair_second"):
            operand, operand_type = expression.value, self.typeof(expression.value.name)
            if isinstance(operand_type, types.RangeType) and self._has_no_step(operand):
                return self._iterator(self.loadvar(operand.name))
            if isinstance(operand_type, types.RangeIteratorType) and expression.op == "iternext":
                return self._advance(self.loadvar(operand.name))
            if isinstance(operand_type, types.Pair) and isinstance(operand_type.first_type, types.Integer):
                return self.builder.extract_value(self.loadvar(operand.name), int(expression.op == "pair_second"))
        return super().lower_expr(result_type, expression)

    def _has_no_step(self, bounds: Any) -> bool:
        call = ir_utils.guard(ir_utils.get_definition, self.func_ir, bounds)
        if not (isinstance(call, ir.Expr) and call.op == "call"):
            return False
        is_range = getattr(self.typeof(call.func.name), "typing_key", None) is range
        return is_range and len(self.fndesc.calltypes[call].args) < 3

    def _iterator(self, bounds: Any) -> Any:
        builder = self.builder
        start, stop, step = cgutils.unpack_tuple(builder, bounds, 3)
        value_slot, count_slot = (
            cgutils.alloca_once_value(builder, each) for each in (start, builder.sub(stop, start))
        )
        return cgutils.make_anonymous_struct(builder, (value_slot, stop, step, count_slot))

    def _advance(self, iterator: Any) -> Any:
        """The next value, and whether there is one."""
        builder = self.builder
        value_slot, _, step, count_slot = cgutils.unpack_tuple(builder, iterator, 4)
        value, count = builder.load(value_slot), builder.load(count_slot)
        builder.store(builder.add(value, step), value_slot)
        builder.store(builder.sub(count, count.type(1), flags=["nsw"]), count_slot)
        return cgutils.make_anonymous_struct(builder, (value, builder.icmp_signed(">", count, count.type(0))))
