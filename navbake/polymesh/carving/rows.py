"""The growing arrays of a `LiveMesh`, and the ways to append ground to them."""

import numpy as np

from navbake.geometry.bvh_forest import BvhForest
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.islands import NO_LABEL
from navbake.polymesh.carving.patch import PolygonPatch
from navbake.polymesh.carving.splice import EDGE_INTERVAL, SplicedEdges, reset_intervals
from navbake.polymesh.half_edges import EVERY_RANK, HALF_EDGE, HalfEdges
from navbake.polymesh.query_mesh import POLYGON, DetailMesh, island_labels, own_ranges
from navbake.support.arrays import Floats, Ints
from navbake.support.row_buffer import RowBuffer

_TRIANGLE, _PAIR = np.dtype("(3,3)f8"), np.dtype("2i4")
"""Made once: numpy swallows Ctrl-C while it parses such text."""


class LiveRows:
    """Rows are only ever added, so what a change replaces is left as garbage, and old paths can still read it."""

    def __init__(self) -> None:
        self.edges, self.intervals, self.baked = map(RowBuffer, (HALF_EDGE, EDGE_INTERVAL, HALF_EDGE))
        self.triangles, self.owner, self.pieces = RowBuffer(_TRIANGLE), RowBuffer(np.int32, -1), RowBuffer(_PAIR)
        self.polygons, self.labels = RowBuffer(POLYGON), RowBuffer(_PAIR)
        self.forest = BvhForest()

    def __len__(self) -> int:
        return self.edges.used + self.triangles.used + self.labels.used

    @property
    def spliced(self) -> SplicedEdges:
        return SplicedEdges(self.edges.array, self.intervals.array, self.baked.array)

    def detail(self, tolerance: float, y_up: bool) -> DetailMesh:
        triangles = self.triangles.array, self.owner.array, self.pieces.array
        return DetailMesh(*triangles, self.forest.nodes, self.polygons.array, self.labels.array, tolerance, y_up)

    def reserve_edges(self, count: int) -> None:
        for rows in (self.edges, self.intervals, self.baked):
            rows.reserve(count)

    def use_edges(self, used: int) -> None:
        self.edges.used = self.intervals.used = self.baked.used = used

    def add_base(self, edges: HalfEdges, polygons: Records, triangles: Floats, epsilon: float) -> Records:
        """Appends base polygons that are numbered from 0, and returns a view of them. They are not indexed yet."""
        first_edge, first_polygon, first_label = self.edges.used, self.polygons.used, self.labels.used
        added = self.polygons.extend(polygons)
        _shift_polygons(added, first_polygon, first_edge, self.triangles.used, first_label)
        _shift_edges(self.edges.extend(edges), first_edge, first_polygon)
        self.baked.extend(self.edges.array[first_edge : self.edges.used])
        self.intervals.add(len(edges))
        reset_intervals(first_edge, self.edges.used, epsilon, self.spliced)
        self._add_triangles(triangles, np.repeat(added["base"], added["end_triangle"] - added["first_triangle"]))
        self.labels.extend(island_labels(first_label, int(added["label"].max()) + 1))
        return added

    def add_patch(self, base: int, patch: PolygonPatch, sides: Ints, ordinal: int, zones: list[int]) -> range:
        """Appends pieces, and lists their edges on the baked half-edges, of which `sides` has one for each side."""
        first_edge, first_polygon, first_triangle = self.edges.used, self.polygons.used, self.triangles.used
        self.reserve_edges(len(patch.corners))
        self.use_edges(first_edge + len(patch.corners))
        rank = int(self.baked.array[self.polygons.array[base]["edge"]]["rank"])
        _add_half_edges(patch.start, patch.corners, sides, first_edge, first_polygon, rank, self.spliced)
        self._add_triangles(patch.triangles["corners"], first_polygon + patch.triangles["piece"])
        pieces = self.polygons.add(len(zones))
        pieces["edge"], pieces["zone"] = first_edge + patch.start[:-1], zones
        _fill_pieces(pieces, self.polygons.array, base, ordinal, first_triangle, self.triangles.used)
        return range(first_polygon, self.polygons.used)

    def add_chord(self, start: Floats, end: Floats) -> int:
        """Appends a baked half-edge and its twin, which no polygon has, and returns the first."""
        first = self.edges.used
        self.reserve_edges(2)
        self.use_edges(first + 2)
        chord = self.baked.array[first : first + 2]
        chord["x"], chord["y"] = np.transpose([start, end])
        chord["next"] = chord["twin"] = first + 1, first
        chord["rank_count"], self.intervals.array["first"][first : first + 2] = EVERY_RANK, -1
        return first

    def _add_triangles(self, triangles: Floats, owner: Ints) -> None:
        self.pieces.extend(own_ranges(self.triangles.used, self.triangles.used + len(owner)))
        self.triangles.add(len(owner))[:] = triangles
        self.owner.add(len(owner))[:] = owner


@kernel
def _shift_polygons(polygons: Records, first: int, first_edge: int, first_triangle: int, first_label: int) -> None:
    for index in range(len(polygons)):
        polygon = polygons[index]
        polygon.base, polygon.edge = polygon.base + first, polygon.edge + first_edge
        polygon.label = polygon.group = polygon.label + first_label
        polygon.first_triangle += first_triangle
        polygon.end_triangle += first_triangle


@kernel
def _shift_edges(edges: HalfEdges, first: int, first_polygon: int) -> None:
    """Ranks move with the polygons, so they stay distinct."""
    for index in range(len(edges)):
        edge = edges[index]
        edge.next, edge.previous, edge.vertex_id = edge.next + first, edge.previous + first, edge.vertex_id + first
        edge.twin += first if edge.twin >= 0 else 0
        edge.polygon, edge.rank = edge.polygon + first_polygon, edge.rank + first_polygon
        edge.first_rank += first_polygon if edge.first_rank else 0


@kernel
def _fill_pieces(pieces: Records, polygons: Records, base: int, ordinal: int, first: int, end: int) -> None:
    for index in range(len(pieces)):
        piece = pieces[index]
        piece.base, piece.ordinal, piece.label, piece.group = base, ordinal + index, NO_LABEL, polygons[base].group
        piece.first_triangle, piece.end_triangle, piece.is_live = first, end, True


@kernel
def _add_half_edges(
    start: Ints, corners: Records, sides: Ints, first: int, first_polygon: int, rank: int, live: SplicedEdges
) -> None:
    """Writes a patch's corners as half-edges from index `first` on, and lists each on the baked edge it lies on."""
    edges, intervals, _ = live
    for index in range(len(corners)):
        corner, edge, interval = corners[index], edges[first + index], intervals[first + index]
        following = index + 1 if index + 1 < start[corner.piece + 1] else start[corner.piece] + 0
        edge.x, edge.y, edge.z, edge.polygon = corner.x, corner.y, corner.z, first_polygon + corner.piece
        edge.next, edges[first + following].previous = first + following, first + index
        edge.twin = first + corner.twin if corner.twin >= 0 else -1
        edge.rank, edge.first_rank, edge.rank_count = rank, 0, EVERY_RANK if corner.twin >= 0 else 0
        interval.tick[0], interval.tick[1] = corner.tick[0], corner.tick[1]
        interval.end_z, interval.extra = corners[following].z, False
        if corner.side >= 0:
            head = intervals[sides[corner.side]]
            interval.next, head.first = head.first, first + index
