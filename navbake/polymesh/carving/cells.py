"""Keeps the carving of a large polygon local, by halving it into cells, as a k-d tree does.

A cell is halved while many small shapes lie on it, or while it has many detail triangles and any shape. Each leaf is
carved by itself. A change makes a new tree, which shares the cells that it did not touch with the old one.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, joined
from navbake.polymesh.carving.clip_regions import LINE, Rectangle, make_clip_regions
from navbake.polymesh.carving.patch import PolygonPatch, carve
from navbake.polymesh.carving.subdivision import SIDE, baked_ends, tick_count
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Floats

_MOST_SMALL_SHAPES = 8
_MOST_TRIANGLES = 512
_MAX_DEPTH = 17
ORDINALS = 1 << 31
"""The ordinals of a base polygon's pieces. Each half of a cell gets half of its range, to sort in tree order."""
_NO_LINES = np.empty(0, LINE)


class PlacedShape(NamedTuple):
    """A shape on one base polygon."""

    parts: Records
    box: Rectangle
    """Round all that the shape may cover, in plan."""


class PolygonCell(NamedTuple):
    """A base polygon, or a convex part of one, with the shapes that lie on it and what they make of it."""

    outline: Records
    detail: Floats
    box: Rectangle
    depth: int = 0
    shapes: Mapping[int, PlacedShape] = {}
    patch: PolygonPatch | None = None
    """None if it has halves, or is a base polygon that its shapes leave as it is."""
    halves: tuple["PolygonCell", ...] = ()

    @property
    def is_carved(self) -> bool:
        return self.patch is not None or bool(self.halves)

    def leaves(self, first: int = 0) -> Iterator[tuple[int, PolygonPatch]]:
        """Each patch, after the ordinal of its first piece."""
        if self.patch is not None:
            yield first, self.patch
        for index, half in enumerate(self.halves):
            yield from half.leaves(first + index * (ORDINALS >> half.depth))


def base_cell(base: QueryMesh, polygon: int, config: CarveConfig) -> PolygonCell:
    """An uncarved polygon. Its triangles are a copy, so that it keeps no outgrown array alive."""
    record = base.detail.polygons[polygon]
    first, detail = int(record["edge"]), base.detail.triangles[record["first_triangle"] : record["end_triangle"]]
    outline = np.empty(base.edges[first]["previous"] - first + 1, SIDE)
    box = _outline_polygon(base.edges, first, config.epsilon, outline)
    return PolygonCell(outline, detail.copy(), box)


def with_shapes(cell: PolygonCell, changes: Mapping[int, PlacedShape | None], config: CarveConfig) -> PolygonCell:
    """The cell after some shapes have come, moved or (None) gone. A dense cell stays halved, which is slow to do."""
    shapes = {**cell.shapes, **changes}
    for key in [key for key, placed in changes.items() if placed is None]:
        del shapes[key]
    old, cell = cell.halves, cell._replace(shapes=shapes, patch=None, halves=())  # type: ignore[arg-type]
    is_dense = len(cell.detail) > _MOST_TRIANGLES and bool(shapes or old)
    halves = (old or _halved(cell, config)) if is_dense or _is_crowded(cell) else ()
    if not halves:
        return cell._replace(patch=_patch(cell, config))
    updated = []
    for half in halves:
        own = {key: _on(half, placed) for key, placed in (changes if old else shapes).items()}
        own = {key: placed for key, placed in own.items() if placed or key in half.shapes}
        updated.append(with_shapes(half, own, config) if own or not old else half)
    return cell._replace(halves=tuple(updated))


def without_history(cell: PolygonCell, config: CarveConfig) -> PolygonCell:
    """The cell that its shapes alone would give: the dense cells that have none are whole again."""
    if not cell.halves:
        return cell
    if not cell.shapes:
        return cell._replace(halves=(), patch=_patch(cell, config))
    return cell._replace(halves=tuple(without_history(half, config) for half in cell.halves))


