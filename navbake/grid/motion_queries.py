"""The queries that a crowd moves by, on a grid. A point's cell follows from its coordinates, so every location is 0."""

from collections.abc import Callable, Sequence

import numpy as np

from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.frame import GridFrame
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.move_along_surface import MotionGrid, list_walls, mark_excluded, move_all, raycast_all
from navbake.jit.records import Records, collect, joined
from navbake.queries.motion_records import NO_LOCATION, WALL
from navbake.support.arrays import Floats, Ints
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter


class GridMotionQueries:
    """See `MotionQueries`."""

    agent = None
    margin_fraction = 0.96
    """Under 1, because a path may lead through a gap of exactly the body's width, which it could never steer into."""

    def __init__(self, frame: GridFrame, filtered: Callable[[QueryFilter], FilteredGrid], version: int) -> None:
        self._frame, self._filtered, self.version = frame, filtered, version
        self.plane = self._frame.ground
        self._known: dict[tuple[QueryFilter, ...], list[MotionGrid]] = {}

    def ground_radius(self, radius: float) -> float:
        return radius

    def locate(self, points: Floats, radii: Floats) -> tuple[Floats, Ints]:
        frame, asked = self._frame, from_z_up(points, self._frame.up)
        coords, nodes = self._filtered(DEFAULT_FILTER).locate(asked, None)
        # The kernels do not round as `to_grid` does, so keep each point off the borders of its cell.
        cells = np.floor(coords)
        coords = coords.clip(cells + frame.skin, cells + 1 - frame.skin)
        found = frame.to_3d(frame.unrounded(frame.to_xy(coords), asked[:, frame.xy_axes]))
        return to_z_up(found, frame.up), np.where(nodes == NO_NODE, NO_LOCATION, 0).astype(np.int32)

    def field_locations(self, locations: Ints) -> None:
        return None

    def mark_excluded(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for motion in self._grids(filters):
            mark_excluded(motion, moves)

    def move_along_surface(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for motion in self._grids(filters):
            move_all(motion, moves)

    def raycast(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for motion in self._grids(filters):
            raycast_all(motion, moves)

    def walls(self, moves: Records, filters: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        counts = np.zeros(len(moves) + 1, np.int32)
        parts = [collect(list_walls, WALL, 8 * len(moves), each, moves, counts[1:]) for each in self._grids(filters)]
        moves["wall_range"], walls = moves["fraction"], parts[0]
        if len(parts) > 1:
            by_filter = np.argsort(moves["filter"], kind="stable")
            walls = joined(*parts)[np.argsort(by_filter.repeat(counts[1:][by_filter]), kind="stable")]
        return walls, np.cumsum(counts, dtype=np.int32)

    def _grids(self, filters: Sequence[QueryFilter]) -> list[MotionGrid]:
        key, frame, filtered = tuple(filters), self._frame, self._filtered
        if key not in self._known:
            x, y, _ = to_z_up(frame.to_level(np.zeros(2)), frame.up).tolist()
            placement = x, y, frame.cell_size, -frame.cell_size if frame.up == "y" else frame.cell_size
            self._known[key] = [
                MotionGrid(index, filtered(each).arrays, filtered(QueryFilter(each.costs)).arrays, *placement)
                for index, each in enumerate(filters)
            ]
        return self._known[key]
