"""Chooses the tile grid, and sorts the polygons into its tiles. It uses one tile if the mesh fits in one."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from navbake.errors import FileError
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.cut_polygons import DetourCutter, DetourTileGrid
from navbake.formats.engines.export_mesh import ExportMesh, SnappedLink, float32_step
from navbake.formats.engines.polygon_math import distance_xy, ring_edges
from navbake.geometry.adjacency import components
from navbake.geometry.vectors_numpy import signed_distances

_SHIFTS = 0.0, 0.382, 0.764, 0.146, 0.528, 0.910, 0.292, 0.674
"""Offsets of the grid, in tiles. They are tried in turn, until no tile border disconnects any ground."""
_MAX_TILES = 1 << 18


class DetourTiling:
    def __init__(self, mesh: ExportMesh, grid: DetourTileGrid) -> None:
        cutter = DetourCutter(mesh.data, min(mesh.agent_height / 2000, structs.BORDER_TOLERANCE / 4))
        self.grid, self.chords, self.polygons = grid, cutter.chords, cutter.cut(grid)
        self.tile_of = [grid.tile(self.chords.corners(polygon.ring).mean(axis=0)) for polygon in self.polygons]
        self.tile_polygons: dict[tuple[int, int], list[int]] = defaultdict(list)
        self.polygon_of_edge: dict[tuple[int, int], int] = {}
        self._parts: dict[int, list[int]] = defaultdict(list)
        for index, polygon in enumerate(self.polygons):
            self.tile_polygons[self.tile_of[index]].append(index)
            self.polygon_of_edge |= dict.fromkeys(ring_edges(polygon.ring), index)
            self._parts[polygon.source].append(index)
        self._mesh = mesh

    def side(self, one: int, other: int) -> int | None:
        """The side of one polygon's tile that another's is on, or SAME_TILE; None if the tiles do not touch."""
        (x, z), (other_x, other_z) = self.tile_of[one], self.tile_of[other]
        step = other_x - x, other_z - z
        return structs.SIDES.index(step) if step in structs.SIDES else structs.SAME_TILE if step == (0, 0) else None

    def polygon_under(self, link: SnappedLink, end: int) -> int:
        """The polygon that an end of a link stands on."""

        def depth(polygon: int) -> float:
            corners = self.chords.corners(self.polygons[polygon].ring)
            return float(signed_distances(corners, np.roll(corners, -1, axis=0), link.ends[end][None]).min())

        return max(self._parts[link.polygons[end]], key=depth)

    @cached_property
    def load(self) -> float:
        """The fullest tile's fraction of Detour's limits, if it held every link."""
        links, highest = len(self._mesh.links), 0.0
        for members in self.tile_polygons.values():
            vertices = len({vertex for polygon in members for vertex in self.polygons[polygon].ring}) + 2 * links
            highest = max(highest, vertices / structs.MAX_VERTICES, (len(members) + links) / structs.MAX_POLYGONS)
        return highest

    @cached_property
    def disconnected(self) -> list[int]:
        """The polygons that Detour would part from their island, since it ignores short edges on tile borders."""
        vertices, tile_of, count = self.chords.vertices, self.tile_of, len(self.polygons)
        min_length = 1.05 * (2 * structs.BORDER_TOLERANCE + 4 * float32_step(self._mesh.data.vertices))
        portals = [
            (one, other, tile_of[one] == tile_of[other] or distance_xy(vertices[a], vertices[b]) > min_length)
            for (a, b), one in self.polygon_of_edge.items()
            if (other := self.polygon_of_edge.get((b, a))) is not None
        ]
        ones, others, kept = np.array(portals, np.int64).reshape(-1, 3).T
        if kept.all():
            return []
        islands, in_detour = components(count, ones, others), components(count, ones[kept > 0], others[kept > 0])
        order = np.argsort(np.bincount(in_detour, list(map(self.area, range(count))))[in_detour], kind="stable")
        largest = dict(zip(islands[order].tolist(), in_detour[order].tolist(), strict=True))
        return [polygon for polygon, island in enumerate(islands.tolist()) if in_detour[polygon] != largest[island]]

    def area(self, polygon: int) -> float:
        return self.chords.doubled_area(self.polygons[polygon].ring) / 2


def choose_tiling(mesh: ExportMesh, tile_size: float | None) -> DetourTiling:
    """Without a size, tiles are as large as they can be, since a link can only end in the next tile."""
    xz = mesh.data.vertices[:, :2] * (1, -1)
    margin = mesh.agent_height / 100 + 2 * float32_step(xz)
    low, extent = xz.min(axis=0) - margin, np.ptp(xz, axis=0) + 2 * margin

    def tiled(size: float, shift: float) -> DetourTiling:
        if math.prod((extent / size + 1).tolist()) > _MAX_TILES:
            raise _too_large(f"tiles of {size:g} would be too many. Use a larger --tile-size")
        x, z, size = np.array([*(low - shift * size), size], np.float32).tolist()
        return DetourTiling(mesh, DetourTileGrid((x, z), (size, size)))

    size = tile_size or float(extent.max())
    best = tiled(size, 0.0)
    while best.load > 1:
        if tile_size:
            raise _too_large(f"a tile of {size:g} would hold too many polygons. Use a smaller --tile-size, or none")
        size /= 1.1 * math.sqrt(best.load)
        best = tiled(size, 0.0)
    for shift in _SHIFTS[1:]:
        if not best.disconnected:
            break
        tilings = [best, tiled(size, shift)]
        best = min(tilings, key=lambda each: (each.load > 1, sum(map(each.area, each.disconnected))))
    return best


def check_references(tiles: list[structs.DetourTile]) -> None:
    highest = max(len(tile.polygons) for tile in tiles)
    if structs.index_bits(len(tiles)) + structs.index_bits(highest) > structs.REFERENCE_BITS:
        raise _too_large(
            f"{len(tiles):,} tiles of up to {highest:,} polygons need more than its {structs.REFERENCE_BITS} bits. "
            "Use a larger --tile-size, or bake the level in parts"
        )


def _too_large(reason: str) -> FileError:
    return FileError(f"Detour cannot hold this mesh: {reason}.")
