"""A grid as a crowd moves on it. A point tells its cell, so every place on it is 0."""

from collections.abc import Callable, Sequence

import numpy as np

from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.grid.filtered_grid import View
from navbake.grid.frame import Frame
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.move_along_surface import Site, list_walls, look_all, walk_all
from navbake.jit.records import Records, collect, joined
from navbake.queries.motion_records import NO_LOCATION, WALL
from navbake.support.arrays import Floats, Ints
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter


class GridMotionQueries:
    """See `Floor`."""

    agent = None
    margin_fraction = 0.96
    """A route may lead a body through a gap of just its width, which it could never steer into."""

    def __init__(self, frame: Frame, view: Callable[[QueryFilter], View], version: int) -> None:
        self._frame, self._view, self.version = frame, view, version
        self.plane = self._frame.ground
        self._known_sites: dict[tuple[QueryFilter, ...], list[Site]] = {}

    def locate(self, points: Floats) -> tuple[Floats, Ints]:
        frame, asked = self._frame, from_z_up(points, self._frame.up)
        spots, nodes = self._view(DEFAULT_FILTER).standing(asked, None)
        # Kernels do not round a point as the frame does, so none may lie on the border of a cell.
        cells = np.floor(spots)
        spots = spots.clip(cells + frame.skin, cells + 1 - frame.skin)
        found = frame.lifted(frame.unmoved(frame.pairs(spots), asked[:, frame.plan]))
        return to_z_up(found, frame.up), np.where(nodes == NO_NODE, NO_LOCATION, 0).astype(np.int32)

    def field_locations(self, places: Ints) -> None:
        return None

    def move_along_surface(self, strides: Records, terms: Sequence[QueryFilter]) -> None:
        for site in self._sites(terms):
            walk_all(site, strides)

    def raycast(self, strides: Records, terms: Sequence[QueryFilter]) -> None:
        for site in self._sites(terms):
            look_all(site, strides)

    def walls(self, strides: Records, terms: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        counts = np.zeros(len(strides) + 1, np.int32)
        parts = [collect(list_walls, WALL, 8 * len(strides), site, strides, counts[1:]) for site in self._sites(terms)]
        strides["wall_range"], walls = strides["fraction"], parts[0]
        if len(parts) > 1:
            by_terms = np.argsort(strides["filter"], kind="stable")
            walls = joined(*parts)[np.argsort(by_terms.repeat(counts[1:][by_terms]), kind="stable")]
        return walls, np.cumsum(counts, dtype=np.int32)

    def _sites(self, terms: Sequence[QueryFilter]) -> list[Site]:
        key, frame, view = tuple(terms), self._frame, self._view
        if key not in self._known_sites:
            x, y, _ = to_z_up(frame.answer(np.zeros(2), False), frame.up).tolist()
            place = x, y, frame.cell_size, -frame.cell_size if frame.up == "y" else frame.cell_size
            self._known_sites[key] = [
                Site(index, view(each).board, view(QueryFilter(each.costs)).board, *place)
                for index, each in enumerate(terms)
            ]
        return self._known_sites[key]
