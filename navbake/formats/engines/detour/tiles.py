"""Builds the data of each tile, as dtCreateNavMeshData does: polygons, connections, detail meshes and a BV tree."""

from typing import NamedTuple

import numpy as np

from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.tiling import NO_SIDE, DetourTiling
from navbake.formats.engines.export_mesh import ExportMesh
from navbake.geometry.bvh import build_bvh
from navbake.geometry.up_axis import from_z_up
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Longs, ranges, starts

_MAX_QUANTIZED = 0xFFFF


class PolyMarks(NamedTuple):
    """A value for each polygon of the mesh, and for each of its connections."""

    polygons: Longs
    connections: Longs


class DetourTileBuilder:
    """It fills the records of all tiles at once, and then deals them out."""

    def __init__(self, mesh: ExportMesh, tiling: DetourTiling, area_ids: PolyMarks, flags: PolyMarks) -> None:
        self._mesh, self._tiling, count = mesh, tiling, len(tiling.tiles)
        self._members, self._first_member, self._ground_slots = _grouped(tiling.tile_of, count)
        copies = tiling.tile_vertices[0]
        self._vertices = from_z_up(tiling.polygons.rings.points[copies & 0xFFFFFFFF], "y")
        self._first_vertex = np.searchsorted(copies >> 32, np.arange(count + 1))
        self._polys = self._ground_polys()
        sources = tiling.polygons.sources
        self._polys["flags"], self._polys["area"] = flags.polygons[sources], area_ids.polygons[sources]

        sides = tiling.sides(*tiling.connection_tiles.T)
        kept = np.flatnonzero(sides != NO_SIDE)
        start_tiles = tiling.connection_tiles[kept, 0]
        self._links, self._first_link, link_slots = _grouped(start_tiles, count)
        self.written = kept
        """The connections that Detour can hold."""
        self.tile_of = np.append(tiling.tile_of, start_tiles)
        """Of each polygon, and then of each written connection."""
        self.slots = np.append(self._ground_slots, np.diff(self._first_member)[start_tiles] + link_slots)
        """Likewise, its index in that tile."""
        self._arriving = np.bincount(tiling.connection_tiles[kept, 1], minlength=count)
        self._link_polys, self._connections = self._off_mesh(kept, sides[kept])
        self._link_polys["flags"] = flags.connections[kept]
        self._link_polys["area"] = structs.OFF_MESH_TYPE | area_ids.connections[kept]

    def tile(self, index: int) -> structs.DetourTile:
        members = self._members[self._first_member[index] : self._first_member[index + 1]]
        links = self._links[self._first_link[index] : self._first_link[index + 1]]
        vertices = self._vertices[self._first_vertex[index] : self._first_vertex[index + 1]]
        link_polys, connections = self._link_polys[links], self._connections[links]
        link_polys["vertices"][:, :2] = len(vertices) + np.arange(2 * len(links)).reshape(-1, 2)
        connections["polygon"] = len(members) + np.arange(len(links))
        polys = np.concatenate([self._polys[members], link_polys])

        meshes = self._tiling.polygons.details
        details = meshes.ranges[members]
        extras = from_z_up(meshes.vertices[ranges(details["first_vertex"], details["vertices"])].astype(float), "y")
        triangles = meshes.triangles[ranges(details["first_triangle"], details["triangles"])]
        details["first_vertex"], details["first_triangle"] = (
            starts(details[key])[:-1] for key in ("vertices", "triangles")
        )

        boxes = np.sort(from_z_up(meshes.boxes[members].reshape(-1, 2, 3), "y"), axis=1)
        header = self._header(index, boxes[:, 0, 1].min(), boxes[:, 1, 1].max())
        tree, header["bv_quant_factor"] = _bv_tree(boxes, header["bmin"].astype(float), header["bmax"].astype(float))
        header["off_mesh_base"] = len(members)
        # Detour silently drops any dtLink beyond this capacity.
        portals = np.count_nonzero(polys["neighbours"] & structs.EXT_LINK)
        capacity = int(polys["vertex_count"].sum()) + 3 * portals + len(links) + self._arriving[index]
        vertices = np.concatenate([vertices, connections["ends"].reshape(-1, 3)]) + 0.0
        dt_links = np.zeros(capacity, structs.DT_LINK)
        return structs.DetourTile(
            header, vertices, polys, dt_links, details, extras + 0.0, triangles, tree, connections
        )

    def _ground_polys(self) -> Records:
        tiling, start, twins = self._tiling, self._tiling.polygons.rings.start, self._tiling.polygons.twins
        polys, owner = np.zeros(len(tiling.tile_of), structs.POLY), tiling.owner
        corner, other = np.arange(len(owner)) - start[owner], owner[twins]
        polys["vertex_count"] = np.diff(start)
        polys["vertices"][owner, corner] = tiling.tile_vertices[1] - self._first_vertex[tiling.tile_of[owner]]
        sides = tiling.sides(tiling.tile_of[owner], tiling.tile_of[other])
        across_border = np.where(sides % 2, 0, structs.EXT_LINK | sides)  # Odd sides are diagonal, or none.
        neighbours = np.where(sides == structs.SAME_TILE, self._ground_slots[other] + 1, across_border)
        polys["neighbours"][owner, corner] = np.where(twins < 0, 0, neighbours)
        return polys

    def _off_mesh(self, kept: Longs, sides: Longs) -> tuple[Records, Records]:
        mesh, links = self._mesh, self._mesh.connections.link[kept]
        polys, connections = np.zeros(len(kept), structs.POLY), np.zeros(len(kept), structs.OFF_MESH_CONNECTION)
        polys["vertex_count"] = 2
        connections["ends"] = from_z_up(mesh.connections.ends[kept], "y") + 0.0
        connections["radius"] = max(mesh.agent.radius if mesh.agent else 0.0, mesh.agent_height / 20)
        connections["bidirectional"] = np.array([link.bidirectional for link in mesh.links], bool)[links]
        connections["side"], connections["user"] = sides, links
        return polys, connections

    def _header(self, index: int, bottom: float, top: float) -> Record:
        mesh, grid, header = self._mesh, self._tiling.grid, np.zeros((), structs.MESH_HEADER)
        xz = self._tiling.tiles[index]
        (x, z), (far_x, far_z) = (np.array([[0, 0], [1, 1]]) + xz) * grid.size + grid.origin
        header["xz"], header["user"] = xz, structs.Z_UP if mesh.up == "z" else 0
        header["climb"] = tolerance = mesh.height_tolerance
        header["bmin"], header["bmax"] = (x, bottom - tolerance, z), (far_x, top + tolerance, far_z)
        if agent := mesh.agent:
            header["height"], header["radius"], header["climb"] = agent.height, agent.radius, agent.climb
            if len(self._tiling.tiles) > 1:  # Tiles connect within twice the climb: keep that below a floor.
                header["climb"] = min(max(agent.climb, tolerance), 0.45 * agent.height)
        return header


