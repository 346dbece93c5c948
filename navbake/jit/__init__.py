"""Marks functions for numba, which compiles them on first use."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import types

from navbake.jit.cache import KernelCache, cache_folder
from navbake.jit.compiler import HelperCompiler, KernelCompiler

__all__ = ["cache_folder", "helper", "kernel"]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It releases the GIL, and may allocate arrays."""
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A compiled function that only kernels and helpers call. It cannot allocate or return an array.

    In return it counts no references, which would cost more than the work of a small function.
    """
    compiled = numba.njit(no_cpython_wrapper=True, _nrt=False, pipeline_class=HelperCompiler, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        # numba would compile a copy for each literal and each width of integer that a caller passes.
        template = compiled.get_call_template
        compiled.get_call_template = lambda args, named: template(tuple(map(_widened, args)), named)
    return cast(Function, compiled)


def _widened(argument: Any) -> Any:
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.bitwidth < 64 else argument
