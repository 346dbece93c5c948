"""`draw`: collects a `Drawing` from a surface, and writes it as PNG, SVG or HTML."""

import os
import reprlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.formats.export_job import ExportJob
from navbake.formats.exporters import picture_format
from navbake.geometry.trajectory import trajectory
from navbake.geometry.up_axis import to_z_up
from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level, face_labels_of, labels_of
from navbake.level.load_level import LevelSource, as_level, load_level
from navbake.navmesh.current_level import current_level
from navbake.navmesh.navmesh import NavMesh
from navbake.pictures.arguments import checked_markers, checked_patches, checked_paths
from navbake.pictures.cost_map import with_cost_map
from navbake.pictures.drawing import Drawing, DrawnJumps, DrawnLink, box_of
from navbake.pictures.from_surface import grid_ground, mesh_ground
from navbake.pictures.markers import Marker, Patch, checked_text
from navbake.pictures.options import PictureOptions, picture_options
from navbake.pictures.plan_view.page_layout import draw_page
from navbake.pictures.plan_view.png import PngCanvas
from navbake.pictures.plan_view.svg import SvgCanvas
from navbake.pictures.web.assemble import encode_page
from navbake.polymesh.outline import JUMP_KINDS
from navbake.queries.path import Path
from navbake.settings import Up
from navbake.support.atomic_write import FilePath, checked_path, write_whole
from navbake.support.warn import warn
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField
from navbake.surface.handles import Link
from navbake.surface.solids import solid_of
from navbake.surface.surface import Surface

ENCODERS: dict[str, Callable[[Drawing, PictureOptions], bytes]] = {
    "png": lambda drawing, options: draw_page(drawing, options, PngCanvas).encoded(),
    "svg": lambda drawing, options: draw_page(drawing, options, SvgCanvas).encoded(),
    "html": encode_page,
}


def draw(
    surface: Surface,
    path: FilePath,
    *,
    level: "LevelSource | None" = None,
    paths: Path | ArrayLike | Iterable[Path | ArrayLike] = (),
    markers: Marker | ArrayLike | Iterable[Marker | ArrayLike] = (),
    patches: Patch | Iterable[Patch] = (),
    field: FlowField | None = None,
    colour: str = "island",
    floor: int | None = None,
    floor_at: float | None = None,
    heights: ArrayLike | None = None,
    region: ArrayLike | None = None,
    width: int | None = None,
    title: str = "",
    format: str | None = None,
) -> None:
    """Writes a picture: .png or .svg from above, with a panel for each floor, or .html for a browser, in 3D.

    Args:
        surface: A mesh or a grid. Its obstacles, areas and links are drawn as they are now.
        path: The file. Its suffix chooses the format, unless `format` is given.
        level: Is drawn faintly beneath. A file is read with the surface's up axis, at scale 1.
        paths: From `find_path`, or as rows of points.
        markers: Numbered pins, each a `Marker` or a bare point.
        patches: Coloured triangles over the ground.
        field: A flow field of the surface. Its cost is drawn as contours, and in place of the islands' colours.
        colour: "island", "area" or "plain".
        floor: Show only this floor. The lowest is 1.
        floor_at: Show only the floor that holds this height.
        heights: Show only the ground between a lowest and a highest height.
        region: Show only what lies between two opposite corners in plan.
        width: Of the whole picture, in pixels. A page fills its window.
        title: The heading.
    """
    file = checked_path(path)
    name = picture_format(file, format)
    options = PictureOptions(colour, floor, floor_at, heights, region, width)
    write_whole(file, [ENCODERS[name](drawing_of(surface, level, paths, markers, patches, title, field), options)])


def encode_picture(job: ExportJob, **options: Any) -> list[bytes]:
    """The encoder that `export` calls for a picture."""
    checked, level, title = picture_options(options), options.get("level"), options.get("title", "")
    if (level_scale := options.get("level_scale")) is not None:
        level = load_level(options["level"], job.surface.up, level_scale)
    return [ENCODERS[job.result.format](drawing_of(job.surface, level, title=title), checked)]


