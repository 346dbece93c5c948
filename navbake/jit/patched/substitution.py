"""Puts intrinsics in the place of the functions for which numba would compile Python code, once for each signature.

A call with keywords or `*`, or with another number of arguments, is left to numba.
"""

import operator
from typing import Any

import numpy as np
from numba.core import cgutils, compiler_machinery, ir, ir_utils, types
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic

from navbake.jit.patched.allocation import empty, full, zeros


def _extreme(is_better: Any) -> Any:
    def typed(typing_context: Any, *values: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return do_minmax(context, builder, values, cgutils.unpack_tuple(builder, arguments[0]), is_better)

        result = typing_context.unify_types(*values)
        return (result(types.StarArgTuple.from_types(values)), emit) if result is not None else None

    return intrinsic(typed)


_SUBSTITUTES = (
    (np.empty, range(2, 3), empty),
    (np.zeros, range(2, 3), zeros),
    (np.full, range(3, 4), full),
    (min, range(2, 99), _extreme(operator.lt)),
    (max, range(2, 99), _extreme(operator.gt)),
)
"""A function, the numbers of arguments that its intrinsic takes, and the intrinsic."""


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class SubstitutionPass(compiler_machinery.FunctionPass):
    _name = "navbake_substitution"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        assignments = [each for block in function.blocks.values() for each in block.find_insts(ir.Assign)]
        calls = {each.value.func.name: each.value for each in assignments if _is_expression(each.value, "call")}
        for assignment in assignments:
            call = calls.get(assignment.target.name)
            if call is None or call.kws or call.vararg:
                continue
            called = _global_value(function, assignment.value)
            for original, counts, substitute in _SUBSTITUTES:
                if called is original and len(call.args) in counts:
                    assignment.value = ir.Global(original.__name__, substitute, assignment.loc)
                    function._definitions[assignment.target.name] = [assignment.value]
        return True


def _global_value(function: Any, source: Any) -> Any:
    """What a global or an attribute of one is, or else None."""
    if _is_expression(source, "getattr"):
        owner = ir_utils.guard(ir_utils.get_definition, function, source.value)
        return getattr(_global_value(function, owner), source.attr, None)
    return source.value if isinstance(source, ir.Global) else None


def _is_expression(source: Any, operation: str) -> bool:
    return isinstance(source, ir.Expr) and source.op == operation
