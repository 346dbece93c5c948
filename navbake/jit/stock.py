"""Kernels and helpers on numba as it is shipped, for any release of it.

Only numba's public modules and options are used. A dispatcher's `stats` and `compile` serve the cache alone, and
kernels run without them.
"""

import contextlib
import functools
import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from navbake.jit.cache import announce_compiling, kernel_folder

_CONFIG_LOCK = threading.Lock()


def make_helper(function: Callable[..., Any]) -> Any:
    return register_jitable(error_model="numpy")(function)


@make_helper
def prefetch_record(records: Any, row: int) -> None:
    """Does nothing: numba has no public way to prefetch."""


def make_kernel(function: Callable[..., Any]) -> Any:
    """numba misses a change in an imported file, so it may only cache in a folder named after all the source."""
    folder = kernel_folder(function)
    with contextlib.suppress(AttributeError, RuntimeError):  # RuntimeError: numba found no folder that it can write.
        cached = _njit_cached_in(folder, function)
        chosen = Path(cached.stats.cache_path)
        if chosen.is_relative_to(folder):
            return _guard_cache(cached, function, lambda: list(chosen.glob(f"*.{function.__name__}-*")))
    return _guard_cache(_njit(function, cache=False), function, lambda: [])


def _njit(function: Callable[..., Any], *, cache: bool) -> Any:
    return numba.njit(nogil=True, error_model="numpy", cache=cache)(function)


def _njit_cached_in(folder: Path, function: Callable[..., Any]) -> Any:
    """numba reads `CACHE_DIR` when it decorates a function, so the user's own functions keep their folder."""
    with _CONFIG_LOCK:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return _njit(function, cache=True)
        finally:
            numba.config.CACHE_DIR = users_folder


def _guard_cache(dispatcher: Any, function: Callable[..., Any], cache_files: Callable[[], list[Path]]) -> Any:
    """Announces a compile, and tries again where numba would fail on a cache that is damaged, unreadable or full."""
    if not hasattr(dispatcher, "compile"):
        return dispatcher
    unguarded = dispatcher.compile
    uncached = functools.cache(lambda: _njit(function, cache=False))

    def guarded(signature: Any) -> Any:
        if not cache_files():
            announce_compiling()
        try:
            return unguarded(signature)
        except (EOFError, pickle.UnpicklingError):
            for file in cache_files():
                file.unlink(missing_ok=True)
            announce_compiling()
        except OSError:
            pass  # If only saving failed, the second try finds the code in memory.
        try:
            return unguarded(signature)
        except OSError:
            return uncached().compile(signature)

    dispatcher.compile = guarded
    return dispatcher
