"""Decodes the tile numbers of a layer or a chunk. Nothing is unpacked beyond the size that it should have."""

import base64
import re
import reprlib
import zlib

import numpy as np
from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.level.optional import decoder

Tiles = NDArray[np.uint32]

_WITHOUT_FLIPS = 0x0FFFFFFF
"""The top four bits flip and turn a tile's picture."""
_NUMBER = re.compile(r"\s*[0-9]{1,10}\s*")
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def decode_tiles(data: object, encoding: str, compression: str, count: int) -> Tiles:
    if isinstance(data, list):
        tiles = _from_numbers(data)
    elif not isinstance(data, str):
        raise LevelError(f"its data is {reprlib.repr(data)}; it must be a list or text. Save it again from Tiled.")
    elif encoding == "base64":
        tiles = _from_bytes(_unpacked(_from_base64(data), compression, 4 * count + 4))
    elif encoding in ("csv", ""):
        words = data.strip().removesuffix(",").split(",", count) if data.strip() else []
        tiles = _from_numbers([int(word) if _NUMBER.fullmatch(word) else word.strip() for word in words[:count]])
        tiles = tiles if len(words) <= count else np.append(tiles, tiles[:1])
    else:
        raise LevelError(f"its encoding is {reprlib.repr(encoding)}. Save it as CSV or Base64.")
    if len(tiles) != count:
        found = f"more than {count:,}" if len(tiles) > count else f"{len(tiles):,}"
        raise LevelError(f"it has {found} tiles, but its size calls for {count:,}. Save it again from Tiled.")
    return tiles & np.uint32(_WITHOUT_FLIPS)


def _from_numbers(numbers: list[object]) -> Tiles:
    for number in numbers:
        if type(number) is not int or not 0 <= number < 1 << 32:
            raise LevelError(f"it has {reprlib.repr(number)} for the number of a tile. Save it again from Tiled.")
    return np.array(numbers, np.uint32)


def _from_base64(data: str) -> bytes:
    try:
        return base64.b64decode("".join(data.split()), validate=True)
    except ValueError as error:
        raise LevelError(f"its Base64 is damaged ({error}). Save it again from Tiled.") from None


def _from_bytes(content: bytes) -> Tiles:
    if len(content) % 4:
        raise LevelError(f"its {len(content):,} bytes are no whole number of tiles. Save it again from Tiled.")
    return np.frombuffer(content, "<u4")


def _unpacked(packed: bytes, compression: str, most: int) -> bytes:
    if compression == "":
        return packed
    if compression == "zstd":
        zstandard = decoder("zstandard", "zstd", "a layer that is compressed with Zstandard")
        try:
            return bytes(zstandard.ZstdDecompressor().stream_reader(packed).read(most))
        except zstandard.ZstdError as error:
            raise _damaged(compression, error) from None
    if compression not in ("zlib", "gzip"):
        raise LevelError(f"its compression is {reprlib.repr(compression)}. Save it with zlib, gzip, Zstandard or none.")
    stream = zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        content = stream.decompress(packed, most)
    except zlib.error as error:
        raise _damaged(compression, error) from None
    if not stream.eof and len(content) < most:
        raise _damaged(compression, "it is cut off")
    return content


def _damaged(compression: str, cause: object) -> LevelError:
    return LevelError(f"its {compression} data is damaged ({cause}). Save it again from Tiled.")