def _grouped(tiles: Longs, count: int) -> tuple[Longs, Longs, Longs]:
    """Items in the order of their tiles; where each tile's begin; and each item's index in its tile."""
    order, slots = np.argsort(tiles, kind="stable"), np.empty_like(tiles)
    first = np.searchsorted(tiles[order], np.arange(count + 1))
    slots[order] = np.arange(len(tiles)) - first[tiles[order]]
    return order, first, slots


def _bv_tree(boxes: Floats, bmin: Floats, bmax: Floats) -> tuple[Records, float]:
    """The nodes over (n, 2, 3) boxes, in depth-first order; and the quantization factor."""
    quant_factor = float(np.float32((_MAX_QUANTIZED - 8) / (bmax - bmin).max()))
    tree = build_bvh(np.ascontiguousarray((boxes - bmin).reshape(-1, 6) * quant_factor), np.zeros(len(boxes), np.int32))
    nodes = np.zeros(len(tree), structs.BV_NODE)
    nodes["bmin"] = (np.floor([tree["x0"], tree["y0"], tree["z0"]]) - 1).clip(0, _MAX_QUANTIZED).T
    nodes["bmax"] = (np.ceil([tree["x1"], tree["y1"], tree["z1"]]) + 1).clip(0, _MAX_QUANTIZED).T
    nodes["item"] = np.where(tree["item"] >= 0, tree["item"], np.arange(len(tree)) - tree["after"])  # Or the escape.
    return nodes, quant_factor
