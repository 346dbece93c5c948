"""Kernels and helpers on numba with patches to its compiler, which shorten both the compile and the run.

This package subclasses numba's internals, so it is imported only on the releases that `jit.mode` lists. The patches
apply to navbake's functions alone.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import types

from navbake.jit.interrupts import interrupts_deferred
from navbake.jit.patched.compiler import HelperCompiler, KernelCompiler
from navbake.jit.patched.function_cache import KernelCache, kernel_folders as kernel_folders
from navbake.jit.patched.intrinsics import prefetch_record as prefetch_record, prefetch_to_l2 as prefetch_to_l2
from navbake.jit.patched.vector_code import vector_intrinsics as vector_intrinsics

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def make_kernel(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    dispatcher.compile = interrupts_deferred()(dispatcher.compile)
    return dispatcher


def make_helper(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(no_cpython_wrapper=True, _nrt=False, pipeline_class=HelperCompiler, **_OPTIONS)(function)
    # numba would compile a copy for each literal and each width of integer that a caller passes.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, named: template(tuple(map(_widened, args)), named)
    return dispatcher


def _widened(argument: Any) -> Any:
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.bitwidth < 64 else argument
