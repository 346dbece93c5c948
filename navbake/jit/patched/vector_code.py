"""The functions of `navbake.jit.simd` as LLVM vector instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


class _VectorBuilder:
    def __init__(self, target: Any, builder: Any, lanes: int) -> None:
        self._target, self._builder, self._lanes = target, builder, lanes
        self._type = ir.VectorType(ir.FloatType(), lanes)

    def load(self, row: Any) -> Any:
        return self._builder.load(self._address(row), align=4)

    def store(self, row: Any, vector: Any) -> None:
        self._builder.store(vector, self._address(row), align=4)

    def shifted(self, row: Any, shift: Any) -> Any:
        first = self._builder.insert_element(self._type(None), shift, ir.IntType(32)(0))
        return self._builder.fadd(self.load(row), self._shuffled(first, [0] * self._lanes))

    def pick(self, comparison: str, one: Any, other: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(comparison, one, other), one, other)

    def highest(self, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            halves = (self._shuffled(vector, list(range(first, first + half))) for first in (0, half))
            vector = self.pick(">", *halves)
        return self._builder.extract_element(vector, ir.IntType(32)(0))

    def _shuffled(self, vector: Any, lanes: list[int]) -> Any:
        return self._builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))

    def _address(self, row: Any) -> Any:
        data = self._target.make_array(_ROW)(self._target, self._builder, row).data
        return self._builder.bitcast(data, self._type.as_pointer())


_ROW, _FLOAT = types.float32[::1], types.float32


def vector_intrinsics(lanes: int) -> tuple[Any, Any, Any]:
    """`raise_to_lower`, `lower_to_higher` and `max_difference`."""

    def update(outer: str, inner: str) -> Any:
        def typed(context: Any, target: Any, one: Any, shift: Any, other: Any, other_shift: Any) -> Any:
            def emit(machine: Any, builder: Any, signature: Any, arguments: Any) -> None:
                vectors, (updated, *rest) = _VectorBuilder(machine, builder, lanes), arguments
                chosen = vectors.pick(inner, vectors.shifted(*rest[:2]), vectors.shifted(*rest[2:]))
                vectors.store(updated, vectors.pick(outer, vectors.load(updated), chosen))

            return types.void(_ROW, _ROW, _FLOAT, _ROW, _FLOAT), emit

        return intrinsic(typed)

    def max_difference(context: Any, one: Any, other: Any) -> Any:
        def emit(machine: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vectors = _VectorBuilder(machine, builder, lanes)
            return builder.fpext(vectors.highest(builder.fsub(*map(vectors.load, arguments))), ir.DoubleType())

        return types.float64(_ROW, _ROW), emit

    return update(">", "<"), update("<", ">"), intrinsic(max_difference)
