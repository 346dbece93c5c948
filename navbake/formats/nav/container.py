"""The container of a .nav file: a header, named sections and a SHA-256 checksum. See docs/nav-format.md."""

import contextlib
import hashlib
import json
import struct
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from navbake.errors import FileError
from navbake.support.file_watch import note_input

MAGIC = b"\x89NAV\r\n\x1a\n"
VERSION = 1

_HEADER = struct.Struct("<8sIIQ")
"""Magic, version, number of sections, size of the file."""
_SECTION = struct.Struct("<16sQQ")
"""Name, flags, size of the content."""
_REQUIRED = 1
CHECKSUM_SIZE = 32


def pack(sections: Mapping[str, bytes], optional: Collection[str] = ()) -> list[bytes]:
    """The parts of a file that holds these sections. All but the `optional` ones are marked as required."""
    parts = []
    for name, content in sections.items():
        flags = 0 if name in optional else _REQUIRED
        parts += [_SECTION.pack(name.encode("ascii"), flags, len(content)), content, bytes(-len(content) % 8)]
    parts.insert(0, _HEADER.pack(MAGIC, VERSION, len(sections), _HEADER.size + sum(map(len, parts)) + CHECKSUM_SIZE))
    checksum = hashlib.sha256()
    for part in parts:
        checksum.update(part)
    return [*parts, checksum.digest()]


def unpack(path: Path, known: Collection[str]) -> dict[str, memoryview]:
    """The sections of a file that have these names. Others are skipped, unless they are marked as required."""
    body, count = _checked_body(path)
    sections, offset = {}, _HEADER.size
    for _ in range(count):
        if offset + _SECTION.size > len(body):
            raise damaged(path, "it has fewer sections than its header says")
        padded_name, flags, size = _SECTION.unpack_from(body, offset)
        name, offset = padded_name.rstrip(b"\0").decode("ascii", "replace"), offset + _SECTION.size
        if name in sections:
            raise damaged(path, f"it has two sections named {name!r}")
        if name in known:
            sections[name] = body[offset : offset + size]
        elif flags & _REQUIRED:
            raise FileError(f"{path} has a section {name!r} from a newer navbake. Upgrade navbake to read it.")
        offset += size + -size % 8
    if offset != len(body):
        raise damaged(path, "its sections do not add up to its size")
    return sections


def is_nav_file(path: Path) -> bool:
    """Whether it is a regular file that starts as a .nav file does."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def encode_array(array: NDArray[Any], dtype: DTypeLike) -> bytes:
    """Adding zero turns -0.0 into 0.0, so that equal meshes give equal bytes."""
    return bytes((array + 0).astype(np.dtype(dtype).base, copy=False).tobytes())


def decode_array(path: Path, sections: Mapping[str, memoryview], name: str, dtype: DTypeLike) -> NDArray[Any]:
    """A new array. `dtype` is that of a whole row."""
    if name not in sections:
        raise damaged(path, f"it lacks the section {name!r}")
    if len(sections[name]) % np.dtype(dtype).itemsize:
        raise damaged(path, f"its section {name!r} ends within a row")
    rows = np.frombuffer(sections[name], dtype)
    return rows.astype(rows.dtype.newbyteorder("="))


def damaged(path: Path, fault: str) -> FileError:
    return FileError(f"{path} is damaged: {fault}. Restore it, or bake it again.")


def fault_of(error: Exception) -> str:
    """A message without its advice, which is for a user's own arguments and not for a file's."""
    return str(error).partition(";")[0].rstrip(".")


def unreadable(path: Path, section: str, error: Exception) -> FileError:
    return damaged(path, f"its section {section!r} cannot be read ({type(error).__name__}: {error})")


def canonical_json(value: object, **options: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False, **options).encode()


def _checked_body(path: Path) -> tuple[memoryview, int]:
    """All of a file but its checksum, and its number of sections."""
    note_input(path)
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER.size)
            _check_magic(path, header)
            content = memoryview(header + file.read())
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from error
    if len(content) < _HEADER.size + CHECKSUM_SIZE:
        raise damaged(path, f"it is cut off after {len(content)} bytes")
    _, version, count, size = _HEADER.unpack(header)
    if version > VERSION:
        raise FileError(
            f"{path} has format version {version}, but this navbake reads up to {VERSION}. Upgrade navbake."
        )
    if len(content) != size:
        raise damaged(path, f"it {'is cut off at' if len(content) < size else 'has'} {len(content)} bytes, not {size}")
    body = content[:-CHECKSUM_SIZE]
    if hashlib.sha256(body).digest() != bytes(content[-CHECKSUM_SIZE:]):
        raise damaged(path, "its checksum does not match")
    if version == 0:
        raise damaged(path, "its format version is 0")
    return body, count


def _check_magic(path: Path, header: bytes) -> None:
    if not header:
        raise damaged(path, "it is empty")
    if header.startswith(b"version https://git-lfs"):
        raise FileError(f"{path} is a Git LFS pointer, not the mesh itself. Run `git lfs pull`.")
    if not MAGIC.startswith(header[: len(MAGIC)]):
        if header.startswith(MAGIC[:4]):
            raise damaged(path, "its line ends were changed, as if it were text")
        raise FileError(f"{path} is not a .nav file. If it is a level, make a mesh of it with `navbake bake`.")
