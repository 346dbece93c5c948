"""Keeps baked tiles on disk, each named by a hash of all that it was baked from."""

import contextlib
import hashlib
import struct
from pathlib import Path

import numpy as np

from navbake.baker.tile import BakedTile
from navbake.baker.tiling.split import Tile
from navbake.errors import FileError
from navbake.geometry.hertel_mehlhorn import CORNER
from navbake.jit.cache import source_hash
from navbake.support.atomic_write import FilePath, checked_path, write_whole
from navbake.support.warn import warn

_COUNTS = struct.Struct("<3q")
"""Polygons and one, corners, ground triangles."""
_CHECKSUM_SIZE = hashlib.sha256().digest_size


class TileCache:
    """A folder of baked tiles, for `bake(tile_cache=)`. Levels, agents and processes may share one.

    `reused` and `baked` count the tiles of all the bakes that were given this object.
    """

    def __init__(self, folder: FilePath) -> None:
        if isinstance(folder, str) and not folder:  # An unset shell variable would fill the current folder with tiles.
            raise FileError("The tile cache's name is empty. Name a folder.")
        self._folder, self._has_warned = checked_path(folder), False
        self.reused = self.baked = 0
        try:
            self._folder = self._folder.absolute()
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"Cannot keep tiles in {self._folder}: {error.strerror}. Name a folder.") from error

    def __repr__(self) -> str:
        return f"<TileCache {str(self._folder)!r}: {self.reused} tiles reused, {self.baked} baked>"

    def _find(self, tile: Tile) -> tuple[str, BakedTile | None]:
        """The tile's key, and its result if that is here. A damaged file is as good as none."""
        key = _key(tile)
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return key, None
        checksum, body = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
        if checksum != _checksum(key, body):
            return key, None
        self.reused += 1
        return key, _decoded(body)

    def _keep(self, key: str, tile: BakedTile) -> None:
        """A full disk or a read-only folder costs the next bake its time, and this one nothing."""
        arrays = tile.corner_start, tile.detail_start, tile.corners, tile.ground
        counts = _COUNTS.pack(len(tile.corner_start), len(tile.corners), len(tile.ground))
        body = counts + b"".join(array.tobytes() for array in arrays)
        self.baked += 1
        with contextlib.suppress(OSError):  # Deleting the folder is the way to empty it, at any time.
            self._folder.mkdir(parents=True, exist_ok=True)
        try:
            write_whole(self._path(key), [_checksum(key, body), body], durable=False)
        except FileError as error:
            if not self._has_warned:
                self._has_warned = True
                warn(f"Not all tiles are kept, so the next bake will redo them. {error}")

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.tile"


def _key(tile: Tile) -> str:
    # Solids are numbered across the level, so an edit anywhere renumbers them. Only their order matters here.
    solid = tile.faces["solid"]
    solid[:] = np.where(solid < 0, -1, np.unique(solid, return_inverse=True)[1])
    code = source_hash("baker.tiling.cache")  # The layout of a file, and through the imports all that bakes a tile.
    digest = hashlib.sha256(repr((code, tile.origin, tile.box.tolist(), tile.gauge)).encode())
    digest.update(tile.faces.view(np.uint8).data)
    return digest.hexdigest()[:32]


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def _decoded(body: bytes) -> BakedTile:
    starts, corners, triangles = _COUNTS.unpack_from(body)
    offsets = _COUNTS.size + np.cumsum([0, 8 * starts, CORNER.itemsize * corners])
    corner_start, detail_start = np.frombuffer(body, np.int32, 2 * starts, offsets[0]).reshape(2, -1)
    ground = np.frombuffer(body, np.float64, 9 * triangles, offsets[2]).reshape(-1, 3, 3)
    return BakedTile(corner_start, np.frombuffer(body, CORNER, corners, offsets[1]), detail_start, ground, {})
