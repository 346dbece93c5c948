"""Writes triangles that Godot joins as navbake does, though it goes by cells and not by indices."""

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
from navbake.formats.engines.welded.keys import Keying, misjoined
from navbake.formats.engines.welded.weld import Welded
from navbake.formats.exporters import Job
from navbake.geometry.up_axis import from_z_up
from navbake.settings import checked_number
from navbake.support.arrays import Floats, Longs
from navbake.support.text import counted

_SCALE_SETTING = "the project setting navigation/3d/merge_rasterizer_cell_scale"
_SMALLER_CELLS = "lower navigation/3d/default_cell_size and default_cell_height, and export with that --cell-size"
_NEARER = "Export with an --origin in the level"
_SCALES = 1.0, 0.1, 0.01, 0.001
"""Values of that setting. The first is the default of older versions, and the second of newer ones."""
_KEY_RANGE = 1 << 20
"""Godot keeps 21 bits of a cell's x and z."""
_COARSEST = 0.25
"""As a share of the agent's height. Mending to larger cells would leave little of the mesh."""


def encode_tres(job: Job, origin: object = None, godot: object = 4, cell_size: object = None) -> Iterator[bytes]:
    if godot not in (3, 4):
        raise SettingsError(f"godot is {godot!r}; it must be 4 or 3.")
    if godot == 3 and cell_size is not None:
        raise SettingsError("cell_size is that of a Godot 4 map. Godot 3 has none to set; leave it out.")
    dialect = GODOT[3 if godot == 3 else 4]
    cell = dialect.cell if cell_size is None else checked_number("cell_size", cell_size)
    if not 1e-4 <= cell <= 1e4:
        raise SettingsError(f"cell_size is {cell:g}; it must be from 0.0001 to 10000.")
    layout = export_mesh_of(job, origin)
    note_float32(job, layout)
    note_areas_and_links(job, layout, "A Godot NavigationMesh")
    points, triangles = _for_godot_3(job, layout, cell) if godot == 3 else _for_godot_4(job, layout, cell)
    numbers = ", ".join(map(_number, from_z_up(points, "y").ravel()))
    polygons = ", ".join(f"{dialect.integers}({a}, {c}, {b})" for a, b, c in triangles.tolist())  # Clockwise.
    lines = [
        f'[gd_resource type="NavigationMesh" format={dialect.format}]\n\n[resource]',
        f'resource_name = "{NAME.format(layout.up.upper())}{"" if layout.agent else NO_AGENT}"',
        f"vertices = {dialect.vectors}({numbers})",
        f"polygons = [{polygons}]",
        *([] if godot == 3 else [f"cell_size = {cell!r}", f"cell_height = {cell!r}"]),
        *_agent_lines(layout, dialect),
    ]
    yield "".join(f"{line}\n" for line in lines).encode()


def _for_godot_4(job: Job, layout: ExportMesh, cell: float) -> tuple[Floats, Longs]:
    welded, keyings = Welded(layout), [Keying(cell * scale) for scale in _SCALES]
    errors = []
    for keying in [each for each in keyings if _can_mend(layout, each)][:2]:
        if len(misjoined(*welded.sheet.arrays(), keying)):  # What suits large cells nearly always suits small ones.
            errors += welded.force(keying)
    points, triangles = welded.sheet.arrays()
    if errors := [each for each in errors if each[0] > layout.tolerance]:
        worst, place = max(errors)
        job.note(
            f"The ground is finer than Godot's cells of {cell:g}, so heights are off at "
            f"{counted(len(errors), 'point')}, by {worst:.2g} at most (at {layout.place(place)}). "
            f"If that matters, {_SMALLER_CELLS}."
        )
    faults = [misjoined(points, triangles, keying) for keying in keyings[:2]]
    if wrong := [each for each in faults if len(each)]:
        faults += [misjoined(points, triangles, keying) for keying in keyings[2:]]
        sound = [scale for scale, each in zip(_SCALES, faults, strict=True) if not len(each)]
        advice = _NEARER if layout.is_far_off else f"Only smaller cells help: {_SMALLER_CELLS}"
        if sound:
            advice = f"Set {_SCALE_SETTING} to {sound[0]:g}"
        job.note(
            f"With cells of {cell:g}, Godot may join {len(wrong[0])} edges wrongly or not at all, "
            f"such as at {layout.place(wrong[0][0])}. {advice}."
        )
    return points, triangles


def _for_godot_3(job: Job, layout: ExportMesh, cell: float) -> tuple[Floats, Longs]:
    """It moves each vertex down to the corner of its cell, so each is put just inside such a corner."""
    welded, keying = Welded(layout), Keying(cell, 0.5)
    if _can_mend(layout, keying):
        welded.force(keying)
        welded.settle(keying)
    points, triangles = welded.sheet.arrays()
    wrong = misjoined(points, triangles, keying)
    if np.abs(points).max() >= _KEY_RANGE * cell:
        is_wide = np.ptp(points, axis=0).max() >= 2 * _KEY_RANGE * cell
        advice = "Bake with a smaller --scale, or in parts" if is_wide else _NEARER
        job.note(f"Godot 3 holds no coordinate beyond {_KEY_RANGE * cell:,.0f}. {advice}.")
    elif len(wrong):
        job.note(
            f"Godot 3 rounds vertices to {cell:g}, and may join {len(wrong)} edges wrongly or not at all, such as at "
            f"{layout.place(wrong[0])}. It has no setting for that: bake with a larger --scale."
        )
    x, y, z = np.array([keying.key(point) for point in points.tolist()], np.float64).T * cell
    inset = min(max(4 * float32_step(points), cell / 1000), cell / 2)
    return np.column_stack([x + inset, -(z + inset), y + inset]), triangles


def _can_mend(layout: ExportMesh, keying: Keying) -> bool:
    return float32_step(layout.data.vertices) < keying.cell <= _COARSEST * layout.scale


def _agent_lines(layout: ExportMesh, dialect: Dialect) -> list[str]:
    agent = layout.agent
    return [f"agent{dialect.separator}{key} = {getattr(agent, name)!r}" for name, key in AGENT_KEYS.items() if agent]


def _number(value: float) -> str:
    """The shortest text that gives the same float32."""
    return np.format_float_positional(np.float32(value) + np.float32(0), trim="-")
