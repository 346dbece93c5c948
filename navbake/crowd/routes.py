"""The waypoints of every agent's route, in one array."""

import math

import numpy as np

from navbake.crowd.following import WAYPOINT
from navbake.geometry.vectors import minus, norm, point_to_z_up, row
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.queries.path import Path
from navbake.support.arrays import Floats


class Routes:
    """New routes are added at the end. When that is reached, those in use are moved to a new array."""

    def __init__(self, y_up: bool) -> None:
        self.waypoints, self._used, self._y_up = np.zeros(0, WAYPOINT), 0, y_up

    def lay(self, bodies: Records, agent: int, points: Floats, links: list[int], is_plain: bool) -> None:
        """Gives an agent a route through points in the level's frame. `links` are the segments that are not walked."""
        if self._used + len(points) > len(self.waypoints):
            self._compact(bodies, len(points))
        first, self._used = self._used, self._used + len(points)
        starts_link = np.zeros(len(points), bool)
        starts_link[links] = True
        _lay(np.array(points, order="C"), self._y_up, starts_link, is_plain, self.waypoints[first : self._used])
        body = bodies[agent]
        body["next"], body["end"] = first + (len(points) > 1 and not starts_link[0]), self._used
        body["goal_x"], body["goal_y"], body["goal_z"] = self.waypoints[self._used - 1].tolist()[:3]

    def ahead(self, body: Records) -> Floats:
        """The points that an agent has still to pass, in the inner frame."""
        waypoints = self.waypoints[body["next"] : body["end"]]
        return np.column_stack([waypoints["x"], waypoints["y"], waypoints["z"]])

    def _compact(self, bodies: Records, room: int) -> None:
        counts = bodies["end"] - bodies["next"]
        ends = np.cumsum(counts)
        kept = np.repeat(bodies["end"] - ends, counts) + np.arange(ends[-1])
        waypoints = np.zeros(2 * (len(kept) + room) + len(bodies) + 256, WAYPOINT)
        waypoints[: len(kept)] = self.waypoints[kept]
        self.waypoints, self._used = waypoints, len(kept)
        bodies["next"], bodies["end"] = ends - counts, ends


def is_plain(path: Path) -> bool:
    """Whether all of a path costs its length, so that any straight cut over plain ground is cheaper."""
    return math.isclose(path.cost, path.plan_length, rel_tol=1e-6)


@kernel
def _lay(points: Floats, y_up: bool, starts_link: Records, plain: bool, out: Records) -> None:
    left, leaving = 0.0, (0.0, 0.0)
    for index in range(len(points) - 1, -1, -1):
        here, before = point_to_z_up(row(points, index), y_up), point_to_z_up(row(points, max(index - 1, 0)), y_up)
        leg = here[0] - before[0], here[1] - before[1]
        length = norm(leg)
        coming = (leg[0] / length, leg[1] / length) if length > 0 else leaving
        waypoint = out[index]
        waypoint.x, waypoint.y, waypoint.z = here
        waypoint.left, waypoint.link, waypoint.plain = left, starts_link[index], plain
        waypoint.turn = norm(minus(leaving, coming)) if left > 0 else 0.0
        waypoint.ahead_x, waypoint.ahead_y = coming[0] + leaving[0], coming[1] + leaving[1]
        left += norm((length, here[2] - before[2])) if starts_link[max(index - 1, 0)] else length
        leaving = coming
