"""Chooses the tiles: one, if the mesh fits in one."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from navbake.errors import FileError
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.pieces import Cutter, Grid, Piece
from navbake.formats.engines.export_mesh import ExportMesh, PlacedLink, float32_step
from navbake.formats.engines.plan import apart, components, ring_turn
from navbake.geometry.vectors_numpy import signed_distances

_SHIFTS = 0.0, 0.382, 0.764, 0.146, 0.528, 0.910, 0.292, 0.674
"""In tiles: where the grid may start, so that no border cuts off a scrap or runs through a narrow door."""
_MOST_TILES = 1 << 18


class Tiling:
    def __init__(self, layout: ExportMesh, grid: Grid) -> None:
        cutter = Cutter(layout.data, min(layout.scale / 2000, structs.PORTAL_SLACK / 4))
        self.grid, self.cells, self.pieces = grid, cutter.cells, cutter.pieces(grid)
        self.places = [grid.tile(self.cells.corners(piece.ring).mean(axis=0)) for piece in self.pieces]
        """The tile of each piece."""
        self.members: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._parts: dict[int, list[int]] = defaultdict(list)
        for number, piece in enumerate(self.pieces):
            self.members[self.places[number]].append(number)
            self._parts[piece.polygon].append(number)
        self.owners = {edge: number for number, piece in enumerate(self.pieces) for edge in edges(piece)}
        """The piece on the left of each edge."""
        self._layout = layout

    def side(self, one: int, other: int) -> int | None:
        """Where the tile of one piece has that of another; None if they do not touch."""
        (x, z), (other_x, other_z) = self.places[one], self.places[other]
        step = other_x - x, other_z - z
        return structs.SIDES.index(step) if step in structs.SIDES else structs.SAME_TILE if step == (0, 0) else None

    def under(self, link: PlacedLink, end: int) -> int:
        """The piece that an end of a link stands on."""

        def depth(piece: int) -> float:
            corners = self.cells.corners(self.pieces[piece].ring)
            return float(signed_distances(corners, np.roll(corners, -1, axis=0), link.ends[end][None]).min())

        return max(self._parts[link.polygons[end]], key=depth)

    @cached_property
    def fullness(self) -> float:
        """Above 1 if a tile may have more than its indices can count."""
        links, most = len(self._layout.links), 0.0
        for members in self.members.values():
            vertices = len({point for piece in members for point in self.pieces[piece].ring}) + 2 * links
            most = max(most, vertices / structs.MOST_VERTICES, (len(members) + links) / structs.MOST_POLYGONS)
        return most

    @cached_property
    def cut_off(self) -> list[int]:
        """The pieces that only edges too short for Detour to see join to the most of their island."""
        points, least = self.cells.points, 2 * structs.PORTAL_SLACK + 4 * float32_step(self._layout.data.vertices)
        joins = [
            (one, other, self.places[one] == self.places[other] or apart(points[a], points[b]) > 1.05 * least)
            for (a, b), one in self.owners.items()
            if (other := self.owners.get((b, a))) is not None
        ]
        ones, others, kept = np.array(joins, np.int64).reshape(-1, 3).T
        if kept.all():
            return []
        ours = components(len(self.pieces), ones, others)
        theirs = components(len(self.pieces), ones[kept > 0], others[kept > 0])
        areas = np.bincount(theirs, [self.area(piece) for piece in range(len(self.pieces))])[theirs]
        order = np.argsort(areas, kind="stable")
        largest = dict(zip(ours[order].tolist(), theirs[order].tolist(), strict=True))
        return [piece for piece, island in enumerate(ours.tolist()) if theirs[piece] != largest[island]]

    def area(self, piece: int) -> float:
        return ring_turn([self.cells.points[point] for point in self.pieces[piece].ring]) / 2


def edges(piece: Piece) -> list[tuple[int, int]]:
    return list(zip(piece.ring, piece.ring[1:] + piece.ring[:1], strict=True))


def choose_tiling(layout: ExportMesh, tile_size: float | None) -> Tiling:
    """Without a size, tiles are as large as they can be, so that links reach furthest."""
    plan = layout.data.vertices[:, :2] * (1, -1)
    margin = layout.scale / 100 + 2 * float32_step(plan)
    low, extent = plan.min(axis=0) - margin, np.ptp(plan, axis=0) + 2 * margin

    def tiled(size: float, shift: float) -> Tiling:
        if math.prod((extent / size + 1).tolist()) > _MOST_TILES:
            raise _too_large(f"tiles of {size:g} would be too many. Use a larger --tile-size")
        x, z, size = np.array([*(low - shift * size), size], np.float32).tolist()
        return Tiling(layout, Grid((x, z), (size, size)))

    size = tile_size or float(extent.max())
    best = tiled(size, 0.0)
    while best.fullness > 1:
        if tile_size:
            raise _too_large(f"a tile of {size:g} would hold too many polygons. Use a smaller --tile-size, or none")
        size /= 1.1 * math.sqrt(best.fullness)
        best = tiled(size, 0.0)
    for shift in _SHIFTS[1:]:
        if not best.cut_off:
            break
        tilings = [best, tiled(size, shift)]
        best = min(tilings, key=lambda each: (each.fullness > 1, sum(map(each.area, each.cut_off))))
    return best


def check_references(tiles: list[structs.Tile]) -> None:
    most = max(len(tile.polygons) for tile in tiles)
    if structs.bits(len(tiles)) + structs.bits(most) > structs.REFERENCE_BITS:
        raise _too_large(
            f"{len(tiles):,} tiles of up to {most:,} polygons need more than its {structs.REFERENCE_BITS} bits. "
            "Use a larger --tile-size, or bake the level in parts"
        )


def _too_large(reason: str) -> FileError:
    return FileError(f"Detour cannot hold this mesh: {reason}.")
