"""Reads a Detour tile set, and connects its polygons and tiles as Detour would."""

import itertools
from typing import NamedTuple

import numpy as np

from navbake.errors import FileError, MeshError
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.habitat import habitat_agent
from navbake.formats.engines.detour.off_mesh_ends import snapped_links
from navbake.formats.engines.detour.poly_flags import disabled_flag
from navbake.formats.engines.detour.unpack import unpack
from navbake.formats.engines.metadata import clamped_agent
from navbake.formats.engines.polygon_math import triangle_fan
from navbake.formats.engines.repair.cracks import close_cracks
from navbake.formats.engines.repair.draft import DraftMesh, check_range
from navbake.formats.engines.repair.finish import to_mesh_data
from navbake.formats.engines.repair.t_junctions import overlapping_edges, stitch
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.adjacency import components, row_ids, twin_pairs
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.polymesh.topology import owners
from navbake.settings import Agent, Up
from navbake.shapes import Faces
from navbake.support.arrays import Floats, Longs
from navbake.support.formatting import counted
from navbake.support.warn import warn
from navbake.surface.specs import AreaSpec, Spec


class _FilePolygon(NamedTuple):
    corners: Floats
    detail: Floats
    area: int
    edges: list[tuple[int, int]]
    """For each edge: its tile, and its `neighbours` value."""


def decode_navmesh(
    content: bytes, agent: Agent | None, up: Up | None, exclude_flags: int | None = None
) -> MeshContents:
    tiles, settings = unpack(content)
    flags = np.concatenate([[], *(tile.polygons["flags"][: len(tile.details)] for tile in tiles)]).astype(np.int64)
    excluded = disabled_flag(flags, bool(settings)) if exclude_flags is None else exclude_flags
    polygons = [polygon for index, tile in enumerate(tiles) for polygon in _polygons(tile, index, excluded)]
    if not polygons and (flags & excluded).any():
        raise FileError(
            f"No polygon is left once those with a flag of {excluded:#x} are left out. Give other exclude_flags."
        )
    if not polygons:
        raise MeshError("it has no polygon with any flags set")
    if settings:
        agent = agent or habitat_agent(settings)
    header = tiles[0].header
    height, radius, climb = (float(str(header[name])) for name in ("height", "radius", "climb"))  # 0.3, not 0.30000001.
    agent, up = agent or clamped_agent(radius, height, climb), up or ("z" if header["user"] == structs.Z_UP else "y")
    repaired = to_mesh_data(*_connect(polygons, tiles), up)
    areas = np.array([polygon.area for polygon in polygons])[repaired.sources[repaired.data.detail_start[:-1]]]
    is_marked = areas != (0 if 0 in areas else structs.MAX_AREA)  # Plain ground is 63 in Recast, and 0 in most games.
    data = close_cracks(repaired.data, is_marked)
    triangle_areas = areas[owners(data.detail_start)]
    specs: list[Spec] = [
        AreaSpec(f"area {area}", True, Faces(from_z_up(data.detail_triangles[triangle_areas == area], up)), 1.0)
        for area in np.unique(areas[is_marked]).tolist()
    ]
    specs += snapped_links(tiles, data, up, excluded)
    if unused := np.count_nonzero(flags == 0):
        warn(f"{unused} polygons have no flags, so no Detour filter passes them. They are left out.")
    if exclude_flags is None and (disabled := np.count_nonzero(flags & excluded)):
        warn(
            f"{counted(int(disabled), 'polygon has', 'polygons have')} the flag {excluded:#x}, which "
            f"{'habitat-sim' if settings else 'RecastDemo'} takes for disabled. Such polygons are left out, "
            "unless exclude_flags is 0."
        )
    return MeshContents(data, up, agent, None, None, (*specs, *repaired.links))


