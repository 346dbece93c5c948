"""The bytes of a tile set, as RecastDemo writes it. Its axes are Y-up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.errors import MeshError
from navbake.jit.records import Record, Records, layout

MAGIC = b"TESM"
_TILE_MAGIC, _VERSION, _TILE_VERSION = b"VAND", 1, 7

MOST_CORNERS = 6
MOST_DETAIL = 255
"""Triangles of one polygon; also its corners and detail vertices together."""
MOST_VERTICES = 0xFFFF
MOST_POLYGONS = 0x7FFF
MOST_AREA = 63
REFERENCE_BITS = 22
"""For the number of a tile and that of a polygon in it."""
PORTAL = 0x8000
"""Marks an edge on a tile's border. The rest of its `neighbours` value is the side."""
SIDES = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)
"""The step to the tile on each side, along x and z."""
SAME_TILE = 0xFF
PORTAL_SLACK = 0.01
"""Edges this near each other meet. They must overlap by twice as much."""
IS_LINK = 1 << 6
"""Marks the `area` of a polygon that stands for an off-mesh connection."""
Z_UP = int.from_bytes(b"nbZU", "little")
"""The `user` value of tiles that come from a Z-up level."""

SET = layout(magic="S4", version="<i4", tiles="<i4", origin="(3,)<f4", size="(2,)<f4", most="(2,)<i4")
ENTRY = layout(reference="<u4", size="<i4")
HEADER = layout(
    magic="S4",
    version="<i4",
    place="(2,)<i4",
    layer="<i4",
    user="<u4",
    **dict.fromkeys(["polygons", "vertices", "joins", "details", "detail_vertices", "detail_triangles"], "<i4"),
    **dict.fromkeys(["tree", "links", "first_link"], "<i4"),
    **dict.fromkeys(["height", "radius", "climb"], "<f4"),
    low="(3,)<f4",
    high="(3,)<f4",
    tree_scale="<f4",
)
POLYGON = layout(join="<u4", vertices="(6,)<u2", neighbours="(6,)<u2", flags="<u2", corners="u1", area="u1")
DETAIL = layout(first_vertex="<u4", first_triangle="<u4", vertices="u1", triangles="u1")
NODE = layout(low="(3,)<u2", high="(3,)<u2", item="<i4")
LINK = layout(ends="(2,3)<f4", radius="<f4", polygon="<u2", two_way="u1", side="u1", user="<u4")
JOIN = np.dtype("V12")
"""Room that Detour fills as it loads."""
_POINT, _TRIANGLE = np.dtype(("<f4", 3)), np.dtype(("u1", 4))


class Tile(NamedTuple):
    """The header counts the rows of each array, under the same name."""

    header: Record
    vertices: Records
    polygons: Records
    joins: Records
    details: Records
    detail_vertices: Records
    detail_triangles: Records
    tree: Records
    links: Records


_ROWS = dict(zip(Tile._fields[1:], (_POINT, POLYGON, JOIN, DETAIL, _POINT, _TRIANGLE, NODE, LINK), strict=True))


def bits(count: int) -> int:
    return (count - 1).bit_length()


def pack(tiles: Sequence[Tile], origin: Sequence[float], size: Sequence[float]) -> Iterator[bytes]:
    tile_bits, polygon_bits = bits(len(tiles)), bits(max(len(tile.polygons) for tile in tiles))
    yield np.array((MAGIC, _VERSION, len(tiles), origin, size, (1 << tile_bits, 1 << polygon_bits)), SET).tobytes()
    for number, tile in enumerate(tiles):
        tile.header["magic"], tile.header["version"] = _TILE_MAGIC, _TILE_VERSION
        for name in _ROWS:
            tile.header[name] = len(getattr(tile, name))
        data = tile.header.tobytes()
        data += b"".join(getattr(tile, name).astype(row.base, copy=False).tobytes() for name, row in _ROWS.items())
        salted = 1 << tile_bits | number  # A reference of zero would end the loading.
        yield np.array((salted << polygon_bits, len(data)), ENTRY).tobytes() + data


def unpack(content: bytes) -> list[Tile]:
    """The arrays are views of the content, so no count in it can ask for memory."""
    if len(content) < SET.itemsize:
        raise MeshError(f"it is cut off after {len(content)} bytes")
    head, offset, tiles = np.frombuffer(content, SET, 1)[0], SET.itemsize, []
    if head["magic"] != MAGIC:
        raise MeshError("it does not start as a Detour tile set (MSET) does")
    if head["version"] != _VERSION:
        raise MeshError(f"it is a tile set of version {head['version']}, and only version {_VERSION} is known")
    for number in range(head["tiles"]):
        start = offset + ENTRY.itemsize
        size = int(np.frombuffer(content, ENTRY, 1, offset)[0]["size"]) if start <= len(content) else 0
        if not HEADER.itemsize <= size <= len(content) - start:
            raise MeshError(f"tile {number} of {head['tiles']} is cut off, or has 64-bit references")
        offset = start + size
        tiles.append(_tile(memoryview(content)[start:offset], number))
    return tiles


def _tile(data: memoryview, number: int) -> Tile:
    header = np.frombuffer(data, HEADER, 1)[0]
    if header["magic"] != _TILE_MAGIC or header["version"] != _TILE_VERSION:
        raise MeshError(f"tile {number} is no Detour tile of version {_TILE_VERSION}")
    sizes = [int(header[name]) * row.itemsize for name, row in _ROWS.items()]
    if min(sizes) < 0 or HEADER.itemsize + sum(sizes) != len(data):
        raise MeshError(f"the counts in tile {number} do not fit its size")
    offsets = np.cumsum([HEADER.itemsize, *sizes])
    parts = zip(_ROWS.values(), offsets, offsets[1:], strict=False)
    return Tile(header, *(np.frombuffer(data[start:end], row) for row, start, end in parts))
