"""What `navbake view` shows: a surface, its level, and the answer to a question about them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.pipeline import explain_mesh
from navbake.checking.grid_reasons import explain_on_grid, point_on_grid
from navbake.commands.view_input import ViewInput
from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level, has_source_hash
from navbake.navmesh.current_level import current_level, own_level
from navbake.navmesh.navmesh import NavMesh
from navbake.pictures.markers import Marker
from navbake.pictures.palette import FAINT_INK
from navbake.project.baking import bake_plan, level_to_draw
from navbake.queries.path import Path as FoundPath
from navbake.support.formatting import decimal
from navbake.support.warn import warn
from navbake.surface.surface import Surface

Coordinates = Sequence[float]


class ViewSubject(NamedTuple):
    surface: Surface
    level: Level | None
    is_explainable: bool


class ViewAnswer(NamedTuple):
    path: FoundPath | None
    explanation: Explanation | None
    markers: list[Marker]
    lines: list[str]


def subject_of(
    source: ViewInput, load: Callable[[str], Surface], hint: Callable[[str], None], asks_why: bool
) -> ViewSubject:
    if source.file is None:
        assert source.plan
        (baked,) = bake_plan(source.plan, hint, progress=True)
        if baked.level and _may_be_a_mesh(source.files(), baked.level):
            hint("this file has no walls. If it is a finished mesh, and no level, give --no-bake to see it as it is.")
        return ViewSubject(baked.mesh, baked.level, True)
    surface = load(source.file)
    if source.plan is None:
        own = own_level(surface) if isinstance(surface, NavMesh) else None
        return ViewSubject(surface, own, own is not None)
    level = level_to_draw(source.plan, surface)
    baked_from = surface.source_hash if isinstance(surface, NavMesh) else None
    is_same_level = asks_why and has_source_hash(level, baked_from)
    if asks_why and baked_from and not is_same_level:
        warn(
            f"{source.file} was baked from other triangles, so these cannot explain it. Bake it again, or give the "
            "flags that it was baked with, such as --scale and --exclude."
        )
    return ViewSubject(surface, level, is_same_level)


def _may_be_a_mesh(files: list[Path], level: Level) -> bool:
    """Whether the level looks like an exported navmesh: one file, with under 1% of its area in steep faces."""
    if len(files) > 1 or files[0].suffix.lower() not in (".obj", ".glb", ".gltf"):
        return False
    a, b, c = level.vertices[level.faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    rises, areas = np.abs(normals[:, "xyz".index(level.up)]), np.linalg.norm(normals, axis=1)
    return bool(areas[rises < areas / 2].sum() < areas.sum() / 100)


def answer(subject: ViewSubject, start: Coordinates, goal: Coordinates | None) -> ViewAnswer:
    """The route between two points, with what blocks it; or why one point is walkable or not."""
    if goal is None:
        text = _location_text(subject.surface, start)
        return _why(subject, start, None) or ViewAnswer(None, None, [Marker(start, text)], [text])
    path = subject.surface.find_path(start, goal)
    if path.complete:
        return ViewAnswer(path, None, [], [])
    found = _why(subject, start, goal) or ViewAnswer(None, None, [], [])
    needs_start = path.status == "off_surface" and not any(np.array_equal(each.at, start) for each in found.markers)
    ends = [Marker(start, "The start, which is off the surface.", FAINT_INK)] if needs_start else []
    return found._replace(path=path, markers=[*found.markers, *ends, Marker(goal, "The goal.", FAINT_INK)])


def _why(subject: ViewSubject, start: Coordinates, goal: Coordinates | None) -> ViewAnswer | None:
    surface = subject.surface
    if subject.is_explainable and subject.level and isinstance(surface, NavMesh):
        explanation = explain_mesh(current_level(surface, subject.level), surface, start, goal)
        markers = [Marker(each.at, each.lines()[0]) for each in explanation.blockers or (explanation,)]
        return ViewAnswer(None, explanation, markers, list(explanation.lines()))
    if isinstance(surface, NavGrid):
        end = None if goal is None else point_on_grid(surface, goal)
        if reasons := explain_on_grid(surface, 0.0, point_on_grid(surface, start), end):
            markers = [Marker(each.at or start, str(each)) for each in reasons]
            return ViewAnswer(None, None, markers, list(map(str, reasons)))
    return None


def _location_text(surface: Surface, point: Coordinates) -> str:
    if surface.islands_at([point])[0] < 0:
        return "Off the surface."
    hit = surface.closest_point(point)
    distance = decimal(hit.distance)
    return f"On island {hit.island}." if distance == "0" else f"{distance} from the ground of island {hit.island}."
