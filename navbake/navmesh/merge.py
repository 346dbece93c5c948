"""`merge`: joins bakes of one level that have adjacent bounds."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

import numpy as np

from navbake.errors import MeshError, SettingsError
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.components import lowest_connected
from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import joined
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import MeshData
from navbake.polymesh.outline import Outlines, TileOutline, clipped_to, parts_of, whole_outline
from navbake.polymesh.seams import gathered, join_seams, loosened, seam_limits
from navbake.polymesh.select import xy_areas
from navbake.polymesh.stats import summed
from navbake.polymesh.topology import next_corners
from navbake.polymesh.validate.validate import validate
from navbake.settings import Agent, BakeSettings, as_point
from navbake.support.arrays import Flags, Floats
from navbake.surface.backend import backend_of
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.specs import Spec, is_crouch_area, joined_areas

_MAY_DIFFER = ("bounds", "seeds", "min_island_area", "live")
_ROUNDING = 1e-12
_Move = tuple[int, float, float]
"""An axis, a coordinate along it, and the one that takes its place."""


def merge(meshes: Iterable[NavMesh]) -> NavMesh:
    """One mesh of several bakes of a level, whose `bounds` meet side by side. Paths cross the seams as in one bake.

    It has the obstacles, areas and links of them all, and is not live.

    Raises:
        SettingsError: The meshes do not fit together. The message says why.
    """
    parts = _checked_parts(meshes)
    first, boxes = parts[0], np.array([_settings_of(part).bounds for part in parts])
    agent, settings = first.agent or Agent(), _settings_of(first)
    plan = np.sort(to_z_up(boxes, first.up), axis=1)
    moves = _rounding_moves(plan)
    plan, parts = _moved(plan, moves), [_moved_part(part, moves) for part in parts]
    _check_adjacent(plan)
    limits = seam_limits(agent, settings)
    if not agent.radius:  # Ground then reaches the foot and the top of a cliff, which may lie on a seam.
        limits = limits._replace(step=agent.climb + limits.level)
    data = join_seams(gathered([loosened(part.data, _on_sides(part.data, plan)) for part in parts]), limits)
    try:
        validate(data)
    except MeshError as error:
        raise SettingsError(_overlap_text(plan) or f"The meshes do not fit together: {error}") from None
    bounds = as_point(boxes[:, 0].min(axis=0)), as_point(boxes[:, 1].max(axis=0))
    settings = replace(settings, bounds=bounds, seeds=(), min_island_area=0.0, live=False)
    dropped = summed([each for part in parts for each in part.dropped], float(xy_areas(data).sum()))
    first = first._replace(outlines=_all_outlines(parts, plan))
    return NavMesh(**first._replace(data=data, settings=settings, specs=_all_specs(parts), dropped=dropped)._asdict())


def _checked_parts(meshes: Iterable[NavMesh]) -> list[MeshContents]:
    listed = list(meshes) if isinstance(meshes, Iterable) else []
    if not listed or not all(isinstance(mesh, NavMesh) for mesh in listed):
        raise SettingsError(f"meshes is {reprlib.repr(meshes)}; it must be a list of one or more NavMesh.")
    parts = []
    for index, mesh in enumerate(listed):
        backend = backend_of(mesh)
        with backend.lock:
            parts.append(backend.contents._replace(specs=backend.specs()))
        if not (mesh.settings and mesh.settings.bounds):
            raise SettingsError(f"Mesh {index} was not baked with bounds, so it has no seams. Bake it with bounds=.")
        if len(parts[-1].data.corner_start) < 2:
            raise SettingsError(f"Mesh {index} has no ground. Leave it out.")
        own, wanted = _shared_values(parts[-1]), _shared_values(parts[0])
        for name in (name for name in wanted if own[name] != wanted[name]):
            raise SettingsError(
                f"Mesh {index} has the {name} {own[name]}, but mesh 0 has {wanted[name]}. Bake all of them from one "
                "level, for one agent, and with the same settings but for bounds."
            )
    return parts


def _settings_of(part: MeshContents) -> BakeSettings:
    assert part.settings
    return part.settings


def _shared_values(part: MeshContents) -> dict[str, object]:
    settings = {name: value for name, value in asdict(_settings_of(part)).items() if name not in _MAY_DIFFER}
    return {"up axis": part.up, "agent": part.agent, **settings, "source level": part.source_hash}


def _rounding_moves(boxes: Floats) -> list[_Move]:
    """Sides that differ only by rounding, as 0.1 + 0.2 and 0.3 do, are moved onto the lowest of them."""
    moves: list[_Move] = []
    for axis in range(2):
        kept = -math.inf
        for side in np.unique(boxes[..., axis]).tolist():
            if math.isclose(side, kept, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
                moves.append((axis, side, kept))
            else:
                kept = side
    return moves


def _moved(points: Floats, moves: Sequence[_Move]) -> Floats:
    points = points.copy() if moves else points
    for axis, old, new in moves:
        points[points[..., axis] == old, axis] = new
    return points


def _moved_part(part: MeshContents, moves: Sequence[_Move]) -> MeshContents:
    vertices, triangles = (_moved(each, moves) for each in (part.data.vertices, part.data.detail_triangles))
    return part._replace(data=part.data._replace(vertices=vertices, detail_triangles=triangles))


def _shared_lengths(boxes: Floats) -> Floats:
    """(n, n, 3): how far each two boxes overlap along each axis; below zero where there is a gap."""
    return np.asarray(np.minimum(boxes[:, None, 1], boxes[:, 1]) - np.maximum(boxes[:, None, 0], boxes[:, 0]))


def _check_adjacent(boxes: Floats) -> None:
    shared = _shared_lengths(boxes)
    meet = (shared[..., :2].min(axis=2) >= 0) & (shared[..., :2].max(axis=2) > 0) & (shared[..., 2] > 0)
    is_apart = lowest_connected(len(boxes), *np.nonzero(meet)) > 0
    if not is_apart.any():
        return
    gaps = np.where(is_apart[:, None] & ~is_apart, np.linalg.norm(shared.clip(max=0), axis=2), np.inf)
    one, other = np.unravel_index(gaps.argmin(), gaps.shape)
    is_stacked = shared[one, other, 2] <= 0 < shared[one, other, :2].min()
    how = f"are {gaps[one, other]:g} apart" if gaps[one, other] else "meet only at a corner"
    raise SettingsError(
        f"The bounds of meshes {other} and {one} {'lie one above the other' if is_stacked else how}. Bounds must meet "
        "side by side: give one's highest coordinate as the other's lowest, and give both the same heights."
    )


def _overlap_text(boxes: Floats) -> str | None:
    shared = _shared_lengths(boxes)
    for one, other in np.argwhere(np.triu(shared.min(axis=2) > 0, 1)):
        return (
            f"The bounds of meshes {one} and {other} overlap by {shared[one, other, :2].min():g}, so both have the "
            "ground there. Give one's highest coordinate as the other's lowest."
        )
    return None


def _on_sides(data: MeshData, boxes: Floats) -> Flags:
    """Whether the edge from each corner lies on the line of a side of some box."""
    points = data.vertices[data.corner_vertex]
    is_fixed = points == points[next_corners(data.corner_start)]
    on_side = [is_fixed[:, axis] & np.isin(points[:, axis], boxes[..., axis]) for axis in range(2)]
    return np.asarray((on_side[0] | on_side[1]) & (data.corner_neighbour < 0))


def _all_outlines(parts: Sequence[MeshContents], boxes: Floats) -> Outlines:
    """A link that led beyond one mesh's bounds now leads to the ground of each other one that it reaches."""
    outlines = {}
    for index, part in enumerate(parts):
        own = whole_outline(part.outlines)
        joining = [parts_of(own.beyond, *clipped_to(own.beyond, 1, box)) for box in np.delete(boxes, index, axis=0)]
        low, high = clipped_to(own.beyond, 1, np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]))
        outlines[0, index] = TileOutline(own.parts, joined(own.jumps, *joining), own.beyond[high - low < 1])
    return outlines


def _all_specs(parts: Sequence[MeshContents]) -> tuple[Spec, ...]:
    """What several meshes have alike is taken once. Their areas "crouch" become one."""
    low = [spec for part in parts for spec in part.specs if is_crouch_area(spec, part.settings)]
    specs: list[Spec] = [*joined_areas(low)]
    names: set[str | None] = set()
    for index, part in enumerate(parts):
        known = {*specs, *low}
        for spec in (spec for spec in part.specs if spec not in known and not isinstance(spec, GroundSpec)):
            if spec.name is not None and spec.name in names:
                raise SettingsError(f"Mesh {index} and an earlier one give {spec.name!r} two meanings. Rename one.")
            specs.append(spec)
            names.add(spec.name)
    return tuple(specs)
