"""Makes the polygons that Godot 4 gets: few enough for its search, and with edges that it joins rightly."""

from typing import NamedTuple

import numpy as np

from navbake.formats.engines.editable_mesh import EditableMesh, FaceRings, face_rings, live_faces, points_of
from navbake.formats.engines.export_mesh import ExportMesh, float32_step
from navbake.formats.engines.godot.decimate import decimate, mitre_corners
from navbake.formats.engines.godot.merge_polygons import merge_polygons
from navbake.formats.engines.godot.pair_triangles import pair_triangles
from navbake.formats.engines.godot.split_clashes import split_clashes
from navbake.formats.engines.welded.edge_keys import KeyGrid
from navbake.formats.engines.welded.weld import WeldedMesh, rising_budgets
from navbake.geometry.adjacency import components
from navbake.polymesh.islands import label_islands
from navbake.polymesh.local.raycast import snap_to_ground
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.query_mesh import build_query_mesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Flags, Floats, Longs

SEARCH_LIMIT = 4096
"""The default of `path_search_max_polygons`."""
MERGE_SCALE = 0.1
"""Godot joins edges by cells this much smaller than the map's. Older releases use the map's own."""
LEAST_SCALE = 0.01
"""The lowest `merge_rasterizer_cell_scale` that Godot obeys."""
_TARGET = 0.9
"""Of the limit. A search takes up some polygons more than once."""
_MAX_ERROR = 0.1
_ERROR_STEPS = 0.25, 0.5, 1.0
_DECIMATION, _MERGING = 0.6, 0.95
"""The fractions of an allowed error that may be used up after each stage. The rest is for moves of vertices."""
_COARSEST = 0.25
"""The largest cell whose clashes are resolved, as a fraction of the agent's height. A larger one erodes too much."""


class GodotPolygons(NamedTuple):
    mesh: EditableMesh
    rings: FaceRings
    given_up: float
    """The height error that was allowed, to stay within the search limit; or 0."""
    largest: int
    """The most polygons that one search can reach. To Godot, a link is a polygon too."""

    def moved_vertices(self, source: ExportMesh) -> tuple[Floats, Floats]:
        """The vertices away from steps that were moved to part them, and now miss the ground; and by how much."""
        vertices = self.mesh.vertices[: self.mesh.used[0]["vertices"]]
        allowed, extents = max(source.height_tolerance, self.given_up), SnapExtents(*[source.agent_height / 4] * 6)
        moved = (vertices["edge"] >= 0) & ~vertices["on_step"] & vertices["is_moved"]
        points = points_of(self.mesh, np.flatnonzero(moved))
        ground = points.copy()
        if len(points):
            detail = build_query_mesh(source.data, label_islands(source.data), False).detail
            snap_to_ground(detail, new_stack(), points, extents, ground, np.empty(len(points), np.int32))
        errors = np.abs(ground - points)[:, 2]
        return points[errors > allowed], errors[errors > allowed]


def can_resolve(mesh: ExportMesh, grid: KeyGrid) -> bool:
    return float32_step(mesh.data.vertices) < grid.cell <= _COARSEST * mesh.agent_height


def godot_polygons(source: ExportMesh, regions: Longs, cell: float, exact: bool, limit: int) -> GodotPolygons:
    """`regions` has one for each of the source's polygons."""
    builder, tolerance = _PolygonBuilder(source, regions), source.height_tolerance
    max_error = tolerance if exact else max(tolerance, min(_MAX_ERROR, source.agent_height / 10))
    grids, given_up = _grids(source, cell, exact), 0.0
    builder.thin_out(grids[:1])
    for error in [step * max_error for step in _ERROR_STEPS if step * max_error > tolerance]:
        if (too_large := builder.too_large(limit)).any():
            builder.allow(too_large, error)
            given_up = error
    if given_up and (too_large := builder.too_large(limit)).any():
        builder.flatten(too_large, max_error)
    polygons = builder.joined(grids, _MERGING * max_error)
    return GodotPolygons(polygons, face_rings(polygons), given_up, int(builder.group_sizes(polygons).max()))


