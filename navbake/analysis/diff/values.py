"""The settings, obstacles, areas, links and geometry that differ between two surfaces."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level
from navbake.shapes import Faces
from navbake.support.arrays import Floats
from navbake.support.formatting import counted
from navbake.surface.backend import backend_of
from navbake.surface.ground_specs import AddedTriangles, GeometrySpec
from navbake.surface.handles import Area, Link, Obstacle
from navbake.surface.surface import Surface

_ATTRIBUTES = {
    "obstacle": ("enabled", "shape"),
    "area": ("enabled", "cost", "tags", "shape"),
    "link": ("enabled", "cost", "tags", "start", "end", "bidirectional", "snap", "attached"),
    "geometry": ("enabled", "transform", "source"),
}


@dataclass(frozen=True)
class SettingChange:
    name: str
    old: Any
    new: Any


@dataclass(frozen=True)
class FeatureChange:
    kind: str
    """One of "obstacle", "area", "link" and "geometry"."""
    name: str | None
    change: str
    """One of "added", "removed", "changed" and, for an area whose priority in overlaps changed, "reordered"."""
    settings: tuple[SettingChange, ...] = ()


def setting_changes(old: Surface, new: Surface) -> list[SettingChange]:
    """Only of what both record. A mesh that was made elsewhere may record no agent and no settings."""
    return _differences(_settings(old), _settings(new))


def feature_changes(old: Surface, new: Surface) -> list[FeatureChange]:
    changes = [
        *_changes("obstacle", old.obstacles.all(), new.obstacles.all()),
        *_changes("area", old.areas.all(), new.areas.all()),
        *_changes("link", old.links.added(), new.links.added()),
        *_geometry_changes(old, new),
    ]
    orders = [name for name in old.areas if name in new.areas], [name for name in new.areas if name in old.areas]
    return changes + [FeatureChange("area", now, "reordered") for was, now in zip(*orders, strict=True) if was != now]


def changed_cells(old: Surface, new: Surface) -> int | None:
    if not (isinstance(old, NavGrid) and isinstance(new, NavGrid) and old.shape == new.shape):
        return None
    cost_differs = np.asarray(old.costs != new.costs) | np.asarray(old.terrain != new.terrain)
    return int(np.count_nonzero((old.walkable != new.walkable) | (cost_differs & new.walkable)))


def _settings(surface: Surface) -> dict[str, Any]:
    if isinstance(surface, NavGrid):
        return {name: getattr(surface, name) for name in ("up", "shape", "cell_size", "origin", "diagonal")}
    values: dict[str, Any] = {"up": surface.up}
    for group in ("agent", "settings"):
        values |= getattr(getattr(surface, group, None), "__dict__", {})
    return values


def _geometry_changes(old: Surface, new: Surface) -> Iterator[FeatureChange]:
    """Objects of the level that were removed for good have no handle, and go by their patterns."""
    sides = [[spec for spec in backend_of(each).specs() if isinstance(spec, GeometrySpec)] for each in (old, new)]
    yield from _changes("geometry", *([spec for spec in side if not spec.is_removed] for side in sides))
    were_gone, are_gone = (
        {pattern for spec in side if spec.is_removed and isinstance(spec.source, tuple) for pattern in spec.source}
        for side in sides
    )
    for pattern in sorted(were_gone ^ are_gone):
        yield FeatureChange("geometry", pattern, "removed" if pattern in are_gone else "added")


def _changes(kind: str, old: list[Any], new: list[Any]) -> Iterator[FeatureChange]:
    before, after = ({each.name: _values(kind, each) for each in side if each.name} for side in (old, new))
    for name in before | after:
        if name not in before or name not in after:
            yield FeatureChange(kind, name, "added" if name in after else "removed")
        elif differences := _differences(before[name], after[name]):
            yield FeatureChange(kind, name, "changed", tuple(differences))
    were, are = (Counter(tuple(_values(kind, each).values()) for each in side if not each.name) for side in (old, new))
    yield from [FeatureChange(kind, None, "removed")] * (were - are).total()
    yield from [FeatureChange(kind, None, "added")] * (are - were).total()


def _values(kind: str, handle: Obstacle | Area | Link | GeometrySpec) -> dict[str, Any]:
    values = {name: getattr(handle, name) for name in _ATTRIBUTES[kind]}
    if isinstance(values.get("shape"), Faces):  # The order of a level's triangles means nothing.
        values["shape"] = Faces(sorted(map(sorted, values["shape"].triangles)))
    if isinstance(added := values.get("source"), AddedTriangles):
        level = Level(added.vertices, added.faces, unwalkable=added.unwalkable)
        values["source"] = f"{counted(len(added.faces), 'triangle')} with the hash {level.source_hash()}"
    if "tags" in values:
        values["tags"] = tuple(sorted(values["tags"]))
    return values | {end: _tuples(values[end]) for end in ("start", "end") if end in values}


def _tuples(points: Floats) -> tuple[Any, ...]:
    return tuple(points.tolist() if points.ndim == 1 else map(_tuples, points))


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[SettingChange]:
    return [SettingChange(name, old[name], new[name]) for name in old if name in new and old[name] != new[name]]
