"""The answers to path queries."""

import operator
from collections.abc import Iterator, Mapping
from typing import Any, Literal, SupportsIndex

import numpy as np

from navbake.arrays import Flags, Floats, Ints
from navbake.mesh.drape import drape
from navbake.mesh.network import Network
from navbake.mesh.router import Route, Router
from navbake.mesh.routes import COMPLETE, GOAL_DISTANCE, PLAN_LENGTH, STATUS, STEP_POLYGON
from navbake.mesh.window import Window

Status = Literal["complete", "partial", "off_surface"]
_STATUSES: tuple[Status, ...] = ("complete", "partial", "off_surface")


class Path:
    """A route, from `find_path`. Its arrays are read-only. With the status "off_surface" they are empty."""

    __slots__ = ("_goal_distance", "_ground_points", "_network", "_plan_length", "_points", "_status", "_steps")

    def __init__(self, network: Network, route: Route) -> None:
        self._network = network
        self._status, self._plan_length, self._goal_distance, self._points, self._steps = route
        self._ground_points: Floats | None = None

    @property
    def status(self) -> Status:
        """One of "complete", "partial" (it ends as near the goal as it can) and "off_surface" (the start is)."""
        return _STATUSES[self._status]

    @property
    def complete(self) -> bool:
        return self._status == COMPLETE

    @property
    def points(self) -> Floats:
        """(n, 3): the start, each corner, and the end."""
        self._points.setflags(write=False)
        return self._points

    @property
    def ground_points(self) -> Floats:
        """(n, 3): the same route, with a point wherever the ground bends, and two at a step."""
        if self._ground_points is None:
            self._ground_points = drape(self._network, self._points, self._steps) if len(self._points) else self._points
        self._ground_points.setflags(write=False)
        return self._ground_points

    @property
    def polygons(self) -> Ints:
        """The corridor, from the start's polygon to the end's. Each shares an edge with the next."""
        polygons = self._steps[:, STEP_POLYGON]
        corridor: Ints = polygons[np.diff(polygons, prepend=-1) != 0]
        corridor.setflags(write=False)
        return corridor

    @property
    def links(self) -> Mapping[int, Any]:
        """The segments that are links, by index. A mesh has no links, so this is empty."""
        return {}

    @property
    def goal_distance(self) -> float:
        """From the end of the path to the goal as it was asked for. With no path, from the start."""
        return self._goal_distance

    @property
    def plan_length(self) -> float:
        """The length seen from above."""
        return self._plan_length

    @property
    def length(self) -> float:
        """The length along the ground, with the height of each step."""
        return float(np.linalg.norm(np.diff(self.ground_points, axis=0), axis=1).sum())

    @property
    def cost(self) -> float:
        """The plan length, weighted by what the ground costs. All ground costs 1."""
        return self._plan_length

    def __repr__(self) -> str:
        return f"<Path {self.status}: {len(self._points)} points, plan_length {self._plan_length:.6g}>"


class Paths:
    """Many routes, from `find_paths`. It holds their figures; `paths[i]` finds that one route in full."""

    def __init__(self, router: Router, ends: Floats, window: Window) -> None:
        self._router, self._ends, self._window = router, ends, window
        self._summaries = router.summaries(ends, window)

    @property
    def complete(self) -> Flags:
        complete: Flags = self._summaries[:, STATUS] == COMPLETE
        return complete

    @property
    def plan_lengths(self) -> Floats:
        return self._column(PLAN_LENGTH)

    @property
    def costs(self) -> Floats:
        return self._column(PLAN_LENGTH)

    @property
    def goal_distances(self) -> Floats:
        return self._column(GOAL_DISTANCE)

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: SupportsIndex) -> Path:
        start, goal = self._ends[operator.index(index)]
        return Path(self._router.network, self._router.route(start, goal, self._window))

    def __iter__(self) -> Iterator[Path]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Paths: {self.complete.sum()} of {len(self)} complete>"

    def _column(self, column: int) -> Floats:
        values = self._summaries[:, column]
        values.setflags(write=False)
        return values
