"""A mesh as a crowd moves on it. A body's place is the ground triangle under it."""

import threading
from collections.abc import Sequence

import numpy as np

from navbake.jit.records import Records, collect
from navbake.navmesh.revision import Moment
from navbake.polymesh.local.move_along_surface import list_walls, look_all, walk_all
from navbake.polymesh.local.raycast import find_standing
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.snap_extents import Window
from navbake.queries.motion_records import NOWHERE, WALL
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints, Longs
from navbake.surface.query_filter import Terms


class MeshFloor:
    """See `Floor`."""

    margin_share = 0.0
    plane = None

    def __init__(self, moment: Moment, ground_start: Ints, window: Window, agent: Agent | None) -> None:
        self.moment, self.agent = moment, agent
        self._network, self._ground_start, self._window = moment.network, ground_start, window
        self._known_prices: dict[tuple[Terms, ...], Floats] = {}
        self._thread = threading.local()

    def locate(self, points: Floats) -> tuple[Floats, Ints]:
        found, places = np.empty_like(points), np.empty(len(points), np.int32)
        find_standing(self._network.ground._replace(y_up=False), new_stack(), points, self._window, found, places)
        return found, places

    def field_places(self, places: Ints) -> Ints:
        return np.where(places == NOWHERE, places, self._network.ground.owner[places])

    def walk(self, strides: Records, terms: Sequence[Terms]) -> None:
        walk_all(self._network, self._ground_start, self._prices(terms), self._visits(), strides)

    def look(self, strides: Records, terms: Sequence[Terms]) -> None:
        prices = self._prices(terms)
        look_all(self._network, self._ground_start, prices, np.where(prices > 1, np.inf, prices), strides)

    def walls(self, strides: Records, terms: Sequence[Terms]) -> tuple[Records, Ints]:
        bounds = np.empty(len(strides) + 1, np.int32)
        walls = collect(
            list_walls, WALL, 8 * len(strides), self._network, self._prices(terms), self._visits(), strides, bounds
        )
        strides["reach"] = strides["share"]
        return walls, bounds

    def _prices(self, terms: Sequence[Terms]) -> Floats:
        key = tuple(terms)
        if key not in self._known_prices:
            self._known_prices[key] = np.array([self.moment.prices(each).zones for each in terms])
        return self._known_prices[key]

    def _visits(self) -> Longs:
        """Crowds on other threads share this floor."""
        if not hasattr(self._thread, "visits"):
            self._thread.visits = np.zeros((2, len(self._network.ground.polygons) + 1), np.int64)
        visits: Longs = self._thread.visits
        return visits
