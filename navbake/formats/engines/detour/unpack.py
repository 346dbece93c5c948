"""Unpacks the tile sets of RecastDemo, habitat-sim, DotRecast and recast4j, and a tile on its own."""

from typing import Any, Literal, NamedTuple

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.detour import habitat, structs
from navbake.formats.engines.detour.structs import DetourTile

SIGNATURE = b"TESM|MSET|VAND|DNAV"
"""The magic numbers of a set and a tile, in both byte orders."""
_PORT_VERSION, _PORT_VERSION_WITH_CORNERS = 0x8801, 0x8802
"""Of a set that DotRecast or recast4j packs in its own way. The second also tells how many corners a polygon holds."""
_PORT_TILE, _NO_FIRST_LINK, _WIDE_TREE = 0x8807, 0x8808, 0x8809
"""The versions of their tiles. None has padding or dtLinks, and each keeps the change of the one before."""
_WIDE_TILE_HEADER = np.dtype([("reference", "<u8"), ("size", "<i4")], align=True)
_MAX_CORNERS = 255

ByteOrder = Literal["<", ">"]


class TileSet(NamedTuple):
    tiles: list[DetourTile]
    """Their arrays are views of the file, so a damaged count cannot cause a large allocation."""
    habitat_settings: bytes
    """Empty for another program's file."""


def unpack(content: bytes) -> TileSet:
    order: ByteOrder = ">" if content[:4] in (structs.MAGIC[::-1], structs.TILE_MAGIC[::-1]) else "<"
    if len(content) < structs.MESH_HEADER.itemsize:
        raise MeshError(f"it is cut off after {len(content)} bytes")
    if _starts_tile(content, 0):
        return TileSet([_unpack_tile(memoryview(content), 0, order, structs.VERTS_PER_POLYGON)], b"")
    head, offset = np.frombuffer(content, structs.SET_HEADER.newbyteorder(order), 1)[0], structs.SET_HEADER.itemsize
    if head["magic"] not in (structs.MAGIC, structs.MAGIC[::-1]):
        raise MeshError("it does not start as a Detour tile set (MSET) does")
    version, corners, settings = int(head["version"]), structs.VERTS_PER_POLYGON, b""
    if version not in (structs.VERSION, structs.HABITAT_VERSION, _PORT_VERSION, _PORT_VERSION_WITH_CORNERS):
        raise MeshError(
            f"it is a tile set of version {version}, which is not RecastDemo's, habitat-sim's or DotRecast's"
        )
    if version == _PORT_VERSION_WITH_CORNERS:
        corners, offset = int(np.frombuffer(content, f"{order}i4", 1, offset)[0]), offset + 4
        if not 3 <= corners <= _MAX_CORNERS:
            raise MeshError(f"its polygons are said to hold {corners} corners")
    if version == structs.HABITAT_VERSION and not _starts_tile(content, offset + structs.TILE_HEADER.itemsize):
        settings, offset = content[offset:][: habitat.SETTINGS.itemsize], offset + habitat.SETTINGS.itemsize

    # The file does not tell the width of its references, so the first tile's magic number does.
    entry = structs.TILE_HEADER if _starts_tile(content, offset + structs.TILE_HEADER.itemsize) else _WIDE_TILE_HEADER
    entry, tiles = (np.dtype(_fields(entry)) if version >= _PORT_VERSION else entry).newbyteorder(order), []
    for index in range(head["tiles"]):
        start = offset + entry.itemsize
        size = int(np.frombuffer(content, entry, 1, offset)[0]["size"]) if start <= len(content) else 0
        if not structs.MESH_HEADER.itemsize <= size <= len(content) - start:
            raise MeshError(f"tile {index} of {head['tiles']} is cut off, or not where a tile set has it")
        offset = start + size
        tiles.append(_unpack_tile(memoryview(content)[start:offset], index, order, corners))
    return TileSet(tiles, settings)


def _starts_tile(content: bytes | memoryview, offset: int) -> bool:
    return content[offset : offset + 4] in (structs.TILE_MAGIC, structs.TILE_MAGIC[::-1])


def _fields(record: np.dtype[Any]) -> list[tuple[str, np.dtype[Any]]]:
    """Without the padding."""
    return [(name, record[name]) for name in record.names or ()]


def _unpack_tile(data: memoryview, index: int, order: ByteOrder, corners: int) -> DetourTile:
    header = np.frombuffer(data, structs.MESH_HEADER.newbyteorder(order), 1)[0]
    version = int(header["version"])
    if not _starts_tile(data, 0) or version not in (structs.TILE_VERSION, _PORT_TILE, _NO_FIRST_LINK, _WIDE_TREE):
        raise MeshError(f"tile {index} is no Detour tile of version {structs.TILE_VERSION}")
    for link_size in (12, 16):  # With 32-bit and 64-bit references.
        rows = _row_types(version, corners, link_size)
        counts = [0 if name == "links" and version >= _PORT_TILE else int(header[name]) for name in rows]
        offsets = np.cumsum(
            [header.itemsize, *(count * row.itemsize for count, row in zip(counts, rows.values(), strict=True))]
        )
        if min(counts) >= 0 and offsets[-1] == len(data):
            parts = zip(rows.values(), counts, offsets, strict=False)
            return DetourTile(header, *(np.frombuffer(data, row.newbyteorder(order), *place) for row, *place in parts))
    raise MeshError(f"the counts in tile {index} do not fit its size")


def _row_types(version: int, corners: int, link_size: int) -> dict[str, np.dtype[Any]]:
    ring = np.dtype(("<u2", corners))
    polygon = dict(_fields(structs.POLY)) | {"vertices": ring, "neighbours": ring}
    rows = structs.ROWS | {"links": np.dtype(f"V{link_size}")}
    if version >= _PORT_TILE:
        rows["details"] = np.dtype(_fields(structs.POLY_DETAIL)[:-1])
    if version >= _NO_FIRST_LINK:
        del polygon["first_link"]
    if version >= _WIDE_TREE:
        rows["bv_tree"] = np.dtype([("bmin", "(3,)<i4"), ("bmax", "(3,)<i4"), ("item", "<i4")])
    return rows | {"polygons": np.dtype(list(polygon.items()))}
