"""The flow field of a mesh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.up_axis import to_inner
from navbake.jit.records import Records
from navbake.navmesh.backend import MeshWorld
from navbake.polymesh.flow_field.build import chart
from navbake.polymesh.flow_field.sample import Chart, read_chart
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.search.context import Scene
from navbake.polymesh.snap_extents import Window
from navbake.support.arrays import Floats, Ints
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import Terms
from navbake.surface.surface import Surface

_NO_PLACES = np.empty(0, np.int32)


class MeshField(FlowField):
    def __init__(self, surface: Surface, world: MeshWorld, goals: ArrayLike, terms: Terms, window: Window) -> None:
        self._ground, self._terms, self._window = world, terms, window
        super().__init__(surface, goals)

    def _search(self) -> "_MeshSolution":
        world, now = self._ground, self._ground.moment
        scene = Scene(now.network, world.base, now.ways, now.handles, now.carved.number)
        goals, polygons = world.snapped(np.array(self.goals), self._window)
        found = chart(scene, now.prices(self._terms), to_inner(goals, self.surface.up), polygons)
        return _MeshSolution(found, now.handles, world, self._window)

    def _keywords(self) -> dict[str, Any]:
        snap = None if self._window == self._ground.window else self._window.reach
        return {"costs": dict(self._terms.costs), "avoid": self._terms.avoid, "snap": snap}


class _MeshSolution(NamedTuple):
    chart: Chart
    links: tuple[Any, ...]
    world: MeshWorld
    window: Window

    def read(self, points: Floats, places: Ints | None, readings: Records) -> None:
        known = _NO_PLACES if places is None else np.require(places, np.int32, ["C", "W"])
        live = self.world.moment.network.ground.polygons
        read_chart(self.chart, new_stack(), self.window, points, known, live, readings)
