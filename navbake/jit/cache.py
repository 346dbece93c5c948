"""Names the folders that keep compiled kernels: one for each module, keyed on all that it is compiled from."""

import functools
import hashlib
import logging
import os
import platform
import re
import sys
import tempfile
import threading
from pathlib import Path

import numba

from navbake.jit.mode import STOCK

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from navbake\.([\w.]+) import", re.MULTILINE)
_unwritable_notice = threading.Lock()
"""Taken, and never released, by the call that logs it."""

PACKAGED = _PACKAGE / "jit" / "compiled"
"""The kernels that a wheel carries. It is laid out like the cache, and is never written."""


@functools.cache
def cache_folder() -> Path:
    """Where compiled kernels are kept: `NAVBAKE_CACHE_DIR`, or else the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("NAVBAKE_CACHE_DIR")
    try:
        return Path(chosen).expanduser().absolute() if chosen else _user_cache() / "navbake"
    except RuntimeError:  # There is no home folder.
        return Path(os.devnull)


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


def folder_name(module: str, processor: str = "") -> str:
    """The name of the folder for a module's kernels."""
    module, compiler = module.removeprefix("navbake."), source_hash("jit.stock" if STOCK else "jit.patched")
    python = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')} {sys.platform} {platform.machine()}"
    key = f"{python} {processor} {numba.__version__} {bool(numba.config.BOUNDSCHECK)} {compiler} {source_hash(module)}"
    return f"{module}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def announce_unwritable(cause: object) -> None:
    """Logs the notice, once in a process."""
    if _unwritable_notice.acquire(blocking=False):
        logging.getLogger("navbake").warning(
            "Compiled kernels cannot be kept (%s). Set NAVBAKE_CACHE_DIR to a folder that can be written.", cause
        )


@functools.cache
def announce_compiling() -> None:
    """Logs the notice, once in a process."""
    logging.getLogger("navbake").warning("Compiling navbake's kernels. Later runs take them from the cache.")
