"""Keeps compiled kernels on disk, keyed on all the source that they are compiled from."""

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
from numba.core import caching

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


def _fingerprint(module: str) -> str:
    inputs = f"{numba.__version__} {numba.config.BOUNDSCHECK} {source_hash(module)}"
    return hashlib.sha256(inputs.encode()).hexdigest()[:16]


def _folder_of(module: str) -> Path:
    return cache_folder() / f"{module}-{_fingerprint(module)}"


def awaits_kernels(module: str) -> bool:
    """Whether there is a cache, and it has none of a module's kernels yet."""
    return cache_folder().is_dir() and not any(_folder_of(module).glob("*.nbc"))


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("navbake").warning("Compiling navbake's kernels. Later runs take them from the cache.")


class _Locator(caching._CacheLocator):
    """Names folders by content, so that a cache outlives a reinstall and can be moved between checkouts."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._module = function.__module__.removeprefix("navbake.")

    def get_cache_path(self) -> str:
        return str(_folder_of(self._module))

    def get_source_stamp(self) -> str:
        return _fingerprint(self._module)

    def get_disambiguator(self) -> str:
        return "kernel"


class _Storage(caching.CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._locator = _Locator(function, function.__code__.co_filename)
        self._filename_base = self.get_filename_base(function.__qualname__, getattr(sys, "abiflags", ""))


class KernelCache(caching.FunctionCache):
    """A cache that is damaged or cannot be written costs a compile, never a failure."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # A cut-off entry can fail to unpickle in any way.
            found = None
        if found is None:
            _announce_compiling()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            pass
        except Exception:  # The index is damaged: start it again.
            self.flush()
            super().save_overload(signature, compiled)
