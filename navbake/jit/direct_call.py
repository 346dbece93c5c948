"""Calls a kernel's machine code without numba's dispatch, which takes longer than a short path search does."""

from collections.abc import Callable

import numba


class DirectCall:
    """`call(*arguments)` runs the kernel. Types are not checked, so every call must pass the types of the first."""

    def __init__(self, kernel: Callable[..., int]) -> None:
        self._kernel = kernel
        self.call: Callable[..., int] = self._first_call

    def _first_call(self, *arguments: object) -> int:
        compile_for = getattr(self._kernel, "compile", None)  # With the JIT off, a kernel is a plain function.
        self.call = compile_for(tuple(map(numba.typeof, arguments))) if compile_for else self._kernel
        return self.call(*arguments)
