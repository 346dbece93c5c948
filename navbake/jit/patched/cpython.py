"""Spares numba's compiler, which is written in Python, two of CPython's costs."""

import gc
from collections.abc import Callable
from typing import Any

_STACK_WORDS = 1 << 15


def run_compiler(compile_function: Callable[[Any], Any], function: Any) -> Any:
    """Returns `compile_function(function)`.

    A compile makes many objects in cycles, which live until it ends. So the garbage collector runs only then, while
    they are still in the processor's cache.

    CPython keeps its frames in chunks of 16 kB. Each call that passes the end of one maps another, and unmaps it on
    return, which took a tenth of a compile. This frame is made so large that its chunk has room for all the others.
    """
    running = gc.isenabled()
    gc.disable()
    try:
        return compile_function(function)
    finally:
        gc.collect(0)
        if running:
            gc.enable()


run_compiler.__code__ = run_compiler.__code__.replace(co_stacksize=_STACK_WORDS)
