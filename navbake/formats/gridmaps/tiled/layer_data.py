"""Decodes the gids of a layer or a chunk. Decompression stops just past the declared size."""

import base64
import re
import reprlib
import zlib

import numpy as np
from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.level.extras import import_extra

Gids = NDArray[np.uint32]

_GID_MASK = 0x0FFFFFFF
"""The top four bits flip and rotate a tile's image."""
_NUMBER = re.compile(r"\s*[0-9]{1,10}\s*")
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def decode_tiles(data: object, encoding: str, compression: str, count: int) -> Gids:
    if isinstance(data, list):
        gids = _from_numbers(data)
    elif not isinstance(data, str):
        raise LevelError(f"its data is {reprlib.repr(data)}; it must be a list or text. Save it again from Tiled.")
    elif encoding == "base64":
        gids = _from_bytes(_decompressed(_from_base64(data), compression, 4 * count + 4))
    elif encoding in ("csv", ""):
        words = data.strip().removesuffix(",").split(",", count) if data.strip() else []
        gids = _from_numbers([int(word) if _NUMBER.fullmatch(word) else word.strip() for word in words[:count]])
        gids = gids if len(words) <= count else np.append(gids, gids[:1])  # One too many, to be reported below.
    else:
        raise LevelError(f"its encoding is {reprlib.repr(encoding)}. Save it as CSV or Base64.")
    if len(gids) != count:
        found = f"more than {count:,}" if len(gids) > count else f"{len(gids):,}"
        raise LevelError(f"it has {found} tiles, but its size calls for {count:,}. Save it again from Tiled.")
    return gids & np.uint32(_GID_MASK)


def _from_numbers(numbers: list[object]) -> Gids:
    for number in numbers:
        if type(number) is not int or not 0 <= number < 1 << 32:
            raise LevelError(f"it has {reprlib.repr(number)} for the number of a tile. Save it again from Tiled.")
    return np.array(numbers, np.uint32)


def _from_base64(data: str) -> bytes:
    try:
        return base64.b64decode("".join(data.split()), validate=True)
    except ValueError as error:
        raise LevelError(f"its Base64 is damaged ({error}). Save it again from Tiled.") from None


def _from_bytes(content: bytes) -> Gids:
    if len(content) % 4:
        raise LevelError(f"its {len(content):,} bytes are no whole number of tiles. Save it again from Tiled.")
    return np.frombuffer(content, "<u4")


def _decompressed(compressed: bytes, compression: str, max_bytes: int) -> bytes:
    if compression == "":
        return compressed
    if compression == "zstd":
        zstandard = import_extra("zstandard", "zstd", "a layer that is compressed with Zstandard")
        try:
            return bytes(zstandard.ZstdDecompressor().stream_reader(compressed).read(max_bytes))
        except zstandard.ZstdError as error:
            raise _damaged(compression, error) from None
    if compression not in ("zlib", "gzip"):
        raise LevelError(f"its compression is {reprlib.repr(compression)}. Save it with zlib, gzip, Zstandard or none.")
    stream = zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        content = stream.decompress(compressed, max_bytes)
    except zlib.error as error:
        raise _damaged(compression, error) from None
    if not stream.eof and len(content) < max_bytes:
        raise _damaged(compression, "it is cut off")
    return content


def _damaged(compression: str, cause: object) -> LevelError:
    return LevelError(f"its {compression} data is damaged ({cause}). Save it again from Tiled.")
