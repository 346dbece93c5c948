"""Turns one floor of a mesh into a grid, by sampling it at the centres of the cells."""

import math
import reprlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from navbake.errors import SettingsError
from navbake.grid.footprint import footprint_of
from navbake.grid.frame import GridFrame, point_in_3d
from navbake.navmesh.link_handles import generated_spec
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.outline import JUMP_KINDS
from navbake.settings import Agent, checked_number
from navbake.shapes import Box, Cylinder, Faces, Prism, Shape
from navbake.support.arrays import Flags, Floats, Longs
from navbake.support.warn import warn
from navbake.surface.backend import backend_of
from navbake.surface.footprint import extrusion_of, to_xy
from navbake.surface.specs import AreaSpec, LinkSpec, Spec

_MOST_CELLS = 2**26
_CELLS_AT_ONCE = 2**16


def cells_of_floor(mesh: NavMesh, cell_size: float, floor: float | None) -> dict[str, Any]:
    """The arguments of a `NavGrid`. A floor is the ground within half the agent's height of a given height."""
    if not isinstance(mesh, NavMesh):
        raise SettingsError(f"mesh is {reprlib.repr(mesh)}; it must be a navbake.NavMesh.")
    cell_size, agent = checked_number("cell_size", cell_size), mesh.agent or Agent()
    with backend_of(mesh).lock:
        triangles, axis = mesh.triangles(), 1 if mesh.up == "y" else 2
        low, high = _height_band(floor, agent)
        triangles = triangles[(triangles[..., axis].max(axis=1) >= low) & (triangles[..., axis].min(axis=1) <= high)]
        if not len(triangles):
            raise SettingsError(f"floor is {floor}; the mesh has no ground within {agent.height / 2:g} of that height.")
        most_apart = agent.height / 2 if floor is None else math.inf
        frame, heights, walkable = cells_on(mesh, triangles, cell_size, floor, (low, high), most_apart)
        specs = list(_specs_on_floor(mesh, frame, np.where(walkable, heights, math.nan), agent))
    return {"walkable": walkable, "cell_size": cell_size, "origin": frame.origin, "up": mesh.up, "specs": specs}


def cells_on(
    mesh: NavMesh,
    triangles: Floats,
    cell_size: float,
    floor: float | None,
    band: tuple[float, float] = (-math.inf, math.inf),
    most_apart: float = math.inf,
) -> tuple[GridFrame, Floats, Flags]:
    """A frame over some of a mesh's triangles, the ground's height in each cell, and which cells are open."""
    frame = _covering_frame(mesh, triangles, cell_size, floor)
    heights, found = _sample(frame, triangles, band, most_apart)
    return frame, heights, _without_leaks(mesh, frame, heights, found)


def _height_band(floor: object, agent: Agent) -> tuple[float, float]:
    if floor is None:
        return -math.inf, math.inf
    if isinstance(floor, bool) or not isinstance(floor, int | float | np.number) or not math.isfinite(floor):
        raise SettingsError(f"floor is {reprlib.repr(floor)}; it must be the height of a floor, or None.")
    return float(floor) - agent.height / 2, float(floor) + agent.height / 2


def _covering_frame(mesh: NavMesh, triangles: Floats, cell_size: float, floor: float | None) -> GridFrame:
    corners = to_xy(triangles, mesh.up).reshape(-1, 2)
    columns, rows = np.maximum(np.ceil(np.ptp(corners, axis=0) / cell_size - 1e-6), 1).tolist()
    if rows * columns > _MOST_CELLS:
        raise SettingsError(f"cell_size is {cell_size:g}, which gives {rows * columns:.3g} cells. Use a larger one.")
    height = float(np.median(triangles[..., 1 if mesh.up == "y" else 2]) if floor is None else floor)
    origin = point_in_3d((corners.min(axis=0) + cell_size / 2).tolist(), mesh.up, height)
    return GridFrame((int(rows), int(columns)), cell_size, origin, mesh.up)


def _centres(frame: GridFrame, cells: Longs) -> Floats:
    return frame.to_xy(np.column_stack(np.divmod(cells, frame.shape[1])[::-1]) + 1.5)


def _sample(frame: GridFrame, triangles: Floats, band: tuple[float, float], most_apart: float) -> tuple[Floats, Longs]:
    """The height and the triangle at each centre; or NaN and -1. Two heights over `most_apart` apart are an error."""
    tree, count = shapely.STRtree(shapely.polygons(triangles[..., frame.xy_axes])), math.prod(frame.shape)
    heights, cell_triangles = np.full(count, math.nan), np.full(count, -1)
    for first in range(0, count, _CELLS_AT_ONCE):
        centres = _centres(frame, np.arange(first, min(first + _CELLS_AT_ONCE, count)))
        cells, found = tree.query(shapely.points(centres), "dwithin", frame.skin * frame.cell_size)
        sampled = _heights_on(frame, triangles[found], centres[cells])
        kept = np.flatnonzero((band[0] <= sampled) & (sampled <= band[1]))
        kept = kept[np.argsort(-np.abs(sampled[kept] - frame.ground), kind="stable")]  # The nearest is written last.
        heights[first + cells[kept]], cell_triangles[first + cells[kept]] = sampled[kept], found[kept]
        if (apart := np.abs(sampled - heights[first + cells]) > most_apart).any():
            one, other = sorted((sampled[apart][0], heights[first + cells[apart][0]]))
            raise SettingsError(
                f"The mesh has one floor over another, such as at the heights {one:.3g} and {other:.3g}, and a grid "
                "holds only one. Give its height as floor=."
            )
    return heights.reshape(frame.shape), cell_triangles.reshape(frame.shape)


