"""Keeps baked tiles on disk, each named by a hash of all that it was baked from."""

import contextlib
import hashlib
import os
import struct
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from navbake.baker.heightfield.solid_cells import CELLS_IN_SOLID
from navbake.baker.holes import HOLE
from navbake.baker.tile import BakedTile, TileInput
from navbake.errors import FileError
from navbake.geometry.hertel_mehlhorn import CORNER
from navbake.jit.cache import source_hash
from navbake.polymesh.outline import OUTLINE_PART
from navbake.settings import checked_number
from navbake.support.atomic_write import FilePath, checked_path, write_whole
from navbake.support.warn import warn

_COUNTS = struct.Struct("<7q")
"""The lengths of the arrays of a `BakedTile`."""
_DTYPES: tuple[DTypeLike, ...] = np.int32, CORNER, np.int32, "(3,3)f8", CELLS_IN_SOLID, HOLE, OUTLINE_PART
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_KEY_SIZE = 32
DEFAULT_MAX_BYTES = 2 << 30


class TileCache:
    """A folder of baked tiles, for `bake(tile_cache=)`. Levels, agents and processes may share one.

    `reused` and `baked` count the tiles of all the bakes that were given this object. The folder is kept under
    `max_bytes` by deleting the tiles that were used longest ago.
    """

    def __init__(self, folder: FilePath, max_bytes: float = DEFAULT_MAX_BYTES) -> None:
        if isinstance(folder, str) and not folder:  # An unset shell variable would fill the current folder with tiles.
            raise FileError("The tile cache's name is empty. Name a folder.")
        self._files = TileFiles(checked_path(folder), checked_number("max_bytes", max_bytes))
        self.reused = self.baked = 0

    def __repr__(self) -> str:
        return f"<TileCache {str(self._files.folder)!r}: {self.reused} tiles reused, {self.baked} baked>"


class TileFiles:
    """Reads and writes the files of a `TileCache`."""

    def __init__(self, folder: Path, max_bytes: float) -> None:
        self.folder, self._max_bytes, self._has_warned = folder, max_bytes, False
        self._room = 0.0
        """The bytes that may be written before the folder is measured again."""
        try:
            self.folder = folder.absolute()
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"Cannot keep tiles in {self.folder}: {error.strerror}. Name a folder.") from error

    def read(self, key: str) -> BakedTile | None:
        body = self.read_file(file_name(key))
        return None if body is None else _decoded(body)

    def write(self, key: str, tile: BakedTile) -> None:
        arrays = tile[:-1]
        self.write_file(file_name(key), _COUNTS.pack(*map(len, arrays)) + b"".join(each.tobytes() for each in arrays))

    def read_file(self, name: str) -> bytes | None:
        """None if the file is missing or damaged."""
        file = self.folder / name
        try:
            content = file.read_bytes()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(file)
        checksum, body = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
        return body if checksum == _checksum(name, body) else None

    def write_file(self, name: str, body: bytes) -> None:
        """A full disk or a read-only folder gives one warning, and does not fail the bake."""
        with contextlib.suppress(OSError):  # Deleting the folder is the way to empty it, at any time.
            self.folder.mkdir(parents=True, exist_ok=True)
        try:
            write_whole(self.folder / name, [_checksum(name, body), body], durable=False)
        except FileError as error:
            if not self._has_warned:
                self._has_warned = True
                warn(f"Not all tiles are kept, so the next bake will redo them. {error}")
        self._room -= _CHECKSUM_SIZE + len(body)
        if self._room < 0:
            self._trim()

    def _trim(self) -> None:
        """Deletes a little more than it must, so that it seldom lists the folder."""
        files = []
        for file in self.folder.glob(f"{'[0-9a-f]' * _KEY_SIZE}.tile"):
            with contextlib.suppress(OSError):  # Another process may have deleted it.
                status = file.stat()
                files.append((status.st_mtime_ns, status.st_size, file))
        total = sum(size for _, size, _ in files)
        for _, size, file in sorted(files) if total > self._max_bytes else ():
            if total > 0.9 * self._max_bytes:
                total -= size
                with contextlib.suppress(OSError):
                    file.unlink()
        self._room = self._max_bytes - total


def file_name(digest: str) -> str:
    """For a tile's polygons, or for its links."""
    return f"{digest[:_KEY_SIZE]}.tile"


def files_of(cache: TileCache) -> TileFiles:
    return cache._files  # noqa: SLF001


def tile_key(tile: TileInput) -> str:
    code = source_hash("baker.tiling.cache")  # The layout of a file, and through the imports all that bakes a tile.
    digest = hashlib.sha256(repr((code, tile.origin, tile.box.tolist(), tile.config)).encode())
    digest.update(tile.faces.view(np.uint8).data)
    return digest.hexdigest()[:_KEY_SIZE]


def _checksum(name: str, body: bytes) -> bytes:
    return hashlib.sha256(name.encode() + body).digest()


def _decoded(body: bytes) -> BakedTile:
    arrays, offset = [], _COUNTS.size
    for dtype, count in zip(_DTYPES, _COUNTS.unpack_from(body), strict=True):
        arrays.append(np.frombuffer(body, dtype, count, offset).copy())
        offset += arrays[-1].nbytes
    return BakedTile._make([*arrays, {}])
