"""Marks that go above `@kernel` or `@helper`. They change only speed, and stock numba ignores them."""

from typing import Any, cast

import numba

from navbake.jit import STOCK, Function


def borrows_arrays(kernel: Function) -> Function:
    """For a kernel that neither allocates nor returns an array. It then counts no references to its arguments.

    Counting takes an allocation for each array in each call from Python.
    """
    return _with_option(kernel, "_nrt", False)


def inlined(helper: Function) -> Function:
    """For a helper of a hot loop that takes many arrays. LLVM finds it too large to inline, and copies them all."""
    return _with_option(helper, "forceinline", True)


def _with_option(function: Function, name: str, value: bool) -> Function:
    if not (STOCK or numba.config.DISABLE_JIT):
        cast(Any, function).targetoptions[name] = value
    return function
