"""Packs and unpacks a tile set as RecastDemo writes it. The records are Detour's structs, and their axes are Y-up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.errors import MeshError
from navbake.jit.records import Record, Records, layout

MAGIC = b"TESM"
_TILE_MAGIC, _VERSION, _TILE_VERSION = b"VAND", 1, 7

VERTS_PER_POLYGON = 6
MAX_DETAIL = 255
"""Triangles of one polygon; also its corners and detail vertices together."""
MAX_VERTICES = 0xFFFF
MAX_POLYGONS = 0x7FFF
MAX_AREA = 63
REFERENCE_BITS = 22
"""The bits of a dtPolyRef that the tile index and the polygon index have between them."""
EXT_LINK = 0x8000
"""Marks an edge on a tile's border. The rest of its `neighbours` value is the side."""
SIDES = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)
"""The step to the tile on each side, along x and z."""
SAME_TILE = 0xFF
BORDER_TOLERANCE = 0.01
"""Detour connects edges on a tile border that are this near each other, and overlap by twice as much."""
OFF_MESH_TYPE = 1 << 6
"""Marks the `area` of a polygon that stands for an off-mesh connection."""
Z_UP = int.from_bytes(b"nbZU", "little")
"""The `user` value of tiles that come from a Z-up level."""

SET_HEADER = layout(magic="S4", version="<i4", tiles="<i4", origin="(3,)<f4", size="(2,)<f4", capacities="(2,)<i4")
TILE_HEADER = layout(reference="<u4", size="<i4")
MESH_HEADER = layout(
    magic="S4",
    version="<i4",
    xz="(2,)<i4",
    layer="<i4",
    user="<u4",
    **dict.fromkeys(["polygons", "vertices", "links", "details", "detail_vertices", "detail_triangles"], "<i4"),
    **dict.fromkeys(["bv_tree", "connections", "off_mesh_base"], "<i4"),
    **dict.fromkeys(["height", "radius", "climb"], "<f4"),
    bmin="(3,)<f4",
    bmax="(3,)<f4",
    bv_quant_factor="<f4",
)
POLY = layout(first_link="<u4", vertices="(6,)<u2", neighbours="(6,)<u2", flags="<u2", vertex_count="u1", area="u1")
POLY_DETAIL = layout(first_vertex="<u4", first_triangle="<u4", vertices="u1", triangles="u1")
BV_NODE = layout(bmin="(3,)<u2", bmax="(3,)<u2", item="<i4")
OFF_MESH_CONNECTION = layout(ends="(2,3)<f4", radius="<f4", polygon="<u2", bidirectional="u1", side="u1", user="<u4")
DT_LINK = np.dtype("V12")
"""A connection between two polygons, which Detour fills in as it loads. It is no off-mesh link."""
_POINT, _TRIANGLE = np.dtype(("<f4", 3)), np.dtype(("u1", 4))


class DetourTile(NamedTuple):
    """The header counts the rows of each array, under the same name."""

    header: Record
    vertices: Records
    polygons: Records
    links: Records
    details: Records
    detail_vertices: Records
    detail_triangles: Records
    bv_tree: Records
    connections: Records


_ROW_TYPES = _POINT, POLY, DT_LINK, POLY_DETAIL, _POINT, _TRIANGLE, BV_NODE, OFF_MESH_CONNECTION
_ROWS = dict(zip(DetourTile._fields[1:], _ROW_TYPES, strict=True))


def index_bits(count: int) -> int:
    return (count - 1).bit_length()


def pack(tiles: Sequence[DetourTile], origin: Sequence[float], size: Sequence[float]) -> Iterator[bytes]:
    tile_bits, polygon_bits = index_bits(len(tiles)), index_bits(max(len(tile.polygons) for tile in tiles))
    yield np.array(
        (MAGIC, _VERSION, len(tiles), origin, size, (1 << tile_bits, 1 << polygon_bits)), SET_HEADER
    ).tobytes()
    for index, tile in enumerate(tiles):
        tile.header["magic"], tile.header["version"] = _TILE_MAGIC, _TILE_VERSION
        for name in _ROWS:
            tile.header[name] = len(getattr(tile, name))
        data = tile.header.tobytes()
        data += b"".join(getattr(tile, name).astype(row.base, copy=False).tobytes() for name, row in _ROWS.items())
        salted = 1 << tile_bits | index  # A reference of zero would end the loading.
        yield np.array((salted << polygon_bits, len(data)), TILE_HEADER).tobytes() + data


def unpack(content: bytes) -> list[DetourTile]:
    """The tiles of a file. Their arrays are views of it, so a damaged count cannot cause a large allocation."""
    if len(content) < SET_HEADER.itemsize:
        raise MeshError(f"it is cut off after {len(content)} bytes")
    head, offset, tiles = np.frombuffer(content, SET_HEADER, 1)[0], SET_HEADER.itemsize, []
    if head["magic"] != MAGIC:
        raise MeshError("it does not start as a Detour tile set (MSET) does")
    if head["version"] != _VERSION:
        raise MeshError(f"it is a tile set of version {head['version']}, and only version {_VERSION} is known")
    for index in range(head["tiles"]):
        start = offset + TILE_HEADER.itemsize
        size = int(np.frombuffer(content, TILE_HEADER, 1, offset)[0]["size"]) if start <= len(content) else 0
        if not MESH_HEADER.itemsize <= size <= len(content) - start:
            raise MeshError(f"tile {index} of {head['tiles']} is cut off, or has 64-bit references")
        offset = start + size
        tiles.append(_unpack_tile(memoryview(content)[start:offset], index))
    return tiles


def _unpack_tile(data: memoryview, index: int) -> DetourTile:
    header = np.frombuffer(data, MESH_HEADER, 1)[0]
    if header["magic"] != _TILE_MAGIC or header["version"] != _TILE_VERSION:
        raise MeshError(f"tile {index} is no Detour tile of version {_TILE_VERSION}")
    sizes = [int(header[name]) * row.itemsize for name, row in _ROWS.items()]
    if min(sizes) < 0 or MESH_HEADER.itemsize + sum(sizes) != len(data):
        raise MeshError(f"the counts in tile {index} do not fit its size")
    offsets = np.cumsum([MESH_HEADER.itemsize, *sizes])
    parts = zip(_ROWS.values(), offsets, offsets[1:], strict=False)
    return DetourTile(header, *(np.frombuffer(data[start:end], row) for row, start, end in parts))
