"""The disk cache of a kernel: one file for each signature, in the folders that `jit.cache` names.

Unlike numba's own it has no index, so any number of processes can fill it at once.
"""

import hashlib
import pickle
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from navbake.jit.cache import PACKAGED, announce_compiling, announce_unwritable, cache_folder, folder_name
from navbake.jit.checksum import checksum, read_intact
from navbake.jit.patched.processor import runnable_processors


def kernel_folders(module: str) -> list[Path]:
    """Where a module's kernels are looked for, the best first. New ones are saved in the first."""
    names = [folder_name(module, processor) for processor in runnable_processors()]
    return [root / name for name in names for root in (cache_folder(), PACKAGED)]


class KernelCache(caching.NullCache):
    """A cache that is damaged or cannot be written costs a compile, never a failure."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._folders = function.__qualname__, kernel_folders(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in self._folders:
            if found := _load(folder / self._file_name(signature), tuple(signature), context):
                return found
        announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Its code holds addresses of this process.
            return
        try:
            _write(self._folders[0] / self._file_name(signature), serialize.dumps(compiled._reduce()))
        except OSError as error:
            announce_unwritable(error)

    def _file_name(self, signature: Any) -> str:
        return f"{self._name}-{hashlib.sha256(str(tuple(signature)).encode()).hexdigest()[:16]}.nbc"


def _load(file: Path, arguments: tuple[Any, ...], context: Any) -> Any:
    if not (content := read_intact(file)):
        return None
    try:
        parts = pickle.loads(content)
    except (ImportError, AttributeError):  # It names a class that has moved.
        return None
    if parts[1].argtypes != arguments:  # Two types may print alike.
        return None
    rtsys.initialize(context)  # numba would load all of its compiler here, of which machine code needs only this.
    return compiler.CompileResult._rebuild(context, *parts)


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_suffix(f".{secrets.token_hex(4)}.tmp")
    try:
        temporary.write_bytes(content + checksum(file.name, content))
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)
