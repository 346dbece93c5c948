"""`MotionQueries` on a mesh. An agent's location is the index of the detail triangle under it."""

import threading
from collections.abc import Sequence

import numpy as np

from navbake.jit.records import Records, collect
from navbake.navmesh.state import MeshState
from navbake.polymesh.local.excluded import mark_excluded
from navbake.polymesh.local.move_along_surface import move_along_surface
from navbake.polymesh.local.raycast import raycast_moves, snap_to_ground
from navbake.polymesh.local.wall_distance import list_walls
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.motion_records import NO_LOCATION, WALL
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints, Longs
from navbake.surface.query_filter import QueryFilter


class MeshMotionQueries:
    margin_fraction = 0.0
    plane = None

    def __init__(self, state: MeshState, extents: SnapExtents, agent: Agent | None) -> None:
        self.state, self.agent = state, agent
        self._mesh, self._extents = state.mesh, extents
        self._cost_tables: dict[tuple[QueryFilter, ...], Floats] = {}
        self._thread = threading.local()

    def ground_radius(self, radius: float) -> float:
        return radius

    def locate(self, points: Floats, radii: Floats) -> tuple[Floats, Ints]:
        found, locations = np.empty_like(points), np.empty(len(points), np.int32)
        snap_to_ground(self._mesh.detail._replace(y_up=False), new_stack(), points, self._extents, found, locations)
        return found, locations

    def field_locations(self, locations: Ints) -> Ints:
        return np.where(locations == NO_LOCATION, locations, self._mesh.detail.owner[locations])

    def mark_excluded(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        mark_excluded(self._mesh.detail, self._costs(filters), moves)

    def move_along_surface(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        move_along_surface(self._mesh, self._costs(filters), self._visits(), moves)

    def raycast(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        costs = self._costs(filters)
        raycast_moves(self._mesh, costs, np.where(costs > 1, np.inf, costs), moves)

    def walls(self, moves: Records, filters: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        bounds = np.empty(len(moves) + 1, np.int32)
        walls = collect(
            list_walls, WALL, 8 * len(moves), self._mesh, self._costs(filters), self._visits(), moves, bounds
        )
        moves["wall_range"] = moves["fraction"]
        return walls, bounds

    def _costs(self, filters: Sequence[QueryFilter]) -> Floats:
        key = tuple(filters)
        if key not in self._cost_tables:
            self._cost_tables[key] = np.array([self.state.costs(each).zones for each in filters])
        return self._cost_tables[key]

    def _visits(self) -> Longs:
        """Scratch marks for the polygons, one set for each thread: crowds on other threads share this object."""
        if not hasattr(self._thread, "visits"):
            self._thread.visits = np.zeros((2, len(self._mesh.detail.polygons) + 1), np.int64)
        visits: Longs = self._thread.visits
        return visits
