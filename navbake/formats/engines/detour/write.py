"""Writes a mesh as a Detour tile set: each tile's polygons, links, detail meshes and BV tree."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.area_ids import assign_area_ids
from navbake.formats.engines.detour.structs import BV_NODE
from navbake.formats.engines.detour.tiling import DetourTiling, check_references, choose_tiling
from navbake.formats.engines.export_mesh import ExportMesh, export_mesh_of, note_float32
from navbake.formats.engines.polygon_math import ring_edges
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import signed_distances
from navbake.jit.records import Record, Records
from navbake.settings import checked_number
from navbake.support.arrays import Floats
from navbake.support.formatting import quoted_names

_WALKABLE = 1
"""The flags of every usable polygon. A dtQueryFilter passes no polygon without flags."""
_MAX_QUANTIZED = 0xFFFF


def encode_navmesh(job: ExportJob, origin: object = None, tile_size: object = None) -> Iterator[bytes]:
    size = None if tile_size is None else checked_number("tile_size", tile_size)
    mesh = export_mesh_of(job, origin)
    note_float32(job, mesh)
    tiling = choose_tiling(mesh, size)
    if tiling.disconnected:
        at = mesh.format_point(tiling.chords.corners(tiling.polygons[tiling.disconnected[0]].ring).mean(axis=0))
        job.note(
            f"Detour joins tiles only by edges over {2 * structs.BORDER_TOLERANCE:g} long, which cuts off an area of "
            f"{sum(map(tiling.area, tiling.disconnected)):.2g}, such as at {at}. Use another --tile-size."
        )
    builder = _DetourTileBuilder(job, mesh, tiling)
    tiles = [builder.tile(xz) for xz in sorted(tiling.tile_polygons)]
    check_references(tiles)
    x, z = tiling.grid.origin
    return structs.pack(tiles, (x, min(tile.header["bmin"][1] for tile in tiles), z), tiling.grid.size)


def _links_by_tile(
    job: ExportJob, mesh: ExportMesh, tiling: DetourTiling
) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """The links that start in each tile: the index of each, and the side of the tile that it ends on."""
    links, unattached, too_long, longest = defaultdict(list), [], [], 0.0
    for index, (link, name) in enumerate(zip(mesh.links, mesh.link_names(), strict=True)):
        if min(link.polygons) < 0:
            unattached.append(name)
            continue
        start = tiling.polygon_under(link, 0)
        side = tiling.side(start, tiling.polygon_under(link, 1))
        if side is None:
            too_long.append(name)
            longest = max(longest, np.abs(link.ends[1] - link.ends[0])[:2].max())
        else:
            links[tiling.tile_of[start]].append((index, side))
    if unattached:
        job.note(f"These links have no ground at an end, and are left out: {quoted_names(unattached)}.")
    if too_long:
        job.note(
            f"A link in Detour reaches only the next tile, so these are left out: {quoted_names(too_long)}. "
            f"They need a --tile-size of {np.ceil(longest):g} or more."
        )
    return links


class _DetourTileBuilder:
    """Builds the data of each tile, as dtCreateNavMeshData does."""

    def __init__(self, job: ExportJob, mesh: ExportMesh, tiling: DetourTiling) -> None:
        self._mesh, self._tiling = mesh, tiling
        self._ids, self._links = assign_area_ids(job, mesh), _links_by_tile(job, mesh, tiling)

    def tile(self, xz: tuple[int, int]) -> structs.DetourTile:
        chords, members, links = self._tiling.chords, self._tiling.tile_polygons[xz], self._links[xz]
        polygons = [self._tiling.polygons[member] for member in members]
        vertex_ids = list(dict.fromkeys(vertex for polygon in polygons for vertex in polygon.ring))
        link_polys, connections = self._connections(links, len(members), len(vertex_ids))
        polys = np.concatenate([self._polys(members, vertex_ids), link_polys])
        vertices = np.concatenate([from_z_up(chords.corners(vertex_ids), "y"), connections["ends"].reshape(-1, 3)])

        meshes = [_detail_mesh(chords.corners(polygon.ring), polygon.detail, chords.snap / 10) for polygon in polygons]
        extras, triangles = zip(*meshes, strict=True)
        details = np.zeros(len(polygons), structs.POLY_DETAIL)
        for rows, count, first in ((extras, "vertices", "first_vertex"), (triangles, "triangles", "first_triangle")):
            details[count] = list(map(len, rows))
            details[first][1:] = np.cumsum(details[count][:-1])

        points = [from_z_up(polygon.detail.reshape(-1, 3), "y") for polygon in polygons]
        lows, highs = (np.array([end(each, axis=0) for each in points]) for end in (np.min, np.max))
        header = self._header(xz, lows[:, 1].min(), highs[:, 1].max())
        bmin, bmax = header["bmin"].astype(float), header["bmax"].astype(float)
        tree, header["bv_quant_factor"] = _build_bv_tree(lows, highs, bmin, bmax)
        header["off_mesh_base"] = len(members)
        # Detour silently drops any dtLink beyond this capacity.
        arriving = sum(len(self._links.get((xz[0] + x, xz[1] + z), ())) for x, z in structs.SIDES)
        portals = np.count_nonzero(polys["neighbours"] & structs.EXT_LINK)
        dt_links = np.zeros(int(polys["vertex_count"].sum()) + 3 * portals + 2 * len(links) + arriving, structs.DT_LINK)
        detail_vertices = np.array([point for extra in extras for point in extra]).reshape(-1, 3)
        return structs.DetourTile(
            header, vertices + 0.0, polys, dt_links, details, detail_vertices, np.vstack(triangles), tree, connections
        )

    def _polys(self, members: list[int], vertex_ids: list[int]) -> Records:
        tiling, polys = self._tiling, np.zeros(len(members), structs.POLY)
        vertex_index, poly_index = ({each: index for index, each in enumerate(ids)} for ids in (vertex_ids, members))

        def neighbour(member: int, tail: int, head: int) -> int:
            other = tiling.polygon_of_edge.get((head, tail))
            if other in poly_index:
                return poly_index[other] + 1
            side = None if other is None else tiling.side(member, other)
            return 0 if side is None or side % 2 else structs.EXT_LINK | side

        for poly, member in zip(polys, members, strict=True):
            polygon = tiling.polygons[member]
            size = poly["vertex_count"] = len(polygon.ring)
            poly["vertices"][:size] = [vertex_index[vertex] for vertex in polygon.ring]
            poly["neighbours"][:size] = [neighbour(member, *edge) for edge in ring_edges(polygon.ring)]
            poly["flags"], poly["area"] = _WALKABLE, self._ids.areas[self._mesh.polygon_area[polygon.source]]
        return polys

    def _connections(self, links: list[tuple[int, int]], first_poly: int, first_vertex: int) -> tuple[Records, Records]:
        mesh = self._mesh
        polys, connections = np.zeros(len(links), structs.POLY), np.zeros(len(links), structs.OFF_MESH_CONNECTION)
        radius = max(mesh.agent.radius if mesh.agent else 0.0, mesh.agent_height / 20)
        for slot, (index, side) in enumerate(links):
            link, poly = mesh.links[index], polys[slot]
            poly["vertices"][:2] = first_vertex + 2 * slot, first_vertex + 2 * slot + 1
            poly["vertex_count"], poly["flags"] = 2, _WALKABLE * link.spec.enabled
            poly["area"] = structs.OFF_MESH_TYPE | self._ids.links[index]
            ends = from_z_up(link.ends, "y") + 0.0
            connections[slot] = ends, radius, first_poly + slot, link.spec.bidirectional, side, index
        return polys, connections

    def _header(self, xz: tuple[int, int], bottom: float, top: float) -> Record:
        mesh, grid, header = self._mesh, self._tiling.grid, np.zeros((), structs.MESH_HEADER)
        (x, z), (far_x, far_z) = (np.array([[0, 0], [1, 1]]) + xz) * grid.size + grid.origin
        header["xz"], header["user"] = xz, structs.Z_UP if mesh.up == "z" else 0
        header["climb"] = tolerance = mesh.height_tolerance
        header["bmin"], header["bmax"] = (x, bottom - tolerance, z), (far_x, top + tolerance, far_z)
        if agent := mesh.agent:
            header["height"], header["radius"], header["climb"] = agent.height, agent.radius, agent.climb
            if len(self._tiling.tile_polygons) > 1:  # Tiles connect within twice the climb: keep that below a floor.
                header["climb"] = min(max(agent.climb, tolerance), 0.45 * agent.height)
        return header


def _detail_mesh(corners: Floats, detail: Floats, slack: float) -> tuple[list[tuple[float, ...]], Records]:
    """A polygon's detail vertices besides its corners, and its detail triangles as three indices and edge flags."""
    points = from_z_up(np.concatenate([corners, detail.reshape(-1, 3)]), "y").astype(np.float32) + np.float32(0)
    listed = list(map(tuple, points.tolist()))
    ids = {point: index for index, point in enumerate(listed[: len(corners)])}
    extra = [point for point in dict.fromkeys(listed) if point not in ids]
    ids |= {point: index for index, point in enumerate(extra, len(corners))}
    triangles = np.array([ids[point] for point in listed[len(corners) :]]).reshape(-1, 3)
    # Detour looks for the nearest point of a polygon only on edges flagged as boundary, and crashes if none is.
    depths = signed_distances(corners, np.roll(corners, -1, axis=0), detail.reshape(-1, 3)).reshape(len(corners), -1, 3)
    depths = np.maximum(depths, depths[:, :, (1, 2, 0)]).min(axis=0)
    flags = (depths <= max(slack, depths.min())) @ np.array([1, 4, 16])
    return extra, np.column_stack([triangles, flags]).astype(np.uint8)


def _build_bv_tree(lows: Floats, highs: Floats, bmin: Floats, bmax: Floats) -> tuple[Records, float]:
    """The nodes in depth-first order, split at the median as dtCreateNavMeshData does; and the quantization factor."""
    quant_factor = float(np.float32((_MAX_QUANTIZED - 8) / (bmax - bmin).max()))
    lows = (np.floor((lows - bmin) * quant_factor) - 1).clip(0, _MAX_QUANTIZED)
    highs = (np.ceil((highs - bmin) * quant_factor) + 1).clip(0, _MAX_QUANTIZED)
    nodes, stack = [], [np.arange(len(lows))]
    while stack:
        items = stack.pop()
        low, high = lows[items].min(axis=0), highs[items].max(axis=0)
        nodes.append((low, high, items[0] if len(items) == 1 else 1 - 2 * len(items)))  # Or minus the escape index.
        if len(items) > 1:
            axis = np.argmax(high - low)
            items = items[np.argsort(lows[items, axis] + highs[items, axis], kind="stable")]
            stack += [items[len(items) // 2 :], items[: len(items) // 2]]
    return np.array(nodes, BV_NODE), quant_factor
