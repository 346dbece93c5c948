"""Writes a NavigationMesh resource. Godot connects edges by the cells of their ends, so it resolves clashes first."""

from collections.abc import Iterator

import numpy as np

from navbake.errors import SettingsError
from navbake.formats.engines.export_mesh import (
    ExportMesh,
    export_mesh_of,
    float32_step,
    note_areas_and_links,
    note_float32,
)
from navbake.formats.engines.godot.dialects import AGENT_KEYS, GODOT, NAME, NO_AGENT, Dialect
from navbake.formats.engines.welded.edge_keys import KeyGrid, misjoined_edges
from navbake.formats.engines.welded.weld import WeldedMesh
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.settings import checked_number
from navbake.support.arrays import Floats, Longs
from navbake.support.formatting import counted

_SCALE_SETTING = "the project setting navigation/3d/merge_rasterizer_cell_scale"
_SMALLER_CELLS = "lower navigation/3d/default_cell_size and default_cell_height, and export with that --cell-size"
_MOVE_ORIGIN = "Export with an --origin in the level"
_SCALES = 1.0, 0.1, 0.01, 0.001
"""Values of that setting. The first is the default of older versions, and the second of newer ones."""
_KEY_RANGE = 1 << 20
"""Godot keeps 21 bits of a cell's x and z."""
_COARSEST = 0.25
"""The largest cell whose clashes are resolved, as a fraction of the agent's height. A larger one erodes too much."""


def encode_tres(job: ExportJob, origin: object = None, godot: object = 4, cell_size: object = None) -> Iterator[bytes]:
    if godot not in (3, 4):
        raise SettingsError(f"godot is {godot!r}; it must be 4 or 3.")
    if godot == 3 and cell_size is not None:
        raise SettingsError("cell_size is that of a Godot 4 map. Godot 3 has none to set; leave it out.")
    dialect = GODOT[3 if godot == 3 else 4]
    cell = dialect.cell if cell_size is None else checked_number("cell_size", cell_size)
    if not 1e-4 <= cell <= 1e4:
        raise SettingsError(f"cell_size is {cell:g}; it must be from 0.0001 to 10000.")
    mesh = export_mesh_of(job, origin)
    note_float32(job, mesh)
    note_areas_and_links(job, mesh, "A Godot NavigationMesh")
    points, triangles = _for_godot_3(job, mesh, cell) if godot == 3 else _for_godot_4(job, mesh, cell)
    numbers = ", ".join(map(_number, from_z_up(points, "y").ravel()))
    polygons = ", ".join(f"{dialect.integers}({a}, {c}, {b})" for a, b, c in triangles.tolist())  # Clockwise.
    lines = [
        f'[gd_resource type="NavigationMesh" format={dialect.format}]\n\n[resource]',
        f'resource_name = "{NAME.format(mesh.up.upper())}{"" if mesh.agent else NO_AGENT}"',
        f"vertices = {dialect.vectors}({numbers})",
        f"polygons = [{polygons}]",
        *([] if godot == 3 else [f"cell_size = {cell!r}", f"cell_height = {cell!r}"]),
        *_agent_lines(mesh, dialect),
    ]
    yield "".join(f"{line}\n" for line in lines).encode()


def _for_godot_4(job: ExportJob, mesh: ExportMesh, cell: float) -> tuple[Floats, Longs]:
    welded, grids = WeldedMesh(mesh), [KeyGrid(cell * scale) for scale in _SCALES]
    errors = []
    for grid in [each for each in grids if _can_resolve(mesh, each)][:2]:
        if len(misjoined_edges(*welded.mesh.arrays(), grid)):  # What suits large cells nearly always suits small ones.
            errors += welded.resolve_all_clashes(grid)
    points, triangles = welded.mesh.arrays()
    if errors := [each for each in errors if each[0] > mesh.height_tolerance]:
        worst, point = max(errors)
        job.note(
            f"The ground is finer than Godot's cells of {cell:g}, so heights are off at "
            f"{counted(len(errors), 'point')}, by {worst:.2g} at most (at {mesh.format_point(point)}). "
            f"If that matters, {_SMALLER_CELLS}."
        )
    faults = [misjoined_edges(points, triangles, grid) for grid in grids[:2]]
    if wrong := [each for each in faults if len(each)]:
        faults += [misjoined_edges(points, triangles, grid) for grid in grids[2:]]
        working = [scale for scale, each in zip(_SCALES, faults, strict=True) if not len(each)]
        advice = _MOVE_ORIGIN if mesh.exceeds_float32 else f"Only smaller cells help: {_SMALLER_CELLS}"
        if working:
            advice = f"Set {_SCALE_SETTING} to {working[0]:g}"
        job.note(
            f"With cells of {cell:g}, Godot may join {len(wrong[0])} edges wrongly or not at all, "
            f"such as at {mesh.format_point(wrong[0][0])}. {advice}."
        )
    return points, triangles


def _for_godot_3(job: ExportJob, mesh: ExportMesh, cell: float) -> tuple[Floats, Longs]:
    """Godot 3 rounds each vertex down to the corner of its cell, so this puts each just inside such a corner."""
    welded, grid = WeldedMesh(mesh), KeyGrid(cell, 0.5)
    if _can_resolve(mesh, grid):
        welded.resolve_all_clashes(grid)
        welded.clash_resolver(grid).snap_to_grid()
    points, triangles = welded.mesh.arrays()
    wrong = misjoined_edges(points, triangles, grid)
    if np.abs(points).max() >= _KEY_RANGE * cell:
        is_wide = np.ptp(points, axis=0).max() >= 2 * _KEY_RANGE * cell
        advice = "Bake with a smaller --scale, or in parts" if is_wide else _MOVE_ORIGIN
        job.note(f"Godot 3 holds no coordinate beyond {_KEY_RANGE * cell:,.0f}. {advice}.")
    elif len(wrong):
        job.note(
            f"Godot 3 rounds vertices to {cell:g}, and may join {len(wrong)} edges wrongly or not at all, such as at "
            f"{mesh.format_point(wrong[0])}. It has no setting for that: bake with a larger --scale."
        )
    x, y, z = np.array([grid.key(point) for point in points.tolist()], np.float64).T * cell
    inset = min(max(4 * float32_step(points), cell / 1000), cell / 2)
    return np.column_stack([x + inset, -(z + inset), y + inset]), triangles


def _can_resolve(mesh: ExportMesh, grid: KeyGrid) -> bool:
    return float32_step(mesh.data.vertices) < grid.cell <= _COARSEST * mesh.agent_height


def _agent_lines(mesh: ExportMesh, dialect: Dialect) -> list[str]:
    agent = mesh.agent
    return [f"agent{dialect.separator}{key} = {getattr(agent, name)!r}" for name, key in AGENT_KEYS.items() if agent]


def _number(value: float) -> str:
    """The shortest text that gives the same float32."""
    return np.format_float_positional(np.float32(value) + np.float32(0), trim="-")
