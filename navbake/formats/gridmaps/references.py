"""Finds a file that another one names."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from navbake.errors import LevelError
from navbake.support.text_files import is_remote, quoted


@contextlib.contextmanager
def referenced(what: str, source: str, referrer: Path) -> Iterator[Path]:
    """The local file. An error in reading it gets its name."""
    try:
        if is_remote(source):
            raise LevelError("only local files are read. Copy it beside the map, and name it by its path.")
        yield referrer.parent / source.replace("\\", "/")
    except LevelError as error:
        raise LevelError(f"its {what} {quoted(source)}: {error}") from None
