"""The checksum that ends each file of the kernel cache. numba keeps none, and would run damaged machine code.

The files are pickles, and pickle stops reading at the end of its own data.
"""

import zlib
from pathlib import Path

_SIZE = 4


def read_intact(file: Path) -> bytes | None:
    """The file's content, or None if it is damaged, missing or cannot be read."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    return content if content[-_SIZE:] == checksum(file.name, content[:-_SIZE]) else None


def checksum(name: str, content: bytes) -> bytes:
    """It covers the file's name too, so that one file cannot pass for another."""
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(_SIZE, "little")
