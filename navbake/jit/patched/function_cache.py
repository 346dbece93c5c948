"""numba's disk cache of a function, kept in the folder that `jit.cache` names."""

import sys
from collections.abc import Callable
from typing import Any

from numba.core import caching

from navbake.jit.cache import announce_compiling, kernel_folder


class _KernelLocator(caching._CacheLocator):
    """Names folders by content, so that a cache outlives a reinstall and can be moved between checkouts."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = function.__code__.co_filename
        self._folder = kernel_folder(function)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return "kernel"


class _KernelCacheImpl(caching.CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._locator = _KernelLocator(function)
        self._filename_base = self.get_filename_base(function.__qualname__, getattr(sys, "abiflags", ""))


class KernelCache(caching.FunctionCache):
    """A cache that is damaged or cannot be written costs a compile, never a failure."""

    _impl_class = _KernelCacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # A cut-off entry can fail to unpickle in any way.
            found = None
        if found is None:
            announce_compiling()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            pass
        except Exception:  # The index is damaged: start it again.
            self.flush()
            super().save_overload(signature, compiled)
