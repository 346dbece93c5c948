"""Calls a kernel's machine code without numba's dispatch, which takes longer than a short path search does."""

from collections.abc import Callable

import numba

_compiled: dict[str, Callable[..., int]] = {}


def call_direct(variant: str, kernel: Callable[..., int], *arguments: object) -> int:
    """`kernel(*arguments)`. Types are not checked: every call with one `variant` must pass those of the first call."""
    if variant not in _compiled:
        compile_for = getattr(kernel, "compile", None)  # With the JIT off, a kernel is a plain function.
        _compiled[variant] = compile_for(tuple(map(numba.typeof, arguments))) if compile_for else kernel
    return _compiled[variant](*arguments)
