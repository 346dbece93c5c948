"""Sends agents round jams, where that saves time.

A jam is no part of the surface, so a search cannot price it. Instead an agent tries routes by way of a few points, as
in the via-node method for alternative routes on roads, and each route is charged the delays of the jams on it. Points
that served one agent are offered to the next. One that is cornered on narrow ground leaves by a link, and comes back.
"""

import contextlib
from dataclasses import replace

import numpy as np

from navbake.crowd.agent_record import MOVING
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.jams import BOTTLENECK, JAMMED_AFTER, find_jams
from navbake.crowd.parked import BARRED_FAILURES, PARKED_SPEED
from navbake.crowd.planner import RoutePlanner
from navbake.crowd.repaths import NO_REPATH
from navbake.errors import QueryError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors import closest_t, distance, dot, lerp, minus, norm, position, row, xy
from navbake.jit import kernel
from navbake.jit.records import Record, Records, joined
from navbake.queries.path import Path
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats
from navbake.surface.surface import Surface

_ROUND_TIME, _LONGEST_PAUSE = 1.0, 16.0
"""Seconds between looks at the jams, and the most that an agent waits before it tries again."""
_MOST_PRICED, _MOST_SERVED = 256, 8
"""In a round, so many routes are charged for their jams, and so many agents try other routes, one in each step."""
_POINTS_A_ROUND, _FEWEST_POINTS, _REMEMBERED = 32, 5, 4
_NEAREST_RADII, _FURTHEST_RADII = 24.0, 400.0
"""The limits of the walk within which points are drawn."""
_LEAST_DELAY, _TRUSTED = 4.0, 0.7
"""A detour is sought for a delay of these seconds, and may take this fraction of it: the jam may yet clear."""
_MOUTH_RADII = 4.0
"""An agent that is admitted to a passage stays on its route once it is this near."""
_BARRED_DELAY = 600.0
"""The seconds charged for passing through parked obstacles that an agent could not get round."""


