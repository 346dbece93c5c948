"""Resolves a path that one file gives for another, such as a map's tileset or image."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from navbake.errors import LevelError
from navbake.support.text_files import is_remote, quoted


@contextlib.contextmanager
def referenced(what: str, source: str, referrer: Path) -> Iterator[Path]:
    """Yields the local path, and adds its name to any LevelError that is raised while it is read."""
    try:
        if is_remote(source):
            raise LevelError("only local files are read. Copy it beside the map, and name it by its path.")
        yield referrer.parent / source.replace("\\", "/")
    except LevelError as error:
        raise LevelError(f"its {what} {quoted(source)}: {error}") from None