def _polygons(tile: structs.DetourTile, tile_index: int, excluded: int) -> list[_FilePolygon]:
    _check_tile(tile, tile_index)
    vertices, extras = (to_z_up(each.astype(np.float64), "y") for each in (tile.vertices, tile.detail_vertices))
    polygons = []
    for index, (*_, ids, neighbours, flags, size, area) in enumerate(tile.polygons.tolist()):
        if flags == 0 or flags & excluded or area & structs.OFF_MESH_TYPE:
            continue
        corners = vertices[ids[:size]]
        first_vertex, first_triangle, extra_count, count = tile.details[index].tolist()[:4]
        points = np.concatenate([corners, extras[first_vertex : first_vertex + extra_count]])
        triangles = tile.detail_triangles[first_triangle : first_triangle + count, :3]
        if size < 3 or len(triangles) < count or triangles.max(initial=0) >= len(points):
            raise MeshError(f"polygon {index} of tile {tile_index} names corners or detail that the tile lacks")
        edges = [(tile_index, neighbour) for neighbour in neighbours[:size].tolist()]
        detail = points[triangles] if count else triangle_fan(corners)
        polygons.append(_FilePolygon(corners, detail, area & structs.MAX_AREA, edges))
    return polygons


def _check_tile(tile: structs.DetourTile, tile_index: int) -> None:
    polygons, low, high = tile.polygons, tile.header["bmin"].astype(float), tile.header["bmax"].astype(float)
    most = polygons["vertices"].shape[1]
    used = np.arange(most) < polygons["vertex_count"][:, None]
    neighbours = polygons["neighbours"][used]
    on_ground = np.flatnonzero(polygons["area"] & structs.OFF_MESH_TYPE == 0)
    if (
        polygons["vertex_count"].max(initial=0) > most
        or polygons["vertices"][used].max(initial=0) >= len(tile.vertices)
        or neighbours[neighbours < structs.EXT_LINK].max(initial=0) > len(polygons)
        or on_ground.max(initial=-1) >= len(tile.details)
        or (tile.connections["polygon"] >= len(polygons)).any()
    ):
        raise MeshError(f"tile {tile_index} names a vertex or a polygon that it lacks")
    points = np.concatenate([tile.vertices[polygons["vertices"][on_ground][used[on_ground]]], tile.detail_vertices])
    check_range(np.concatenate([points, [low, high], *tile.connections["ends"]]))
    if len(tile.bv_tree) and not tile.header["bv_quant_factor"] > 0:
        raise MeshError(f"the tree of tile {tile_index} has no scale")
    if (np.abs(points - (low + high) / 2) > (high - low).max() + tile.header["climb"]).any():
        raise MeshError(f"tile {tile_index} has a vertex far outside its own bounds")


def _connect(polygons: list[_FilePolygon], tiles: list[structs.DetourTile]) -> tuple[DraftMesh, Longs]:
    """The draft, and its pairs of neighbours. Corners are welded only where Detour links their edges."""
    vertices, ids = np.concatenate([polygon.corners for polygon in polygons]), itertools.count()
    rings = [[next(ids) for _ in polygon.corners] for polygon in polygons]
    draft = DraftMesh(vertices, rings, [polygon.detail for polygon in polygons])
    edges = draft.edges()
    tile, neighbour = np.array([edge for polygon in polygons for edge in polygon.edges]).T

    internal = np.flatnonzero((neighbour > 0) & (neighbour < structs.EXT_LINK))
    tile_vertex = row_ids(np.column_stack([tile, vertices + 0.0]))
    ones, others = twin_pairs(internal, tile_vertex, tile_vertex[edges.heads])
    welded = components(len(vertices), ones, edges.heads[others])
    draft.weld(np.arange(len(vertices)), welded)

    external = np.flatnonzero((neighbour >= structs.EXT_LINK) & (neighbour < structs.EXT_LINK + len(structs.SIDES)))
    ends = welded[np.column_stack([external, edges.heads[external]])]
    climb = float(max(each.header["climb"] for each in tiles))
    pairs = overlapping_edges(vertices, ends, structs.BORDER_TOLERANCE, 2 * structs.BORDER_TOLERANCE, 2 * climb)
    xz = np.array([each.header["xz"] for each in tiles], np.int64)[tile[external[pairs]]]
    steps = np.array(structs.SIDES)[neighbour[external[pairs]] - structs.EXT_LINK]
    pairs = pairs[(xz + steps == xz[:, ::-1]).all(axis=(1, 2))]
    stitch(draft, ends, pairs, draft.rounding)
    return draft, edges.polygon[np.concatenate([np.column_stack([ones, others]), external[pairs]])].astype(np.int64)
