"""Writes a NavigationMesh resource. Godot connects edges by the cells of their ends, so it resolves clashes first."""

import itertools
from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.editable_mesh import EditableMesh, FaceRings, face_rings, points_of
from navbake.formats.engines.export_mesh import (
    ExportMesh,
    export_mesh_of,
    float32_step,
)
from navbake.formats.engines.godot.dialects import AGENT_KEYS, GODOT, NAME, NO_AGENT, Dialect
from navbake.formats.engines.godot.polygons import (
    LEAST_SCALE,
    MERGE_SCALE,
    SEARCH_LIMIT,
    GodotPolygons,
    can_resolve,
    godot_polygons,
)
from navbake.formats.engines.notes import note_areas_and_links, note_doors, note_float32
from navbake.formats.engines.welded.edge_keys import KeyGrid, cells_of, clashing_edges
from navbake.formats.engines.welded.resolve_clashes import snap_to_grid
from navbake.formats.engines.welded.weld import WeldedMesh
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.topology import owners
from navbake.settings import Point
from navbake.support.arrays import Floats, Ints, Longs
from navbake.support.formatting import counted

_SMALLER_CELLS = "lower navigation/3d/default_cell_size and default_cell_height, and export with that --cell-size"
_MOVE_ORIGIN = "Export with an --origin in the level"
_KEY_RANGE = 1 << 20
"""Godot keeps 21 bits of a cell's x and z."""


def encode_tres(
    job: ExportJob, origin: Point | None = None, godot: int = 4, cell_size: float | None = None, exact: bool = False
) -> Iterator[bytes]:
    dialect, mesh = GODOT[godot], export_mesh_of(job, origin)
    cell = cell_size or dialect.cell
    note_float32(job, mesh)
    keepers = ".navmesh" if godot == 3 else ".tscn"
    note_areas_and_links(job, mesh, "A Godot NavigationMesh", ".json" if godot == 3 else keepers)
    note_doors(job, mesh, "A Godot NavigationMesh", keepers)
    if godot == 3:
        rings = _for_godot_3(job, mesh, cell)
    else:
        rings = for_godot_4(job, mesh, np.zeros(len(mesh.polygon_zone), np.int64), cell, exact).rings
    yield f'[gd_resource type="NavigationMesh" format={dialect.format}]\n\n[resource]\n'.encode()
    yield resource_text(mesh, dialect, cell, rings.points, rings.start, rings.corner_vertex).encode()


def resource_text(mesh: ExportMesh, dialect: Dialect, cell: float, points: Floats, start: Ints, corners: Ints) -> str:
    """The properties of a NavigationMesh with these counter-clockwise polygons."""
    numbers = (from_z_up(points, "y").astype(np.float32) + np.float32(0)).ravel().astype(str).tolist()
    # Godot's are clockwise. Each starts at its third corner, which keeps the plane and a quadrilateral's diagonal.
    polygon, sizes = owners(start), np.diff(start)
    clockwise = corners[start[polygon] + (2 - (np.arange(len(corners)) - start[polygon])) % sizes[polygon]]
    forms = {
        size: f"{dialect.integers}({', '.join(itertools.repeat('%d', size))})" for size in np.unique(sizes).tolist()
    }
    agent = mesh.agent
    lines = [
        f'resource_name = "{NAME.format(mesh.up.upper())}{"" if agent else NO_AGENT}"',
        f"vertices = {dialect.vectors}({', '.join(numbers)})",
        f"polygons = [{', '.join(map(forms.__getitem__, sizes.tolist())) % tuple(clockwise.tolist())}]",
        *([] if dialect is GODOT[3] else [f"cell_size = {cell!r}", f"cell_height = {cell!r}"]),
        *(f"agent{dialect.separator}{key} = {getattr(agent, name)!r}" for name, key in AGENT_KEYS.items() if agent),
    ]
    return "".join(f"{line}\n" for line in lines)


def for_godot_4(job: ExportJob, mesh: ExportMesh, regions: Longs, cell: float, exact: bool) -> GodotPolygons:
    """The polygons, with a note for each thing that they lose or that Godot may get wrong."""
    polygons = godot_polygons(mesh, regions, cell, exact, SEARCH_LIMIT)
    if polygons.given_up:
        job.note(
            f"Godot gives up a search after {SEARCH_LIMIT:,} polygons, so this export has fewer, whose heights are "
            f"off by up to {polygons.given_up:g}. --exact keeps the heights."
        )
    if polygons.largest > SEARCH_LIMIT:
        job.note(
            f"{polygons.largest:,} polygons{' and links' * bool(len(mesh.connections.link))} are connected, and Godot "
            f"cuts a path short in silence once it has searched {SEARCH_LIMIT:,}. "
            "Set path_search_max_polygons to 0 on each NavigationAgent3D and path query."
        )
    points, errors = polygons.moved_vertices(mesh)
    if len(points):
        job.note(
            f"The ground is finer than Godot's cells of {cell:g}, so heights are off at "
            f"{counted(len(points), 'point')}, by {errors.max():.2g} at most "
            f"(at {mesh.format_point(points[errors.argmax()])}). "
            + (f"If that matters, {_SMALLER_CELLS}." if exact else "--exact keeps them.")
        )
    if len(wrong := _clashes(polygons.mesh, KeyGrid(cell * MERGE_SCALE))):
        advice = _MOVE_ORIGIN if mesh.exceeds_float32 else f"Only smaller cells help: {_SMALLER_CELLS}"
        if not len(clashing_edges(polygons.mesh, KeyGrid(cell * LEAST_SCALE))):
            advice = f"Set the project setting navigation/3d/merge_rasterizer_cell_scale to {LEAST_SCALE:g}"
        job.note(
            f"With cells of {cell:g}, Godot may join {len(wrong)} edges wrongly or not at all, "
            f"such as at {mesh.format_point(wrong[0])}. {advice}."
        )
    return polygons


def _for_godot_3(job: ExportJob, mesh: ExportMesh, cell: float) -> FaceRings:
    """Godot 3 rounds each vertex down to the corner of its cell, so this puts each just inside such a corner."""
    welded, grid = WeldedMesh(mesh), KeyGrid(cell, 0.5)
    if can_resolve(mesh, grid):
        welded.resolve_all_clashes(grid)
        snap_to_grid(welded.mesh, grid, welded.limits)
    rings, wrong = face_rings(welded.mesh), _clashes(welded.mesh, grid)
    points = rings.points
    if np.abs(points).max() >= _KEY_RANGE * cell:
        is_wide = np.ptp(points, axis=0).max() >= 2 * _KEY_RANGE * cell
        advice = "Bake with a smaller --scale, or in parts" if is_wide else _MOVE_ORIGIN
        job.note(f"Godot 3 holds no coordinate beyond {_KEY_RANGE * cell:,.0f}. {advice}.")
    elif len(wrong):
        job.note(
            f"Godot 3 rounds vertices to {cell:g}, and may join {len(wrong)} edges wrongly or not at all, such as at "
            f"{mesh.format_point(wrong[0])}. It has no setting for that: bake with a larger --scale."
        )
    x, y, z = cells_of(points, grid).T * cell
    inset = min(max(4 * float32_step(points), cell / 1000), cell / 2)
    return rings._replace(points=np.column_stack([x + inset, -(z + inset), y + inset]))


def _clashes(mesh: EditableMesh, grid: KeyGrid) -> Floats:
    """An end of each edge that has the key of another."""
    return points_of(mesh, mesh.edges["origin"][clashing_edges(mesh, grid)])
