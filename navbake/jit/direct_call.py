"""Cuts the cost of calling a kernel from Python, which can exceed that of a short path search."""

from collections.abc import Callable
from typing import Any, cast

import numba

from navbake.jit import STOCK, Function


def borrows_arrays(kernel: Function) -> Function:
    """Marks a kernel that neither allocates nor returns an array, so that it counts no references to its arguments.

    Counting takes an allocation for each array in each call. numba has no public way to turn it off.
    """
    if not (STOCK or numba.config.DISABLE_JIT):
        cast(Any, kernel).targetoptions["_nrt"] = False
    return kernel


class DirectCall:
    """`call(*arguments)` runs a kernel without numba's dispatch. Every call must pass the types of the first."""

    def __init__(self, kernel: Callable[..., int]) -> None:
        self._kernel = kernel
        self.call: Callable[..., int] = self._first_call

    def _first_call(self, *arguments: object) -> int:
        compile_for = getattr(self._kernel, "compile", None)  # With the JIT off, a kernel is a plain function.
        self.call = compile_for(tuple(map(numba.typeof, arguments))) if compile_for else self._kernel
        return self.call(*arguments)
