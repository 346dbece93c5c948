"""Detour's structs as records, whose axes are Y-up; and a tile set of them, packed as RecastDemo writes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Longs

MAGIC = b"TESM"
TILE_MAGIC, VERSION, HABITAT_VERSION, TILE_VERSION = b"VAND", 1, 2, 7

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
POLY_DETAIL = layout(first_vertex="<u4", first_triangle="<u4", vertices="u1", triangles="u1", padding="u2")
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
ROWS = dict(zip(DetourTile._fields[1:], _ROW_TYPES, strict=True))


def index_bits(count: int) -> int:
    return (count - 1).bit_length()


def tile_references(tiles: Sequence[DetourTile]) -> Longs:
    """Each is also the dtPolyRef of its tile's first polygon. The salt is 1: a reference of zero ends the loading."""
    salted = 1 << index_bits(len(tiles)) | np.arange(len(tiles))
    return np.asarray(salted << index_bits(max(len(tile.polygons) for tile in tiles)))


def pack(tiles: Sequence[DetourTile], origin: Sequence[float], size: float, settings: bytes) -> Iterator[bytes]:
    """With `settings` it is for habitat-sim, which takes every slot of the set to hold a tile."""
    slots = len(tiles) if settings else 1 << index_bits(len(tiles))
    capacities = slots, 1 << index_bits(max(len(tile.polygons) for tile in tiles))
    version = HABITAT_VERSION if settings else VERSION
    yield np.array((MAGIC, version, len(tiles), origin, (size, size), capacities), SET_HEADER).tobytes() + settings
    for tile, reference in zip(tiles, tile_references(tiles).tolist(), strict=True):
        tile.header["magic"], tile.header["version"] = TILE_MAGIC, TILE_VERSION
        for name in ROWS:
            tile.header[name] = len(getattr(tile, name))
        data = tile.header.tobytes()
        data += b"".join(getattr(tile, name).astype(row.base, copy=False).tobytes() for name, row in ROWS.items())
        yield np.array((reference, len(data)), TILE_HEADER).tobytes() + data
