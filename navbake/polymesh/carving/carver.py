"""Keeps a baked mesh carved as shapes come and go, by carving again only the polygons that a change touches."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

from navbake.jit.records import Records, joined
from navbake.polymesh.carving.clip_regions import parts_by_polygon
from navbake.polymesh.carving.convex_parts import make_parts
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.carving.patch import PolygonPatch, carve
from navbake.polymesh.carving.snapshot import Snapshot
from navbake.polymesh.carving.tolerances import CarveConfig, make_carve_config
from navbake.polymesh.data import MeshData
from navbake.polymesh.query_mesh import QueryMesh
from navbake.settings import Agent, BakeSettings, Up
from navbake.shapes import CarveShape

_MIN_GARBAGE = 1 << 16
"""The live mesh is rebuilt when it has grown by its own size, plus this many rows."""


class Carver:
    """The result depends only on the shapes that are there, and the order of the areas' keys. Not thread-safe."""

    def __init__(
        self, data: MeshData, base: QueryMesh, up: Up, agent: Agent | None, settings: BakeSettings | None
    ) -> None:
        self.mesh = base
        """Changed in place, and replaced, by `apply`."""
        self.zones: list[tuple[int, ...]] = [()]
        """A zone is a set of overlapping areas. This has their keys for each, in ascending order."""
        self._data, self._base, self._up, self._agent, self._settings = data, base, up, agent, settings
        self._zone_ids: dict[tuple[int, ...], int] = {(): 0}
        self._touched: dict[int, list[int]] = {}
        self._parts: dict[int, dict[int, Records]] = {}
        self._patches: dict[int, PolygonPatch] = {}
        self._live: LiveMesh | None = None
        self._max_rows, self._is_changing = 0, False
        self._shapes: dict[int, CarveShape] = {}

    def apply(self, shapes: Mapping[int, CarveShape | None]) -> None:
        """Places, moves or (with None) removes the shape with each key. If it raises, call it again before a query."""
        _update(self._shapes, shapes)
        if self._is_changing:
            self.mesh, self._live, shapes = self._base, None, self._shapes
            self._touched, self._parts, self._patches = {}, {}, {}
        self._is_changing = True
        placed = {key: self._place(key, shape) for key, shape in shapes.items()}
        changed = {polygon for key in placed for polygon in (*self._touched.get(key, ()), *placed[key])}
        parts = {polygon: self._parts_on(polygon, placed) for polygon in sorted(changed)}
        patches = {polygon: self._carve(polygon, by_key) for polygon, by_key in parts.items()}
        patches = {polygon: patch for polygon, patch in patches.items() if patch or polygon in self._patches}
        if patches:
            self._replace(patches)
        _update(self._touched, {key: list(polygons) for key, polygons in placed.items()})
        _update(self._parts, parts)
        _update(self._patches, patches)
        self._is_changing = False

    def snapshot(self) -> Snapshot:
        return Snapshot(self._data, self._base, self.config.epsilon if self._patches else 0.0, self._patches)

    @cached_property
    def config(self) -> CarveConfig:
        return make_carve_config(self._data, self._agent, self._settings, self._base.concavity)

    def _place(self, key: int, shape: CarveShape | None) -> dict[int, Records]:
        if shape is None:
            return {}
        parts, detail = make_parts(shape, key, self._up, self.config), self._base.detail
        return parts_by_polygon(parts, detail.tree, detail.owner, self.config)

    def _parts_on(self, polygon: int, placed: Mapping[int, Mapping[int, Records]]) -> dict[int, Records]:
        kept = {key: parts for key, parts in self._parts.get(polygon, {}).items() if key not in placed}
        return kept | {key: by_polygon[polygon] for key, by_polygon in placed.items() if polygon in by_polygon}

    def _carve(self, polygon: int, by_key: Mapping[int, Records]) -> PolygonPatch | None:
        if not by_key:
            return None
        # Obstacles have no order of their own, so they are sorted by their bytes.
        ordered = sorted(by_key.values(), key=lambda parts: (int(parts[0]["area"]), parts.tobytes()))
        return carve(self._data, self._base.edges, polygon, joined(*ordered), self.config)

    def _replace(self, patches: Mapping[int, PolygonPatch | None]) -> None:
        live, self._live = self._live, None  # If this is interrupted, the next change starts from a fresh copy.
        if live is None or live.rows > self._max_rows:
            live = LiveMesh(self._data, self._base, self.config.epsilon)
            live.replace({**self._patches, **patches}, self._zone_of)
            self._max_rows = 2 * live.rows + _MIN_GARBAGE
        else:
            live.replace(patches, self._zone_of)
        self._live, self.mesh = live, live.mesh

    def _zone_of(self, areas: tuple[int, ...]) -> int:
        if areas not in self._zone_ids:
            self.zones.append(areas)
            self._zone_ids[areas] = len(self.zones) - 1
        return self._zone_ids[areas]


Value = TypeVar("Value")


def _update(table: dict[int, Value], changes: Mapping[int, Value | None]) -> None:
    """An empty value removes its key."""
    for key, value in changes.items():
        if value:
            table[key] = value
        else:
            table.pop(key, None)
