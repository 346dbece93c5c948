"""Marks functions for numba, which compiles them on first use.

`@kernel` marks a function that Python calls. It releases the GIL, may allocate arrays, and is cached on disk.
`@helper` marks one that only kernels and helpers call. It must not allocate or return an array, so that the
patched compiler can leave reference counting out of it.

`patched` and `stock` each implement both, with the same results. `mode` chooses between them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from navbake.jit.cache import cache_folder
from navbake.jit.mode import STOCK

if STOCK or numba.config.DISABLE_JIT:
    from navbake.jit.stock import kernel_folders, make_helper, make_kernel, prefetch_record, prefetch_to_l2
else:
    from navbake.jit.patched import kernel_folders, make_helper, make_kernel, prefetch_record, prefetch_to_l2

__all__ = ["STOCK", "cache_folder", "helper", "kernel", "lacks_kernels", "prefetch_record", "prefetch_to_l2"]

Function = TypeVar("Function", bound=Callable[..., Any])

_kernel_modules: set[str] = set()


def kernel(function: Function) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    _kernel_modules.add(function.__module__)
    return cast(Function, make_kernel(function))


def helper(function: Function) -> Function:
    return function if numba.config.DISABLE_JIT else cast(Function, make_helper(function))


def lacks_kernels(package: str = "navbake") -> bool:
    """Whether a module that is imported, of this package or this name, has kernels but none of them on disk."""
    modules = [module for module in tuple(_kernel_modules) if f"{module}.".startswith(f"{package}.")]
    return not all(any(any(folder.rglob("*.nbc")) for folder in kernel_folders(module)) for module in modules)
