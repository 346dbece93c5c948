"""Checks output paths, and writes a file atomically: whole or not at all."""

import contextlib
import os
import reprlib
import secrets
import stat
from collections.abc import Iterable
from pathlib import Path

from navbake.errors import FileError
from navbake.support.file_watch import note_output

FilePath = str | os.PathLike[str]


def checked_path(path: FilePath) -> Path:
    try:
        checked = Path(path)
    except TypeError:
        raise FileError(f"The path is {reprlib.repr(path)}; it must be a string or a pathlib.Path.") from None
    if "\0" in str(checked):
        raise FileError(f"The path {str(checked)!r} holds a null character; remove it.")
    return checked


def write_whole(path: FilePath, parts: Iterable[bytes], durable: bool = True) -> None:
    """Writes a temporary file and renames it, so that a failed or killed write leaves the old file intact.

    With `durable` False there is no fsync, so a power cut may damage the file.
    """
    given = checked_path(path)
    check_writable(given)
    try:
        _replace(Path(os.path.realpath(given)), parts, durable)  # A symbolic link is written through, not replaced.
    except OSError as error:
        raise FileError(f"Cannot write {given}: {error.strerror or error}.") from error


def check_writable(path: Path) -> None:
    """Finds the faults of a path that show before any writing."""
    note_output(path)
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise FileError(f"Cannot write {path}: it is not a regular file. Give the name of a file.")
    if not os.path.isdir(folder := os.path.dirname(target)):
        raise FileError(f"Cannot write {path}: there is no folder {folder}. Make it first.")


def _replace(target: Path, parts: Iterable[bytes], durable: bool) -> None:
    temporary = target.with_name(f".navbake-{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.writelines(parts)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
