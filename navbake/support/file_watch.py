"""Tells a watcher of each file that is about to be read or written, so that a command can keep its inputs safe."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol


class FileWatcher(Protocol):
    """Either method may raise, to stop the work."""

    force: bool
    """Any file may be replaced."""

    def on_input(self, path: Path) -> None: ...

    def on_output(self, path: Path) -> None: ...


_watcher: ContextVar[FileWatcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: FileWatcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def note_input(path: Path) -> None:
    if watcher := _watcher.get():
        watcher.on_input(path)


def note_output(path: Path) -> None:
    if watcher := _watcher.get():
        watcher.on_output(path)


def is_forced() -> bool:
    watcher = _watcher.get()
    return watcher is not None and watcher.force