def _on(cell: PolygonCell, placed: PlacedShape | None) -> PlacedShape | None:
    return placed if placed and overlap(placed.box, cell.box) else None


def overlap(one: Rectangle, other: Rectangle) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _extent(box: Rectangle) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _is_crowded(cell: PolygonCell) -> bool:
    """Large shapes do not count, since both halves would get them."""
    if len(cell.shapes) <= _MOST_SMALL_SHAPES:
        return False
    limit = _extent(cell.box) / 2
    small = (placed for placed in cell.shapes.values() if _extent(placed.box) < limit)
    return any(itertools.islice(small, _MOST_SMALL_SHAPES, None))


def _patch(cell: PolygonCell, config: CarveConfig) -> PolygonPatch | None:
    # Obstacles have no order of their own, so they are sorted by their bytes.
    parts = sorted((each.parts for each in cell.shapes.values()), key=lambda of: (int(of[0]["area"]), of.tobytes()))
    lines = make_clip_regions(joined(*parts), cell.detail, config) if parts else _NO_LINES
    return carve(cell.outline, cell.detail, lines, config, even_if_whole=cell.depth > 0)


def _halved(cell: PolygonCell, config: CarveConfig) -> tuple[PolygonCell, ...]:
    """Two cells with no shapes, either side of the middle of the longer axis; or none if it cannot be cut."""
    west, south, east, north = cell.box
    normal = (1.0, 0.0) if east - west > north - south else (0.0, 1.0)
    middle = (west + east if normal[0] else south + north) / 2
    lines = np.array([(*normal, middle, cell.box, 0, 1)], LINE)
    patch = carve(cell.outline, cell.detail, lines, config) if cell.depth < _MAX_DEPTH else None
    if patch is None or len(patch.areas) != 2 or np.count_nonzero(patch.corners["side"] < 0) != 2:
        return ()
    halves = []
    for piece in range(2):
        corners, triangles = patch.corners[patch.start[piece] : patch.start[piece + 1]], patch.triangles
        outline, detail = np.empty(len(corners), SIDE), triangles["corners"][triangles["piece"] == piece]
        box = _outline_piece(corners, cell.outline, ~cell.depth, config.epsilon, outline)
        halves.append(PolygonCell(outline, np.ascontiguousarray(detail), box, cell.depth + 1))
    return tuple(halves)


@kernel
def _outline_polygon(edges: HalfEdges, first: int, epsilon: float, outline: Records) -> Rectangle:
    """Writes a side for each baked half-edge of a polygon, and returns their box."""
    for index in range(len(outline)):
        edge = edges[first + index]
        _set_whole(outline[index], edge, edges[edge.next], index, epsilon)
    return _box_of(outline)


@kernel
def _outline_piece(corners: Records, parent: Records, chord: int, epsilon: float, outline: Records) -> Rectangle:
    """Writes a side for each corner of one half of the `parent` outline, and returns their box."""
    for index in range(len(outline)):
        side, corner = outline[index], corners[index]
        if corner.side < 0:
            _set_whole(side, corner, corners[(index + 1) % len(corners)], chord, epsilon)
            continue
        side.x, side.y, side.tick[0], side.tick[1] = corner.x, corner.y, corner.tick[0], corner.tick[1]
        (side.start[0], side.start[1]), (side.end[0], side.end[1]) = baked_ends(parent[corner.side])
        side.baked = parent[corner.side].baked
    return _box_of(outline)


@helper
def _set_whole(side: Record, start: Record, end: Record, baked: int, epsilon: float) -> None:
    """Makes a side the whole of a baked edge."""
    side.x, side.y = side.start[0], side.start[1] = start.x, start.y
    side.end[0], side.end[1], side.baked = end.x, end.y, baked
    side.tick[0], side.tick[1] = 0, tick_count(position(start), position(end), epsilon)


@helper
def _box_of(outline: Records) -> Rectangle:
    west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
    for index in range(len(outline)):
        side = outline[index]
        west, south, east, north = min(west, side.x), min(south, side.y), max(east, side.x), max(north, side.y)
    return west, south, east, north
