"""Keeps baked tiles on disk, each named by a hash of all that it was baked from."""

import hashlib
import struct
from pathlib import Path

import numpy as np

from navbake.baker.tile import BakedTile, baker_version
from navbake.baker.tiles import Tile
from navbake.errors import FileError
from navbake.formats.files import FilePath, checked_path, write_whole
from navbake.geometry.convex import CORNER

_COUNTS = struct.Struct("<3q")
"""Polygons and one, corners, ground triangles."""
_CHECKSUM_SIZE = hashlib.sha256().digest_size


class TileCache:
    """A folder of baked tiles, for `bake(tile_cache=)`. Levels, agents and processes may share one.

    `reused` and `baked` count the tiles of all the bakes that were given this object.
    """

    def __init__(self, folder: FilePath) -> None:
        self._folder = checked_path(folder)
        self.reused = self.baked = 0
        try:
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
        arrays = tile.corner_start, tile.ground_start, tile.corners, tile.ground
        counts = _COUNTS.pack(len(tile.corner_start), len(tile.corners), len(tile.ground))
        body = counts + b"".join(array.tobytes() for array in arrays)
        write_whole(self._path(key), [_checksum(key, body), body], durable=False)
        self.baked += 1

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.tile"


def _key(tile: Tile) -> str:
    # Solids are numbered across the level, so an edit anywhere renumbers them. Only their order matters here.
    solid = tile.faces["solid"]
    solid[:] = np.where(solid < 0, -1, np.unique(solid, return_inverse=True)[1])
    digest = hashlib.sha256(repr((baker_version(), tile.origin, tile.box.tolist(), tile.gauge)).encode())
    digest.update(tile.faces.view(np.uint8).data)
    return digest.hexdigest()[:32]


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def _decoded(body: bytes) -> BakedTile:
    starts, corners, triangles = _COUNTS.unpack_from(body)
    offsets = _COUNTS.size + np.cumsum([0, 8 * starts, CORNER.itemsize * corners])
    corner_start, ground_start = np.frombuffer(body, np.int32, 2 * starts, offsets[0]).reshape(2, -1)
    ground = np.frombuffer(body, np.float64, 9 * triangles, offsets[2]).reshape(-1, 3, 3)
    return BakedTile(corner_start, np.frombuffer(body, CORNER, corners, offsets[1]), ground_start, ground, {})
