"""Chooses the tile grid, and sorts the polygons into its tiles. It uses one tile if the mesh fits in one."""

import math
from functools import cached_property

import numpy as np

from navbake.errors import FileError
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.cut_polygons import DetourTileGrid, cut_polygons
from navbake.formats.engines.export_mesh import ExportMesh, float32_step
from navbake.geometry.adjacency import components
from navbake.geometry.vectors_numpy import cross, length
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Floats, Longs, ranges

_SHIFTS = 0.0, 0.382, 0.764, 0.146, 0.528, 0.910, 0.292, 0.674
"""Offsets of the grid, in tiles. They are tried in turn, until no tile border disconnects any ground."""
_MAX_TILES = 1 << 18
NO_SIDE = -1
_SIDE_OF_STEP = np.full((5, 5), NO_SIDE)
_SIDE_OF_STEP[tuple(np.transpose([*structs.SIDES, (0, 0)]) + 2)] = [*range(len(structs.SIDES)), structs.SAME_TILE]


class DetourTiling:
    def __init__(self, mesh: ExportMesh, grid: DetourTileGrid) -> None:
        self.grid, self._mesh = grid, mesh
        self.polygons = cut_polygons(mesh.data, grid, min(mesh.agent_height / 2000, structs.BORDER_TOLERANCE / 4))
        rings = self.polygons.rings
        self._corners, self.owner = rings.points[rings.corner_vertex], owners(rings.start)
        self.centres = np.add.reduceat(self._corners, rings.start[:-1]) / np.diff(rings.start)[:, None]
        xz = grid.tiles(self.centres)
        _, firsts, self.tile_of = np.unique((xz[:, 0] << 32) + xz[:, 1], return_index=True, return_inverse=True)
        self.tiles = xz[firsts]
        """The x and z of each tile that has polygons."""

    def sides(self, ones: Longs, others: Longs) -> Longs:
        """The side of each tile that another is on, or SAME_TILE; NO_SIDE if they do not touch."""
        steps = (self.tiles[others] - self.tiles[ones]).clip(-2, 2) + 2
        return np.asarray(_SIDE_OF_STEP[steps[:, 0], steps[:, 1]])

    @cached_property
    def connection_tiles(self) -> Longs:
        """(connections, 2). The tiles that their ends stand in: of the parts of a polygon, the nearest."""
        sources, points = self._mesh.connections.polygons.ravel(), self._mesh.connections.ends.reshape(-1, 3)
        first, last = (np.searchsorted(self.polygons.sources, sources, side) for side in ("left", "right"))
        parts, end = ranges(first, last - first), np.repeat(np.arange(len(points)), last - first)
        boxes = self.polygons.details.boxes[parts]
        order = np.lexsort((length(points[end] - points[end].clip(boxes[:, :3], boxes[:, 3:])), end))
        return np.asarray(self.tile_of[parts[order[np.searchsorted(end, np.arange(len(points)))]]].reshape(-1, 2))

    @cached_property
    def tile_vertices(self) -> tuple[Longs, Longs]:
        """Each tile's own copies of the vertices, as tile << 32 | vertex; and which of them each corner is."""
        return np.unique(self.tile_of[self.owner] << 32 | self.polygons.rings.corner_vertex, return_inverse=True)

    @cached_property
    def load(self) -> float:
        """The fullest tile's fraction of Detour's limits."""
        links = np.bincount(self.connection_tiles[:, 0], minlength=len(self.tiles))
        vertices, polygons = np.bincount(self.tile_vertices[0] >> 32) + 2 * links, np.bincount(self.tile_of) + links
        return float(max(vertices.max() / structs.MAX_VERTICES, polygons.max() / structs.MAX_POLYGONS))

    @cached_property
    def disconnected(self) -> Longs:
        """The polygons that Detour would part from their island, since it ignores short edges on tile borders."""
        min_length = 1.05 * (2 * structs.BORDER_TOLERANCE + 4 * float32_step(self._mesh.data.vertices))
        portals, count = np.flatnonzero(self.polygons.twins >= 0), len(self.tile_of)
        twins = self.polygons.twins[portals]
        ones, others = self.owner[portals], self.owner[twins]
        is_long = length(self._corners[portals] - self._corners[twins]) > min_length
        kept = is_long | (self.tile_of[ones] == self.tile_of[others])
        if kept.all():
            return np.empty(0, np.int64)
        islands, in_detour = components(count, ones, others), components(count, ones[kept], others[kept])
        order, largest = (
            np.argsort(np.bincount(in_detour, self.areas)[in_detour], kind="stable"),
            np.empty_like(islands),
        )
        largest[islands[order]] = in_detour[order]
        return np.flatnonzero(in_detour != largest[islands])

    @cached_property
    def areas(self) -> Floats:
        start, offsets = self.polygons.rings.start, self._corners - self.centres[self.owner]
        return np.asarray(np.add.reduceat(cross(offsets, offsets[next_corners(start)]), start[:-1]) / 2)

    @property
    def disconnected_area(self) -> float:
        return float(self.areas[self.disconnected].sum())


def choose_tiling(mesh: ExportMesh, tile_size: float | None) -> DetourTiling:
    """Without a size, tiles are as large as they can be, since a link can only end in the next tile."""
    xz = mesh.data.vertices[:, :2] * (1, -1)
    margin = mesh.agent_height / 100 + 2 * float32_step(xz)
    low, extent = xz.min(axis=0) - margin, np.ptp(xz, axis=0) + 2 * margin

    def tiled(size: float, shift: float) -> DetourTiling:
        if math.prod((extent / size + 1).tolist()) > _MAX_TILES:
            raise _too_large(f"tiles of {size:g} would be too many. Use a larger --tile-size")
        x, z, size = np.array([*(low - shift * size), size], np.float32).tolist()
        return DetourTiling(mesh, DetourTileGrid((x, z), size))

    size = tile_size or float(extent.max())
    best = tiled(size, 0.0)
    while best.load > 1:
        if tile_size:
            raise _too_large(f"a tile of {size:g} would hold too many polygons. Use a smaller --tile-size, or none")
        size /= 1.1 * math.sqrt(best.load)
        best = tiled(size, 0.0)
    for shift in _SHIFTS[1:]:
        if not len(best.disconnected):
            break
        best = min([best, tiled(size, shift)], key=lambda each: (each.load > 1, each.disconnected_area))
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
