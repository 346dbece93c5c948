"""Writes a tile set."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.area_ids import number_areas
from navbake.formats.engines.detour.detail import box_tree, detail
from navbake.formats.engines.detour.tiling import Tiling, check_references, choose_tiling, edges
from navbake.formats.engines.export_mesh import ExportMesh, export_mesh_of, note_float32, quoted
from navbake.formats.exporters import Job
from navbake.geometry.up_axis import from_z_up
from navbake.jit.records import Record, Records
from navbake.settings import checked_number

_WALKABLE = 1
"""The flags of all that may be used. A filter passes nothing that has none."""


class _Link(NamedTuple):
    number: int
    side: int


def encode_navmesh(job: Job, origin: object = None, tile_size: object = None) -> Iterator[bytes]:
    size = None if tile_size is None else checked_number("tile_size", tile_size)
    layout = export_mesh_of(job, origin)
    note_float32(job, layout)
    tiling = choose_tiling(layout, size)
    if tiling.cut_off:
        place = layout.place(tiling.cells.corners(tiling.pieces[tiling.cut_off[0]].ring).mean(axis=0))
        job.note(
            f"Detour joins tiles only by edges over {2 * structs.PORTAL_SLACK:g} long, which cuts off an area of "
            f"{sum(map(tiling.area, tiling.cut_off)):.2g}, such as at {place}. Use another --tile-size."
        )
    builder = _Builder(job, layout, tiling)
    tiles = [builder.tile(place) for place in sorted(tiling.members)]
    check_references(tiles)
    x, z = tiling.grid.origin
    return structs.pack(tiles, (x, min(tile.header["low"][1] for tile in tiles), z), tiling.grid.size)


def _links_by_tile(job: Job, layout: ExportMesh, tiling: Tiling) -> dict[tuple[int, int], list[_Link]]:
    """Each is kept in the tile that it starts in."""
    links, loose, long, longest = defaultdict(list), [], [], 0.0
    for number, (link, name) in enumerate(zip(layout.links, layout.link_names(), strict=True)):
        if min(link.polygons) < 0:
            loose.append(name)
            continue
        start = tiling.under(link, 0)
        side = tiling.side(start, tiling.under(link, 1))
        if side is None:
            long.append(name)
            longest = max(longest, np.abs(link.ends[1] - link.ends[0])[:2].max())
        else:
            links[tiling.places[start]].append(_Link(number, side))
    if loose:
        job.note(f"These links have no ground at an end, and are left out: {quoted(loose)}.")
    if long:
        job.note(
            f"A link in Detour reaches only the next tile, so these are left out: {quoted(long)}. "
            f"They need a --tile-size of {np.ceil(longest):g} or more."
        )
    return links


class _Builder:
    def __init__(self, job: Job, layout: ExportMesh, tiling: Tiling) -> None:
        self._layout, self._tiling = layout, tiling
        self._ids, self._links = number_areas(job, layout), _links_by_tile(job, layout, tiling)

    def tile(self, place: tuple[int, int]) -> structs.Tile:
        tiling, members, links = self._tiling, self._tiling.members[place], self._links[place]
        pieces = [tiling.pieces[member] for member in members]
        points = list(dict.fromkeys(point for piece in pieces for point in piece.ring))
        link_polygons, connections = self._connections(links, len(members), len(points))
        polygons = np.concatenate([self._polygons(members, points), link_polygons])
        vertices = np.concatenate([from_z_up(tiling.cells.corners(points), "y"), connections["ends"].reshape(-1, 3)])

        extras, triangles = zip(
            *(detail(tiling.cells.corners(piece.ring), piece.ground, tiling.cells.snap / 10) for piece in pieces),
            strict=True,
        )
        details = np.zeros(len(pieces), structs.DETAIL)
        for rows, count, first in ((extras, "vertices", "first_vertex"), (triangles, "triangles", "first_triangle")):
            details[count] = list(map(len, rows))
            details[first][1:] = np.cumsum(details[count][:-1])

        grounds = [from_z_up(piece.ground.reshape(-1, 3), "y") for piece in pieces]
        lows, highs = (np.array([end(ground, axis=0) for ground in grounds]) for end in (np.min, np.max))
        header = self._header(place, lows[:, 1].min(), highs[:, 1].max())
        tree, header["tree_scale"] = box_tree(lows, highs, header["low"].astype(float), header["high"].astype(float))
        header["first_link"] = len(members)
        # Detour drops, in silence, any join that it has no room for.
        arriving = sum(len(self._links.get((place[0] + x, place[1] + z), ())) for x, z in structs.SIDES)
        portals = np.count_nonzero(polygons["neighbours"] & structs.PORTAL)
        joins = np.zeros(int(polygons["corners"].sum()) + 3 * portals + 2 * len(links) + arriving, structs.JOIN)
        detail_vertices = np.array([point for extra in extras for point in extra]).reshape(-1, 3)
        return structs.Tile(
            header, vertices + 0.0, polygons, joins, details, detail_vertices, np.vstack(triangles), tree, connections
        )

    def _polygons(self, members: list[int], points: list[int]) -> Records:
        tiling, polygons = self._tiling, np.zeros(len(members), structs.POLYGON)
        vertex_of, polygon_of = ({each: number for number, each in enumerate(ids)} for ids in (points, members))

        def neighbour(piece: int, other: int | None) -> int:
            if other is None:
                return 0
            if other in polygon_of:
                return polygon_of[other] + 1
            side = tiling.side(piece, other)
            return 0 if side is None or side % 2 else structs.PORTAL | side

        for polygon, member in zip(polygons, members, strict=True):
            piece = tiling.pieces[member]
            size = polygon["corners"] = len(piece.ring)
            polygon["vertices"][:size] = [vertex_of[point] for point in piece.ring]
            polygon["neighbours"][:size] = [neighbour(member, tiling.owners.get((b, a))) for a, b in edges(piece)]
            polygon["flags"], polygon["area"] = _WALKABLE, self._ids.areas[self._layout.polygon_area[piece.polygon]]
        return polygons

    def _connections(self, links: list[_Link], first_polygon: int, first_vertex: int) -> tuple[Records, Records]:
        layout = self._layout
        polygons, connections = np.zeros(len(links), structs.POLYGON), np.zeros(len(links), structs.LINK)
        radius = max(layout.agent.radius if layout.agent else 0.0, layout.scale / 20)
        for place, (number, side) in enumerate(links):
            link, polygon = layout.links[number], polygons[place]
            polygon["vertices"][:2] = first_vertex + 2 * place, first_vertex + 2 * place + 1
            polygon["corners"], polygon["flags"] = 2, _WALKABLE * link.spec.enabled
            polygon["area"] = structs.IS_LINK | self._ids.links[number]
            ends = from_z_up(link.ends, "y") + 0.0
            connections[place] = ends, radius, first_polygon + place, link.spec.bidirectional, side, number
        return polygons, connections

    def _header(self, place: tuple[int, int], bottom: float, top: float) -> Record:
        layout, grid, header = self._layout, self._tiling.grid, np.zeros((), structs.HEADER)
        (x, z), (far_x, far_z) = (np.array([[0, 0], [1, 1]]) + place) * grid.size + grid.origin
        header["place"], header["user"] = place, structs.Z_UP if layout.up == "z" else 0
        header["low"], header["high"] = (x, bottom - layout.tolerance, z), (far_x, top + layout.tolerance, far_z)
        header["climb"] = layout.tolerance
        if agent := layout.agent:
            header["height"], header["radius"], header["climb"] = agent.height, agent.radius, agent.climb
            if len(self._tiling.members) > 1:  # Tiles join within twice the climb, which must not reach a floor above.
                header["climb"] = min(max(agent.climb, layout.tolerance), 0.45 * agent.height)
        return header
