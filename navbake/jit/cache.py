"""Names the folders that keep compiled kernels: one for each module, keyed on all that it is compiled from."""

import functools
import hashlib
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from navbake.jit.mode import STOCK

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from navbake\.([\w.]+) import", re.MULTILINE)


@functools.cache
def cache_folder() -> Path:
    """Where compiled kernels are kept: `NAVBAKE_CACHE_DIR`, or else the user's cache folder."""
    chosen = os.environ.get("NAVBAKE_CACHE_DIR")
    try:
        folder = Path(chosen).expanduser().absolute() if chosen else _user_cache() / "navbake"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        logging.getLogger("navbake").warning(
            "Compiled kernels cannot be kept (%s). Set NAVBAKE_CACHE_DIR to a folder that can be written.", error
        )
        return Path(os.devnull)
    return folder


def _user_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or tempfile.gettempdir())
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


@functools.cache
def _source(module: str) -> tuple[bytes, tuple[str, ...]]:
    """A module's text, and the navbake modules that it imports from."""
    path = _PACKAGE.joinpath(*module.split("."))
    text = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    return text.replace(b"\r\n", b"\n"), tuple(name.decode() for name in _IMPORT.findall(text))


@functools.cache
def source_hash(module: str) -> str:
    """A hash of a module and all that it imports from navbake. numba alone would miss a change in another file."""
    modules = [module]
    for name in modules:
        modules.extend(sorted(set(_source(name)[1]) - set(modules)))
    return hashlib.sha256(b"".join(_source(name)[0] for name in modules)).hexdigest()


def _module_folder(module: str) -> Path:
    compiler = source_hash("jit.stock" if STOCK else "jit.patched")
    key = f"{numba.__version__} {numba.config.BOUNDSCHECK} {compiler} {source_hash(module)}"
    return cache_folder() / f"{module}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def kernel_folder(function: Callable[..., Any]) -> Path:
    return _module_folder(function.__module__.removeprefix("navbake."))


def awaits_kernels(module: str) -> bool:
    """Whether there is a cache, and it has none of a module's kernels yet."""
    return cache_folder().is_dir() and not any(_module_folder(module).rglob("*.nbc"))


@functools.cache
def announce_compiling() -> None:
    """Logs the notice, once in a process."""
    logging.getLogger("navbake").warning("Compiling navbake's kernels. Later runs take them from the cache.")
