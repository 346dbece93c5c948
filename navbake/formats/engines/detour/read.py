"""Reads a tile set, and joins its tiles as Detour would."""

from typing import NamedTuple

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.off_mesh_ends import landed_links
from navbake.formats.engines.metadata import nearest_agent
from navbake.formats.engines.plan import components, fan, twin_edges
from navbake.formats.engines.repair.cracks import without_cracks
from navbake.formats.engines.repair.draft import Draft, Face, check_range
from navbake.formats.engines.repair.finish import finish
from navbake.formats.engines.repair.seams import facing_edges, sew
from navbake.formats.nav.mesh import Contents
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.polymesh.topology import owners
from navbake.settings import Agent, Up
from navbake.shapes import Faces
from navbake.support.arrays import Floats, Longs
from navbake.support.warn import warn
from navbake.surface.specs import AreaSpec, Spec


class _Polygon(NamedTuple):
    corners: Floats
    ground: Floats
    area: int
    edges: list[tuple[int, int, int]]
    """For each edge: its tile, its polygon's number there from 1, and its `neighbours` value."""


def decode_navmesh(content: bytes, agent: Agent | None, up: Up | None) -> Contents:
    tiles = structs.unpack(content)
    polygons = [polygon for number, tile in enumerate(tiles) for polygon in _polygons(tile, number)]
    if not polygons:
        raise MeshError("it has no polygon with any flags set")
    header = tiles[0].header
    height, radius, climb = (float(str(header[name])) for name in ("height", "radius", "climb"))  # 0.3, as typed.
    agent, up = agent or nearest_agent(radius, height, climb), up or ("z" if header["user"] == structs.Z_UP else "y")
    finished = finish(*_joined(polygons, tiles), up)
    areas = np.array([polygon.area for polygon in polygons])[finished.sources[finished.data.detail_start[:-1]]]
    is_marked = areas != (0 if 0 in areas else structs.MOST_AREA)  # Recast's plain ground is 63; most games make it 0.
    data = without_cracks(finished.data, is_marked)
    under = areas[owners(data.detail_start)]
    specs: list[Spec] = [
        AreaSpec(f"area {area}", True, Faces(from_z_up(data.detail_triangles[under == area], up)), 1.0)
        for area in np.unique(areas[is_marked]).tolist()
    ]
    specs += landed_links(tiles, data, up)
    if unused := sum(int(np.count_nonzero(tile.polygons["flags"][: len(tile.details)] == 0)) for tile in tiles):
        warn(f"{unused} polygons have no flags, so no Detour filter passes them. They are left out.")
    return Contents(data, up, agent, None, None, (*specs, *finished.bridges))


def _polygons(tile: structs.Tile, number: int) -> list[_Polygon]:
    _check(tile, number)
    vertices, extras = (to_z_up(each.astype(np.float64), "y") for each in (tile.vertices, tile.detail_vertices))
    polygons = []
    for place, (_, ids, neighbours, flags, size, area) in enumerate(tile.polygons.tolist()):
        if flags == 0 or area & structs.IS_LINK:
            continue
        corners = vertices[ids[:size]]
        first_vertex, first_triangle, extra_count, count = tile.details[place].tolist()
        points = np.concatenate([corners, extras[first_vertex : first_vertex + extra_count]])
        triangles = tile.detail_triangles[first_triangle : first_triangle + count, :3]
        if size < 3 or len(triangles) < count or triangles.max(initial=0) >= len(points):
            raise MeshError(f"polygon {place} of tile {number} names corners or detail that the tile lacks")
        edges = [(number, place + 1, neighbour) for neighbour in neighbours[:size].tolist()]
        ground = points[triangles] if count else fan(corners)
        polygons.append(_Polygon(corners, ground, area & structs.MOST_AREA, edges))
    return polygons


def _check(tile: structs.Tile, number: int) -> None:
    polygons, low, high = tile.polygons, tile.header["low"].astype(float), tile.header["high"].astype(float)
    used = np.arange(structs.MOST_CORNERS) < polygons["corners"][:, None]
    neighbours = polygons["neighbours"][used]
    grounded = np.flatnonzero(polygons["area"] & structs.IS_LINK == 0)
    if (
        polygons["corners"].max(initial=0) > structs.MOST_CORNERS
        or polygons["vertices"][used].max(initial=0) >= len(tile.vertices)
        or neighbours[neighbours < structs.PORTAL].max(initial=0) > len(polygons)
        or grounded.max(initial=-1) >= len(tile.details)
        or (tile.links["polygon"] >= len(polygons)).any()
    ):
        raise MeshError(f"tile {number} names a vertex or a polygon that it lacks")
    points = np.concatenate([tile.vertices[polygons["vertices"][grounded][used[grounded]]], tile.detail_vertices])
    check_range(np.concatenate([points, [low, high], *tile.links["ends"]]))
    if len(tile.tree) and not tile.header["tree_scale"] > 0:
        raise MeshError(f"the tree of tile {number} has no scale")
    if (np.abs(points - (low + high) / 2) > (high - low).max() + tile.header["climb"]).any():
        raise MeshError(f"tile {number} has a vertex far outside its own bounds")


def _joined(polygons: list[_Polygon], tiles: list[structs.Tile]) -> tuple[Draft, Longs]:
    """Each corner starts as a point of its own, so that only what Detour joins is joined."""
    points, faces = np.concatenate([polygon.corners for polygon in polygons]), []
    first = 0
    for number, polygon in enumerate(polygons):
        faces.append(Face(list(range(first, first + len(polygon.corners))), polygon.ground, number))
        first += len(polygon.corners)
    draft = Draft(points, faces)
    edges = draft.edges()
    tile, _, neighbour = np.array([edge for polygon in polygons for edge in polygon.edges]).T

    inner = np.flatnonzero((neighbour > 0) & (neighbour < structs.PORTAL))
    ids = np.unique(np.column_stack([tile, points + 0.0]), axis=0, return_inverse=True)[1].ravel()
    twins = twin_edges(ids[inner], ids[edges.heads[inner]]) if len(inner) else inner
    ones, others = inner[twins >= 0], inner[twins[twins >= 0]]
    fans = components(len(points), ones, edges.heads[others])
    draft.unite(np.arange(len(points)), fans)

    portals = np.flatnonzero((neighbour >= structs.PORTAL) & (neighbour < structs.PORTAL + len(structs.SIDES)))
    ends, climb = fans[np.column_stack([portals, edges.heads[portals]])], max(each.header["climb"] for each in tiles)
    pairs = facing_edges(points, ends, structs.PORTAL_SLACK, 2 * structs.PORTAL_SLACK, 2 * float(climb))
    places = np.array([each.header["place"] for each in tiles], np.int64)[tile[portals[pairs]]]
    steps = np.array(structs.SIDES)[neighbour[portals[pairs]] - structs.PORTAL]
    pairs = pairs[(places + steps == places[:, ::-1]).all(axis=(1, 2))]
    sew(draft, ends, pairs, draft.rounding)
    return draft, edges.face[np.concatenate([np.column_stack([ones, others]), portals[pairs]])].astype(np.int64)