class Detours:
    def __init__(self, surface: Surface, table: AgentTable, planner: RoutePlanner) -> None:
        self._surface, self._table, self._planner = surface, table, planner
        self._round, self._next_round = 0, _ROUND_TIME
        self._bottlenecks = np.zeros(0, BOTTLENECK)
        self._pending: list[tuple[int, Floats]] = []
        """The agents of this round that have yet to try, each with its points in the level's frame."""
        self._useful: Floats = np.empty((0, 3))

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._bottlenecks = joined(self._bottlenecks)  # An array that comes out of a pickle may be read-only.

    def update(self, obstacles: list[Records], time: float) -> None:
        """It uses only the searches that the step's budget has left over."""
        if time >= self._next_round:
            self._round, self._next_round = self._round + 1, time + _ROUND_TIME
            self._bottlenecks = find_jams(self._table.agents).bottlenecks
            self._pending = self._most_delayed(obstacles, time) if len(self._bottlenecks) else []
        queue = self._planner.queue
        if self._pending and (spare := (queue.searches - queue.report.searches) // 2):
            index, points = self._pending.pop()
            if self._may_turn(slice(index, index + 1))[0]:
                points = np.concatenate([self._useful[: spare // 2], points])[:spare]
                self._try(index, points, obstacles, time)
                report = queue.report
                searches, reasons = report.searches + 2 * len(points), {**report.reasons, "jam": 1}
                queue.report = replace(report, requests=report.requests + 1, searches=searches, reasons=reasons)

    def _may_turn(self, rows: slice) -> Flags:
        agents = self._table.agents[rows]
        is_at_mouth = agents["admitted"] & (agents["mouth_distance"] < _MOUTH_RADII * agents["radius"])
        is_let_in = (is_at_mouth | agents["in_passage"] | agents["has_claim"]) & (agents["stall_time"] < JAMMED_AFTER)
        is_walking = (agents["state"] == MOVING) & (agents["repath"] == NO_REPATH) & self._table.has_route(rows)
        is_barred = (agents["bypass_failures"] >= BARRED_FAILURES) | agents["cornered"]
        return np.asarray(is_walking & (is_barred | ~is_let_in) & ~agents["excluded"] & (agents["radius"] > 0))

    def _most_delayed(self, obstacles: list[Records], time: float) -> list[tuple[int, Floats]]:
        """The agent that stands to lose most and those near it, with points round it to try."""
        agents, due = self._table.agents, self._table.routes["next_detour"]
        rows = np.flatnonzero(self._may_turn(slice(None)) & (due <= time)).astype(np.int32)
        rows = rows[np.argsort(due[rows], kind="stable")[:_MOST_PRICED]]
        due[rows] = time
        delays = np.array([self._delay_ahead(each, obstacles) for each in rows.tolist()])
        if delays.max(initial=0) < _LEAST_DELAY:
            return []
        rows = rows[np.argsort(-delays, kind="stable")[: np.count_nonzero(delays >= _LEAST_DELAY)]]
        first, places = agents[rows[0]], self._table.points(rows)
        walk = (delays.max() * first["max_speed"] + first["remaining"]) / 2
        walk = max(
            min(walk, _FURTHEST_RADII * first["radius"]) / 2 ** (self._round % 4), _NEAREST_RADII * first["radius"]
        )
        rows = rows[np.linalg.norm(places - places[0], axis=1) <= walk][:_MOST_SERVED]
        count, keywords = max(_POINTS_A_ROUND // len(rows), _FEWEST_POINTS), self._planner.keywords(rows[0])
        points, near = np.empty((0, 3)), from_z_up(places[0], self._surface.up)
        with contextlib.suppress(QueryError):  # On a grid, it may stand where its radius does not fit.
            points = self._surface.random_points(
                count * len(rows),
                self._round,
                near=near,
                within=walk,
                avoid=keywords["avoid"],
                radius=keywords["radius"],
            )
        return list(zip(rows.tolist(), np.split(points, len(rows)), strict=True))[::-1] if len(points) else []

    def _delay_ahead(self, index: int, obstacles: list[Records]) -> float:
        """What an agent stands to lose on its route. Time that it has queued counts towards that, up to half of it."""
        agent = self._table.agents[index]
        if agent["cornered"]:
            return _BARRED_DELAY
        points = np.vstack([(agent["x"], agent["y"], agent["z"]), self._planner.store.points_ahead(agent)])
        delay = _delay_along(points, self._bottlenecks_for(agent, obstacles), agent["height"])
        return float(max(delay - max(agent["delay"], agent["passage_wait"], agent["link_wait"]), delay / 2))

    def _bottlenecks_for(self, agent: Record, obstacles: list[Records]) -> Records:
        """Those of the jams, and the parked obstacles near an agent that they have barred."""
        if agent["bypass_failures"] < BARRED_FAILURES or not obstacles:
            return self._bottlenecks
        discs = joined(*obstacles)
        gaps = np.hypot(discs["x"] - agent["x"], discs["y"] - agent["y"]) - discs["radius"]
        discs = discs[
            (gaps < _NEAREST_RADII * agent["radius"]) & (discs["max_speed"] < PARKED_SPEED * agent["max_speed"])
        ]
        points = np.zeros(len(discs), BOTTLENECK)
        points["x"], points["y"], points["z"] = discs["x"], discs["y"], discs["z"]
        points["reach"], points["delay"], points["jam"] = discs["radius"] + 0.9 * agent["radius"], _BARRED_DELAY, -1
        return joined(self._bottlenecks, points)

    def _try(self, index: int, points: Floats, obstacles: list[Records], time: float) -> None:
        """Puts an agent on the quickest route by way of one of the points, if that beats its own."""
        agent, route, surface = self._table.agents[index], self._table.routes[index], self._surface
        rows, keywords = np.full(len(points), index, np.int32), self._planner.keywords(index)
        starts, goals = (from_z_up(self._table.points(rows, prefix), surface.up) for prefix in ("", "goal_"))
        there, on = surface.find_paths(starts, points, **keywords), surface.find_paths(points, goals, **keywords)
        times = np.where(there.complete & on.complete, there.costs + on.costs, np.inf) / agent["max_speed"]
        least = agent["remaining"] * route["cost_factor"] / agent["max_speed"] - _ROUND_TIME
        least, best = least + _TRUSTED * self._delay_ahead(index, obstacles), None
        bottlenecks = self._bottlenecks_for(agent, obstacles)
        for each in np.argsort(times, kind="stable").tolist():
            if times[each] < least and (not agent["cornered"] or _leaves_by_link(agent, there[each], surface.up)):
                corners = to_z_up(np.concatenate([there[each].points, on[each].points]), surface.up)
                if (total := times[each] + _delay_along(corners, bottlenecks, agent["height"])) < least:
                    least, best = total, each
        route["detour_tries"] = route["detour_tries"] + 1 if best is None else 0
        route["next_detour"] = time + min(2.0 ** (min(route["detour_tries"], 16) / 2), _LONGEST_PAUSE)
        agent["cornered"] = False
        if best is not None:
            self._planner.follow(index, [there[best], on[best]])
            route["is_detour"], route["next_detour"], agent["delay"] = True, time + _LEAST_DELAY, 0.0
            others = self._useful[(self._useful != points[best]).any(axis=1)]
            self._useful = np.vstack([points[best], others])[:_REMEMBERED]


def _leaves_by_link(agent: Record, path: Path, up: Up) -> bool:
    """Whether a path takes a link that starts where an agent stands, or a short way behind it."""
    if not path.links:
        return False
    walk = np.diff(to_z_up(path.points[: min(path.links) + 1], up)[:, :2], axis=0)
    length, ahead = np.hypot(*walk.T).sum(), (agent["steer_x"] - agent["x"], agent["steer_y"] - agent["y"])
    return bool(length < agent["radius"] or (length < _NEAREST_RADII * agent["radius"] and walk[0] @ ahead < 0))


@kernel
def _delay_along(points: Floats, bottlenecks: Records, height: float) -> float:
    """The sum of the delays of the jams that a route passes."""
    passed, count, total = np.empty(len(bottlenecks), np.int32), 0, 0.0
    for index in range(len(bottlenecks)):
        place, is_counted = bottlenecks[index], False
        for known in range(count):
            is_counted |= passed[known] == place.jam
        for leg in range(0 if is_counted else len(points) - 1):
            a, b, heading = row(points, leg), row(points, leg + 1), (place.heading_x, place.heading_y)
            along, nearest = minus(xy(b), xy(a)), lerp(xy(a), xy(b), closest_t(position(place), xy(a), xy(b)))
            is_level = min(a[2], b[2]) - 0.75 * height < place.z < max(a[2], b[2]) + 0.75 * height
            is_along = norm(along) > 0 and dot(along, heading) >= 0.3 * norm(along) * norm(heading)
            if is_level and is_along and distance(nearest, position(place)) < place.reach:
                passed[count], count, total = place.jam, count + 1, total + place.delay
                break
    return total
