"""Kernels and helpers on numba as it is shipped, for any release of it.

Only numba's public modules and options are used. A dispatcher's `stats`, `signatures` and `compile` serve the cache
alone, and kernels run without them.
"""

import contextlib
import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from navbake.jit.cache import announce_compiling, announce_unwritable, cache_folder, folder_name
from navbake.jit.checksum import checksum, read_intact
from navbake.jit.interrupts import interrupts_deferred

_CONFIG_LOCK = threading.Lock()


def make_helper(function: Callable[..., Any]) -> Any:
    return register_jitable(error_model="numpy")(function)


@make_helper
def prefetch_record(records: Any, row: int) -> None:
    """Does nothing: numba has no public way to prefetch."""


prefetch_to_l2 = prefetch_record


def kernel_folders(module: str) -> list[Path]:
    """Where a module's kernels are kept. numba itself tells those of different processors apart."""
    return [cache_folder() / folder_name(module)]


def make_kernel(function: Callable[..., Any]) -> Any:
    """numba misses a change in an imported file, so it may only cache in a folder named after all the source."""
    (folder,) = kernel_folders(function.__module__)
    with contextlib.suppress(AttributeError, RuntimeError):  # RuntimeError: numba found no folder that it can write.
        cached = _njit_cached_in(folder, function)
        chosen = Path(cached.stats.cache_path)
        if chosen.is_relative_to(folder):
            return _guard_cache(cached, function, chosen)
    return _guard_cache(_njit(function, cache=False), function, None)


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


def _guard_cache(dispatcher: Any, function: Callable[..., Any], folder: Path | None) -> Any:
    """Announces a compile, keeps damaged files from numba, and compiles anyway where it cannot use the folder."""
    if not hasattr(dispatcher, "compile"):
        return dispatcher
    unguarded, pattern = dispatcher.compile, f"*.{function.__name__}-*.nb[ci]"
    uncached = functools.cache(lambda: _njit(function, cache=False))

    @interrupts_deferred()
    def guarded(signature: Any) -> Any:
        if folder is None:
            announce_compiling()
            announce_unwritable(f"numba cannot use {cache_folder()}")
            return unguarded(signature)
        try:
            if _remove_damaged(list(folder.glob(pattern))):
                announce_compiling()
            compiled = unguarded(signature)
            _add_checksums(list(folder.glob(pattern)))
            return compiled
        except OSError as error:
            announce_unwritable(error)
            is_compiled = tuple(signature) in dispatcher.signatures  # Only saving failed.
            return unguarded(signature) if is_compiled else uncached().compile(signature)

    dispatcher.compile = guarded
    return dispatcher


def _remove_damaged(files: list[Path]) -> bool:
    """Returns whether the kernel's cache is empty or was damaged."""
    damaged = [file for file in files if not read_intact(file)]
    for file in damaged:
        file.unlink(missing_ok=True)
    return bool(damaged or not files)


def _add_checksums(files: list[Path]) -> None:
    """To the files that numba has just written. Another process may have taken one for damaged, and removed it."""
    for file in files:
        if not read_intact(file):
            with contextlib.suppress(FileNotFoundError), file.open("r+b") as stream:
                stream.write(checksum(file.name, stream.read()))
