"""A query mesh that changes in place: tiles of base polygons come and go, and their cells are carved and restored."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import build_bvh
from navbake.jit.records import collect
from navbake.polymesh.carving.cells import ORDINALS, PolygonCell
from navbake.polymesh.carving.islands import NO_LABEL, IslandFloods, relabel, seeds_by_island
from navbake.polymesh.carving.rows import LiveRows
from navbake.polymesh.carving.splice import list_intervals, renumber_vertices, reset_intervals, splice
from navbake.polymesh.query_mesh import QueryMesh, own_ranges, triangle_boxes
from navbake.support.arrays import Ints, Longs
from navbake.support.row_buffer import RowBuffer

_INDEX = np.dtype(np.int32)
ZoneOf = Callable[[tuple[int, ...]], int]


class _Installed(NamedTuple):
    """Where a `PolygonCell` is in the rows."""

    cell: PolygonCell
    pieces: range = range(0)
    chord: int = -1
    """The baked half-edge of its first half along the second."""
    halves: tuple["_Installed", ...] = ()


class _CellPlace(NamedTuple):
    base: int
    ordinal: int = 0
    """That of its first piece."""
    chords: tuple[int, ...] = ()
    """By depth, the baked half-edge of the chord on this cell's side."""


class LiveMesh:
    """After any changes, call `finish` before reading `mesh`."""

    def __init__(self, tolerance: float, y_up: bool, concavity: float, epsilon: float) -> None:
        self.rows, self.epsilon = LiveRows(), epsilon
        # Where a straight side of a shape crosses a baked edge, it is moved to a tick, and so bends a little.
        self._tolerance, self._y_up, self._concavity = tolerance, y_up, max(concavity, epsilon)
        self._installed: dict[int, _Installed] = {}
        self._to_splice: list[Ints] = []
        self._new_pieces: list[range] = []
        self._new_edges: list[range] = []
        self._seen, self._marks = RowBuffer(np.int64), 1

    @classmethod
    def copy_of(cls, base: QueryMesh, epsilon: float) -> "LiveMesh":
        detail = base.detail
        live = cls(detail.tolerance, detail.y_up, base.concavity, epsilon)
        polygons = live.rows.add_base(base.edges, detail.polygons, detail.triangles, epsilon)
        polygons["root"] = live.rows.forest.put("base", detail.tree, 0)
        live.rows.forest.link()
        return live

    @property
    def mesh(self) -> QueryMesh:
        return QueryMesh(self.rows.detail(self._tolerance, self._y_up), self.rows.edges.array, self._concavity)

    def splice_later(self, edges: Ints) -> None:
        """Notes baked half-edges whose twins or pieces have changed."""
        self._to_splice.append(edges)

    def remove_tile(self, key: Hashable, polygons: range) -> None:
        """Takes away base polygons with their pieces. The edges that faced them become walls."""
        rows = self.rows
        for polygon in self._installed.keys() & polygons:
            self._retire(self._installed.pop(polygon), _CellPlace(polygon))
        rows.polygons.array["is_live"][polygons.start : polygons.stop] = False
        rows.forest.drop(key)
        first, last = self._edges_of(polygons[0]), self._edges_of(polygons[-1])
        twins = rows.baked.array["twin"]
        own = twins[first.start : last.stop]
        facing = own[(own >= 0) & ((own < first.start) | (own >= last.stop))]
        own[:] = twins[facing] = -1
        self.splice_later(facing)

    def replace(self, polygon: int, cell: PolygonCell, zone_of: ZoneOf) -> None:
        """Puts a carved cell in place of its base polygon, or brings that back for one that is not carved."""
        rows, old = self.rows, self._installed.pop(polygon, None)
        base, edges = rows.polygons.array[polygon], self._edges_of(polygon)
        sources = slice(base["first_triangle"], base["end_triangle"])
        base["is_live"], base["label"] = not cell.is_carved, NO_LABEL
        if old and not cell.is_carved:
            self._retire(old, _CellPlace(polygon))
            reset_intervals(edges.start, edges.stop, self.epsilon, rows.spliced)
            rows.pieces.array[sources] = own_ranges(sources.start, sources.stop)
            self.splice_later(np.arange(edges.start, edges.stop, dtype=np.int32))
            return
        first_triangle = rows.triangles.used
        self._installed[polygon] = self._install(cell, old, _CellPlace(polygon), zone_of)
        if cell.patch is not None:
            starts = first_triangle + np.searchsorted(cell.patch.triangles["source"], np.arange(len(cell.detail) + 1))
            rows.pieces.array[sources, 0], rows.pieces.array[sources, 1] = starts[:-1], starts[1:]
        elif not (old and old.halves):  # Each leaf has a tree of its own.
            rows.pieces.array[sources] = 0

    def finish(self) -> None:
        """Splices what has changed to its neighbours, and updates the vertex ids, the islands and the BVH."""
        rows = self.rows
        rows.forest.link()
        if not self._to_splice:
            return
        listed = self._splice(np.concatenate(self._to_splice))
        renumber_vertices(rows.edges.array, rows.intervals.array, _with_ranges(listed, self._new_edges))
        seeds = np.unique(_with_ranges(rows.edges.array["polygon"][listed], self._new_pieces)).astype(np.int64)
        self._to_splice, self._new_pieces, self._new_edges = [], [], []
        if len(seeds):
            self._relabel(seeds)

    def _edges_of(self, polygon: int) -> range:
        first = int(self.rows.polygons.array["edge"][polygon])
        return range(first, int(self.rows.baked.array["previous"][first]) + 1)

    def _install(self, cell: PolygonCell, old: _Installed | None, place: _CellPlace, zone_of: ZoneOf) -> _Installed:
        """Only the cells that differ from `old` are replaced."""
        if old and old.cell is cell:
            return old
        if old and not (old.halves and cell.halves):
            self._retire(old, place)
            old = None
        if not cell.halves:
            return _Installed(cell, self._add_leaf(cell, place, zone_of))
        if old:
            chord = old.chord
        else:
            outline = cell.halves[0].outline
            side = outline[outline["baked"] == ~cell.depth][0]
            chord = self.rows.add_chord(side["start"], side["end"])
        halves = (
            self._install(half, old and old.halves[index], _half_place(place, half, index, chord), zone_of)
            for index, half in enumerate(cell.halves)
        )
        return _Installed(cell, chord=chord, halves=tuple(halves))

    def _add_leaf(self, cell: PolygonCell, place: _CellPlace, zone_of: ZoneOf) -> range:
        rows, patch = self.rows, cell.patch
        assert patch is not None
        first_edge, first_triangle, base = rows.edges.used, rows.triangles.used, rows.polygons.array[place.base]
        own_first = int(base["edge"])
        sides = [own_first + side if side >= 0 else place.chords[~side] for side in cell.outline["baked"].tolist()]
        baked = np.array(sides, np.int32)
        pieces = rows.add_patch(place.base, patch, baked, place.ordinal, [zone_of(areas) for areas in patch.areas])
        if cell.depth and len(pieces):
            boxes = triangle_boxes(patch.triangles["corners"])
            tree = build_bvh(boxes, np.full(len(boxes), base["group"], np.int32))
            rows.forest.put(("cell", place.base, place.ordinal), tree, first_triangle)
        self.splice_later(baked)
        self._new_pieces.append(pieces)
        self._new_edges.append(range(first_edge, rows.edges.used))
        return pieces

    def _retire(self, old: _Installed, place: _CellPlace) -> None:
        self.rows.polygons.array["is_live"][old.pieces.start : old.pieces.stop] = False
        if old.cell.depth and old.pieces:
            self.rows.forest.drop(("cell", place.base, place.ordinal))
        for index, half in enumerate(old.halves):
            self._retire(half, _half_place(place, half.cell, index, old.chord))

    def _splice(self, edges: Ints) -> Ints:
        """Splices both sides of these baked edges, and returns the half-edges that lie on them."""
        rows = self.rows
        twins = rows.baked.array["twin"][edges]
        edges = np.unique(np.where(twins < 0, edges, np.minimum(edges, twins)))
        listed = collect(list_intervals, _INDEX, 8 * len(edges), edges, rows.polygons.array, rows.spliced)
        rows.reserve_edges(2 * len(listed))
        rows.use_edges(splice(edges, listed, self.epsilon, rows.spliced, rows.edges.used))
        return listed

    def _relabel(self, changed: Longs) -> None:
        edges, polygons, labels = self.rows.edges.array, self.rows.polygons.array, self.rows.labels
        queue = np.empty(self.rows.polygons.used, np.int32)
        self._seen.add(len(queue) - self._seen.used)
        labels.reserve(len(changed))
        for seeds in seeds_by_island(edges, polygons, labels.array, changed):
            queue[: len(seeds)] = seeds
            floods = IslandFloods(queue, self._seen.array, self._marks, *np.empty((3, len(seeds)), np.int32))
            labels.used = relabel(edges, polygons, labels.array, labels.used, floods)
            self._marks += len(seeds)


def _half_place(place: _CellPlace, half: PolygonCell, index: int, chord: int) -> _CellPlace:
    return _CellPlace(place.base, place.ordinal + index * (ORDINALS >> half.depth), (*place.chords, chord + index))


def _with_ranges(indices: Ints, ranges: Iterable[range]) -> Ints:
    return np.concatenate([indices, *(np.arange(each.start, each.stop, dtype=np.int32) for each in ranges)])