def drawing_of(
    surface: Surface,
    level: Any = None,
    paths: Any = (),
    markers: Any = (),
    patches: Any = (),
    title: str = "",
    field: object = None,
) -> Drawing:
    if not isinstance(surface, NavMesh | NavGrid):
        raise SettingsError(f"surface is {reprlib.repr(surface)}; it must be a mesh or a grid, as from navbake.load.")
    if field is not None and not (isinstance(field, FlowField) and field.surface is surface):
        raise SettingsError(f"field is {reprlib.repr(field)}; it must come from this surface's flow_field.")
    up = surface.up
    with backend_of(surface).lock:
        ground = mesh_ground(surface) if isinstance(surface, NavMesh) else grid_ground(surface)
        if field is not None:
            ground = with_cost_map(ground, field)
        obstacles = tuple(solid_of(obstacle, up) for obstacle in surface.obstacles.all())
        links = tuple(_drawn_link(link, up) for link in surface.links.added())
        jumps = _drawn_jumps(surface)
    height, settings = float(Drawing(ground, up).box[0, 2]), getattr(surface, "settings", None)
    drawing = Drawing(
        ground,
        up,
        getattr(surface, "agent", None),
        checked_text("title", title),
        two_sided=bool(settings and settings.two_sided),
        obstacles=obstacles,
        links=links,
        paths=checked_paths(paths, up, height),
        jumps=jumps,
        markers=checked_markers(markers, up, height),
        patches=checked_patches(patches, up),
        **({} if level is None else _level_parts(level, surface)),
    )
    _check_overlap(drawing)
    return drawing


def _drawn_link(link: Link, up: Up) -> DrawnLink:
    return DrawnLink(link.name, link.enabled, link.attached, link.bidirectional, to_z_up(link.segments, up))


def _drawn_jumps(surface: NavMesh | NavGrid) -> tuple[DrawnJumps, ...]:
    if not (isinstance(surface, NavMesh) and surface.settings and surface.settings.jumps):
        return ()
    generated = backend_of(surface).state().links.generated
    assert generated
    drawn = []
    for kind in JUMP_KINDS:
        segments, arcs = generated.open_sides(kind)
        middles = segments.mean(axis=2)
        trajectories = (
            trajectory(start, end, tuple(arc), 2) for (start, end), arc in zip(middles, arcs.tolist(), strict=True)
        )
        drawn.append(DrawnJumps(kind, segments, tuple(trajectories)))
    return tuple(each for each in drawn if each.trajectories)


def _check_overlap(drawing: Drawing) -> None:
    """Warns if the mesh and the level hardly overlap, as when the level was loaded at another scale."""
    if len(drawing.level) and len(drawing.ground.triangles) and not drawing.ground.cells:
        level, ground = (box_of(each.reshape(-1, 3))[:, :2] for each in (drawing.level, drawing.ground.triangles))
        if (np.minimum(level[1], ground[1]) - np.maximum(level[0], ground[0]) < np.ptp(ground, axis=0) / 2).any():
            warn("Most of the mesh lies outside the level. Give the level the scale that it was baked at.")


def _level_parts(source: Any, surface: NavMesh | NavGrid) -> dict[str, Any]:
    up = surface.up
    level = load_level(source, up) if isinstance(source, str | os.PathLike | list | tuple) else as_level(source)
    if isinstance(source, Level) and level.up != up:
        raise SettingsError(f"The level has {level.up} up, but the surface has {up} up. Load it with up={up!r}.")
    level = current_level(surface, level) if isinstance(surface, NavMesh) else level
    return {
        "level": to_z_up(level.vertices, up)[level.faces],
        "level_labels": face_labels_of(level),
        "level_names": tuple(next(iter(label.names()), "") for label in labels_of(level)),
    }
