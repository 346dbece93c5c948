"""Short LLVM code for the commonest step of a kernel: reading or writing one element of an array.

numba's own goes through its general indexing, which takes dozens of instructions, only for LLVM to remove them again.
Unlike numba's, an index here never counts from the end: allowing for that costs a tenth of a bake.
"""

from typing import Any

from numba.core import cgutils, compiler_machinery, config, lowering, typed_passes, types
from numba.np.arrayobj import load_item, store_item


class _Lower(lowering.Lower):
    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not self._is_one_element(array, index):
            return super().lower_getitem(result_type, expression, array, index, signature)
        kind = self.typeof(array.name)
        element = load_item(self.context, self.builder, kind, self._address(array, index))
        return self.context.cast(self.builder, element, kind.dtype, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_one_element(array, index):
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        element = self._cast_var(value, kind.dtype)
        return store_item(self.context, self.builder, kind, element, self._address(array, index))

    def _is_one_element(self, array: Any, index: Any) -> bool:
        kind, parts = self.typeof(array.name), _parts(self.typeof(index.name))
        plain = isinstance(kind, types.Array) and kind.layout == "C"
        return plain and len(parts) == kind.ndim and all(isinstance(part, types.Integer) for part in parts)

    def _address(self, array: Any, index: Any) -> Any:
        builder, index_type, given = self.builder, self.typeof(index.name), self.loadvar(index.name)
        model, fields = self.context.data_model_manager[self.typeof(array.name)], self.loadvar(array.name)
        shape, offset = model.get(builder, fields, "shape"), None
        for axis, part in enumerate(_parts(index_type)):
            place = builder.extract_value(given, axis) if isinstance(index_type, types.BaseTuple) else given
            place, size = self.context.cast(builder, place, part, types.intp), builder.extract_value(shape, axis)
            if config.BOUNDSCHECK:
                cgutils.do_boundscheck(self.context, builder, place, size, axis)
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        return builder.gep(model.get(builder, fields, "data"), [offset], inbounds=True)


def _parts(index_type: Any) -> tuple[Any, ...]:
    return tuple(index_type) if isinstance(index_type, types.BaseTuple) and len(index_type) else (index_type,)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class ShortLowering(typed_passes.NativeLowering):
    _name = "navbake_lowering"
    lowering_class = _Lower