def _grids(source: ExportMesh, cell: float, exact: bool) -> list[KeyGrid]:
    """Those to resolve clashes on, coarsest first. The finest is only for an agent too small for the others."""
    for scales in ([MERGE_SCALE] if exact else [1.0, MERGE_SCALE], [LEAST_SCALE]):
        if grids := [KeyGrid(cell * scale) for scale in scales if can_resolve(source, KeyGrid(cell * scale))]:
            break
    return grids


def _search_groups(source: ExportMesh) -> Longs:
    """For each polygon, an id that it shares with all that a search from it could reach."""
    islands = label_islands(source.data)
    return components(len(islands), *islands[source.connections.polygons].T)[islands]


class _PolygonBuilder:
    """Edits triangles, and merges copies of them. Flags and errors are by the polygons of the source."""

    def __init__(self, source: ExportMesh, regions: Longs) -> None:
        self._welded, self._groups = WeldedMesh(source, regions), _search_groups(source)
        self._link_groups = self._groups[source.connections.polygons[:, 0]]
        self._errors, self._flattened = np.empty(len(regions)), np.zeros(len(regions), bool)
        self._merged: EditableMesh | None = None
        self.allow(~self._flattened, source.height_tolerance)

    def allow(self, chosen: Flags, error: float) -> None:
        """Lets heights be off by so much, and drops the vertices that it can."""
        limits, self._errors[chosen], self._merged = self._welded.limits, _MERGING * error, None
        decimate(self._welded.mesh, self._vertices_of(chosen), _DECIMATION * error, limits.slack, limits.min_width)

    def flatten(self, chosen: Flags, error: float) -> None:
        """The last resorts: coarser round corners, and vertices off the ground so that more triangles merge."""
        limits, self._flattened, self._merged = self._welded.limits, chosen, None
        mitre_corners(self._welded.mesh, self._vertices_of(chosen), _MERGING * error, limits.slack, limits.min_width)

    def thin_out(self, grids: list[KeyGrid]) -> None:
        """Resolves the clashes that cost no height and little area. That leaves fewer polygons and split portals."""
        for grid in grids:
            if self._welded.resolve(grid, rising_budgets(self._welded.error, grid.cell, 0.0)[:2], self._merge()):
                self._merged = None

    def too_large(self, limit: int) -> Flags:
        return self.group_sizes(self._merge())[self._groups] > _TARGET * limit

    def group_sizes(self, polygons: EditableMesh) -> Longs:
        groups = self._groups[polygons.faces["polygon"][live_faces(polygons)]]
        return np.bincount(np.append(groups, self._link_groups), minlength=len(self._groups))

    def joined(self, grids: list[KeyGrid], max_error: float) -> EditableMesh:
        """Polygons with no clash on these grids, coarsest first, if that can be had."""
        welded, polygons = self._welded, self._split(grids)
        for grid in grids:
            # A passage narrower than a cell may need a lift of half a cell. A ramp has no true height to keep.
            lifting = max(max_error, 0.51 * grid.cell)
            rounds = [(max_error, False)] * 3 + [(lifting, False)] + [(2 * grid.cell, True)] * 2
            for attempt, (error, at_steps) in enumerate(rounds):
                if not welded.resolve(grid, rising_budgets(welded.error, grid.cell, error), polygons, at_steps):
                    break
                if attempt == 0:
                    welded.add_ramps(1.5 * grid.cell, 2 * welded.error)
                self._merged = None
                polygons = self._split(grids)
        return polygons

    def _split(self, grids: list[KeyGrid]) -> EditableMesh:
        polygons = self._merge()
        for grid in grids:
            polygons = split_clashes(polygons, grid)
        return polygons

    def _merge(self) -> EditableMesh:
        if self._merged is None:
            slack = self._welded.limits.slack / 8
            self._merged = merge_polygons(self._welded.mesh, self._errors, slack)
            if self._flattened.any():
                pair_triangles(self._merged, self._flattened, self._errors.max(), slack)
        return self._merged

    def _vertices_of(self, chosen: Flags) -> Flags:
        mesh = self._welded.mesh
        edges, vertices = mesh.edges[: mesh.used[0]["edges"]], np.zeros(len(mesh.vertices), bool)
        vertices[edges["origin"][(edges["face"] >= 0) & chosen[mesh.faces["polygon"][edges["face"]]]]] = True
        return vertices
