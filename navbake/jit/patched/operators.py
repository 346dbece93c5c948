"""Types each operator once for each combination of scalars.

numba would try all the operator's templates, numpy's ufuncs among them, at every use and in every round of inference.
"""

import functools
import operator
from typing import Any

from numba.core import lowering, types, utils


def _is_on_scalars(function: Any, arguments: Any) -> bool:
    """Whether this is an operator on numbers and booleans, whose signature no option of the compiler can change."""
    is_operator = isinstance(function, types.Function) and function.typing_key in utils.OPERATORS_TO_BUILTINS
    return is_operator and all(isinstance(argument, types.Number | types.Boolean) for argument in arguments)


@functools.cache
def _signature(context: Any, function: Any, arguments: tuple[Any, ...]) -> Any:
    return context.resolve_function_type(function, arguments, {})


class OperatorCachingContext:
    """Stands in for numba's typing context, which the user's own functions share."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, named: Any) -> Any:
        if _is_on_scalars(function, arguments):
            return _signature(self._context, function, tuple(arguments))
        return self._context.resolve_function_type(function, arguments, named)


class DirectOperators(lowering.Lower):
    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        """numba types it again here. `**` is left to numba, which has other code for a constant exponent."""
        context, signature = self.context, self.fndesc.calltypes[expression]
        function = context.typing_context.resolve_value_type(operation)
        if operation is operator.pow or not _is_on_scalars(function, signature.args):
            return super().lower_binop(result_type, expression, operation)
        operands = tuple(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        emit = context.get_function(function, _signature(context.typing_context, function, signature.args))
        return context.cast(self.builder, emit(self.builder, operands), signature.return_type, result_type)
