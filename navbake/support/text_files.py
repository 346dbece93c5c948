"""Reads an input file, and evens out the ways in which people save text."""

import codecs
import stat
from pathlib import Path

from navbake.errors import LevelError
from navbake.support.size_limits import check_limit

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def read_file(path: Path) -> bytes:
    """All of a regular file. The errors leave it to the caller to name the file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # A pipe or a device might never end.
            raise LevelError("it is a folder or a device. Give the path of a file.")
        check_limit("bytes in one file", status.st_size)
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


def plain_bytes(content: bytes, errors: str = "strict") -> bytes:
    """Text in which ASCII is one byte a letter and lines end in LF, with no byte order mark."""
    if encoding := _wide_encoding(content):
        try:
            content = content.decode(encoding, errors).encode()
        except UnicodeDecodeError:
            raise LevelError(f"its {encoding.upper()} text is cut off or damaged. Save it again.") from None
    if not content.isascii():
        content = content.replace(codecs.BOM_UTF8, b"")  # Files that were joined have a mark each.
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n")
        content = content.replace(b"\r\n", b"\n")
        content = content.replace(b"\r", b"\n")
    return content.removesuffix(b"\x1a")  # The end-of-file mark of DOS.


def decoded(text: bytes) -> str:
    """UTF-8, or failing that the Western code page of Windows."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def quoted(text: bytes | str) -> str:
    """The start of some text, for a message."""
    start = (text[:200] if isinstance(text, str) else decoded(text[:200])).strip()
    return repr(start if len(start) <= 60 else start[:60] + "...")


def _wide_encoding(content: bytes) -> str | None:
    """Told by the mark, or else by the zeros round a first letter that is ASCII."""
    for encoding in _WIDE_ENCODINGS:
        first = content[: len(" ".encode(encoding))].decode(encoding, "replace")
        if first == "\ufeff" or "\0" < first < "\x80":
            return encoding
    return None
