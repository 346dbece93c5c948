"""Reads input files, and is the one place where their bytes become text.

The standard library tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte order mark. Statistical detectors
are not used, because they misread short files and single accented names.
"""

import codecs
import contextlib
import json
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from navbake.errors import LevelError
from navbake.support.file_watch import note_input

MAX_FILE_BYTES = 1 << 31


def read_file(path: Path) -> bytes:
    """The whole of a regular file. The caller adds the file's name to any error."""
    note_input(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # A pipe or a device might never end.
            raise LevelError("it is a folder or a device. Give the path of a file.")
        if status.st_size > MAX_FILE_BYTES:
            cause = f"{status.st_size:,} bytes in one file is past the limit of {MAX_FILE_BYTES:,}"
            raise LevelError(f"{cause}. Export less at once, or something simpler.")
        content = path.read_bytes()
    except LevelError:
        raise
    except (OSError, ValueError) as error:
        raise LevelError(f"it cannot be read ({getattr(error, 'strerror', error)}). Check the path.") from None
    if not content:
        raise LevelError("the file is empty. Save it again.")
    if plain_bytes(content[:256], "ignore").startswith(b"version https://git-lfs"):
        raise LevelError("it is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
    return content


def is_remote(reference: str) -> bool:
    """Whether it is a URL or a network path. One letter before a colon is a Windows drive."""
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+:|[/\\]{2}", reference))


def plain_text(content: bytes) -> str:
    """A file's text, with LF line ends and no byte order mark."""
    return decoded(plain_bytes(content))


def plain_bytes(content: bytes, errors: str = "strict") -> bytes:
    """`plain_text` for parsers that work on bytes: ASCII is one byte a character, and names are left to `decoded`."""
    encoding = json.detect_encoding(content)
    if not encoding.startswith("utf-8") and any(content[:4]):  # A file that starts with four zeros is no text.
        content = decoded(content, encoding, errors).encode()
    if not content.isascii():
        content = content.replace(codecs.BOM_UTF8, b"")  # Concatenated files have a mark each.
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n")
        content = content.replace(b"\r\n", b"\n")
        content = content.replace(b"\r", b"\n")
    return content.removesuffix(b"\x1a")  # The end-of-file mark of DOS.


def decoded(text: bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    """Text that should be UTF-8, and is not, is read as Windows-1252."""
    try:
        return text.decode(encoding, errors)
    except UnicodeDecodeError as error:
        if encoding == "utf-8":
            return text.decode("cp1252", "replace")
        raise LevelError(f"its {error.encoding.upper()} text is cut off or damaged. Save it again.") from None


def quoted(text: bytes | str) -> str:
    """The start of some text, in quotes, for a message."""
    start = (text[:200] if isinstance(text, str) else decoded(text[:200])).strip()
    return repr(start if len(start) <= 60 else start[:60] + "...")


@contextlib.contextmanager
def referenced(what: str, source: str, referrer: Path) -> Iterator[Path]:
    """Yields the local path, and adds its name to any LevelError that is raised while it is read."""
    try:
        if is_remote(source):
            raise LevelError("only local files are read. Copy it beside the map, and name it by its path.")
        yield referrer.parent / source.replace("\\", "/")
    except LevelError as error:
        raise LevelError(f"its {what} {quoted(source)}: {error}") from None