def _heights_on(frame: GridFrame, triangles: Floats, xy: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 0, 2)
    normals, axis = np.cross(b - a, c - a), frame.height_axis
    with np.errstate(divide="ignore", invalid="ignore"):
        sampled = a[:, axis] - (normals[:, frame.xy_axes] * (xy - a[:, frame.xy_axes])).sum(axis=1) / normals[:, axis]
    return np.asarray(sampled.clip(triangles[..., axis].min(axis=1), triangles[..., axis].max(axis=1)))


def _without_leaks(mesh: NavMesh, frame: GridFrame, heights: Floats, cell_triangles: Longs) -> Flags:
    """The walkable mask. Where a wall or a ledge parts two neighbouring centres, the one nearer to it is closed."""
    walkable, indices = (cell_triangles >= 0).ravel(), np.arange(cell_triangles.size).reshape(frame.shape)
    firsts = np.concatenate([indices[:, :-1].ravel(), indices[:-1].ravel()])
    pairs = np.column_stack([firsts, np.concatenate([indices[:, 1:].ravel(), indices[1:].ravel()])])
    pairs = pairs[walkable[pairs].all(axis=1) & (cell_triangles.flat[pairs[:, 0]] != cell_triangles.flat[pairs[:, 1]])]
    points = frame.to_3d(_centres(frame, pairs.ravel())).reshape(-1, 2, 3)
    points[..., frame.height_axis] = heights.flat[pairs]
    for (one, other), (start, end) in zip(pairs.tolist(), points, strict=True):
        if walkable[one] and walkable[other] and not mesh.raycast(start, end).clear:
            walkable[one if mesh.wall_distance(start) < mesh.wall_distance(end) else other] = False
    return walkable.reshape(frame.shape)


def _specs_on_floor(mesh: NavMesh, frame: GridFrame, heights: Floats, agent: Agent) -> Iterator[Spec]:
    """The areas and links that are on this floor, brought to the grid's height."""
    dropped = 0
    for spec in (*backend_of(mesh).specs(), *_generated_specs(mesh)):
        if isinstance(spec, AreaSpec):
            shape, bottom, top = _flattened(spec.shape, frame, heights, agent)
            footprint = shape and footprint_of(shape, False, frame)
            under = heights[footprint.block][footprint.covered] if footprint else np.empty(0)
            if shape and ((bottom - agent.climb <= under) & (under <= top + agent.climb)).any():
                yield replace(spec, shape=shape)
        elif isinstance(spec, LinkSpec):
            ends = spec.segments.mean(axis=1)
            on_floor = _on_floor(frame, heights, ends, agent.climb + spec.snap, spec.snap)
            if on_floor.all():
                moved = spec.moved(lambda point: frame.to_3d(np.array(point)[frame.xy_axes]))
                yield replace(moved, snap=spec.snap + frame.cell_size)
            dropped += int(on_floor.sum() == 1)
    if dropped:
        warn(f"The grid leaves out the links that lead off its floor: {dropped} of them.")


def _generated_specs(mesh: NavMesh) -> Iterator[Spec]:
    """One for each open part of a generated link."""
    generated = backend_of(mesh).state().links.generated
    for index, kind in enumerate(JUMP_KINDS):
        for sides in generated.open_sides(kind)[0] if generated else ():
            yield generated_spec(sides, 0.0, index, mesh.up)


def _on_floor(frame: GridFrame, heights: Floats, points: Floats, rise: float, radius: float) -> Flags:
    """Whether each point is within `rise` of the height of some cell within the radius."""
    near, cells = [], math.ceil(radius / frame.cell_size) + 1
    for (x, y), height in zip(frame.to_grid(points).tolist(), points[:, frame.height_axis], strict=True):
        rows, columns = (slice(max(int(at) - 1 - cells, 0), max(int(at) + cells, 0)) for at in (y, x))
        near.append((np.abs(heights[rows, columns] - height) <= rise).any())
    return np.array(near, bool)


def _flattened(shape: Shape, frame: GridFrame, heights: Floats, agent: Agent) -> tuple[Shape | None, float, float]:
    """The shape moved to the grid's height; and the bottom and top that it had."""
    if isinstance(shape, Faces):
        triangles = np.array(shape.triangles)
        z = triangles[..., frame.height_axis]
        known = heights[~np.isnan(heights)]
        low, high = known.min(initial=math.inf) - agent.climb, known.max(initial=-math.inf) + agent.climb
        kept = triangles[(z.max(axis=1) >= low) & (z.min(axis=1) <= high)]
        return Faces(frame.to_3d(kept[..., frame.xy_axes])) if len(kept) else None, z.min(), z.max()
    outline = extrusion_of(shape, frame.up)
    flat: Shape
    if isinstance(shape, Box):
        flat = Box(frame.to_3d(np.array(shape.center)[frame.xy_axes]), shape.half_extents, shape.yaw)
    elif isinstance(shape, Cylinder):
        flat = Cylinder(frame.to_3d(np.array(shape.base)[frame.xy_axes]), shape.radius, shape.height)
    else:
        flat = Prism(outline.core, frame.ground, frame.ground + frame.headroom)
    return flat, outline.bottom, outline.top
