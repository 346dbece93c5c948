"""Carries the changes of a surface over to a grid."""

import math
import threading
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.cells import Block
from navbake.grid.filtered_grid import View
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.motion_queries import GridMotionQueries
from navbake.grid.overlays import Scenery
from navbake.settings import Point
from navbake.shapes import Box, CarveShape, Cylinder, Shape, with_values
from navbake.support.arrays import Flags, Floats
from navbake.surface.backend import Backend
from navbake.surface.change_log import Entry
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec

_MOST_VIEWS, _FEWEST_VIEWS = 64, 4
_MOST_NODES = 2**25
"""Beyond the fewest, views are kept while they have no more nodes than this in all."""


class GridBackend(Backend):
    """A change only notes where it was: the next query that needs those cells works them out.

    Callers hold the surface's lock.
    """

    def __init__(self, scenery: Scenery) -> None:
        super().__init__(scenery.cells)
        self._motion: GridMotionQueries | None = None
        self.scenery, self._frame = scenery, scenery.frame
        self.version = 0
        """Grows with every change, also with one that is undone."""
        self._views: dict[tuple[QueryFilter, float], View] = {}
        """The longest unused first."""
        self._viewing = threading.RLock()
        scenery.cells.on_change, scenery.on_cover = self._note_edit, self._tell_views

    def view(self, terms: QueryFilter = DEFAULT_FILTER, radius: float = 0.0) -> View:
        """It is up to date for as long as the lock is held. The radius is in cells."""
        with self._viewing:
            self.scenery.catch_up()
            view = self._views.pop((terms, radius), None)
            if view is None:
                self._make_room()
                view = View(self.scenery, terms, radius)
            if view.version != self.version:
                view.refresh(self.version)
            self._views[terms, radius] = view
            return view

    def motion_queries(self) -> GridMotionQueries:
        self.log.flush()
        if self._motion is None or self._motion.version != self.version:
            self._motion = GridMotionQueries(self._frame, self.view, self.version)
        return self._motion

    def terrain_names(self) -> frozenset[str]:
        return self.scenery.cells.names

    def spec_in_3d(self, spec: Spec) -> Spec:
        if isinstance(spec, LinkSpec):
            return replace(spec, start=self._point(spec.start), end=self._point(spec.end))
        assert isinstance(spec, ObstacleSpec | AreaSpec)
        shape = self._solid(spec.shape)
        return spec if shape is spec.shape else replace(spec, shape=shape)

    def points_in_3d(self, name: str, points: ArrayLike) -> Floats:
        return self._frame.points(name, points)[0]

    def rebuild(self, shapes: Mapping[int, CarveShape | None], weighted: tuple[Entry, ...] | None) -> None:
        self.version += 1
        self.scenery.note_shapes(shapes)
        if weighted is not None:
            self.scenery.reprice(weighted)

    def loose_ends(self, serial: int) -> list[str]:
        nodes = self.view().landings([self.scenery.links[serial]]).nodes
        return [end for end, node in zip(("start", "end"), nodes, strict=True) if node == NO_NODE]

    def snap_points(self, points: Floats, snap: float | None) -> Floats:
        spots, nodes = self.view().standing(points, snap)
        return np.where((nodes == NO_NODE)[:, None], math.nan, self._frame.answer(spots, False))

    def still_walkable(self, points: Floats) -> Flags:
        return np.asarray(self.view().standing(points, 0.0).nodes != NO_NODE)

    def carve_margin(self, roundness: float) -> float:
        return (math.sqrt(2) + 4 * self._frame.skin) * self._frame.cell_size

    def _note_edit(self, block: Block) -> None:
        self.version += 1
        self._tell_views(block)

    def _tell_views(self, block: Block) -> None:
        for view in self._views.values():
            view.note_change(block)

    def _make_room(self) -> None:
        while len(self._views) >= _MOST_VIEWS or (
            len(self._views) >= _FEWEST_VIEWS
            and sum(len(view.lattice.flags) for view in self._views.values()) > _MOST_NODES
        ):
            del self._views[next(iter(self._views))]

    def _point(self, point: tuple[float, ...], height: float | None = None) -> Point:
        axis, height = self._frame.height_axis, self._frame.ground if height is None else height
        x, y, z = (*point[:axis], height, *point[axis:]) if len(point) == 2 else point
        return x, y, z

    def _solid(self, shape: Shape) -> Shape:
        """A shape that was given in plan stands on the ground."""
        if isinstance(shape, Box) and len(shape.center) == 2:
            halves = self._point(shape.half_extents, self._frame.headroom / 2)
            return with_values(shape, center=self._point(shape.center), half_extents=halves)
        if isinstance(shape, Cylinder) and len(shape.base) == 2:
            return with_values(shape, base=self._point(shape.base))
        return shape
