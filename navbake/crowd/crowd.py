"""The crowd, as users see it."""

import math
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.crowd.agent_record import BROKEN, CROSSING, REMOVED, RESTING
from navbake.crowd.arguments import checked_count, checked_setting, checked_surface, checked_vectors
from navbake.crowd.budget import BudgetReport, RepathBudget
from navbake.crowd.frame import Frame
from navbake.crowd.links import Crossing
from navbake.crowd.moving_obstacles import MovingObstacle
from navbake.crowd.probe import Probe, have_arrived, probe_of, states_of
from navbake.crowd.simulation import Simulation
from navbake.errors import QueryError, SettingsError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.settings import checked_number
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.threads import usable_cores
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.surface import Surface

_LONGEST_STEP = 0.25
"""A longer step is taken in parts."""
_MOST_PARTS = 10_000


class Crowd:
    """Agents that walk to targets on a surface and keep clear of each other. Use it from one thread at a time.

    An agent's id is its row in `positions` and the other arrays. `searches` and `scans` are those of its
    `RepathBudget`. The number of `workers`, by default the cores, never changes a result.
    """

    def __init__(
        self,
        surface: Surface,
        *,
        searches: int = 64,
        scans: int | None = None,
        replan_interval: float = 2.0,
        workers: int | None = None,
    ) -> None:
        self._surface = checked_surface(surface)
        budget, interval = RepathBudget(surface, searches, scans), checked_number("replan_interval", replan_interval)
        workers = usable_cores() if workers is None else checked_count("workers", workers)
        with backend_of(surface).lock:
            self._run = Simulation(surface, budget, interval, workers)
            self._frame = Frame(surface.up, self._run.floor().plane)
        self._roster, self._time = self._run.roster, 0.0

    @property
    def surface(self) -> Surface:
        return self._surface

    @property
    def time(self) -> float:
        """The sum of its steps."""
        return self._time

    @property
    def ids(self) -> Ints:
        """Those in use. A removed agent's position is NaN, until `add` gives its row to another."""
        return np.flatnonzero(self._roster.bodies["mode"] != REMOVED).astype(np.int32)

    @property
    def positions(self) -> Floats:
        """A new (n, 3) array, like the others. They hold plan pairs if the first agents were added as pairs."""
        return self._frame.outward(self._roster.bodies, "x", "y", "z")

    @property
    def velocities(self) -> Floats:
        """Those of the last step. They are level, except on a link."""
        return self._frame.outward(self._roster.bodies, "vx", "vy", "vz")

    @property
    def radii(self) -> Floats:
        return self._roster.bodies["radius"].copy()

    @property
    def arrived(self) -> Flags:
        """Whether each is at its target, or among those gathered round it."""
        return have_arrived(self._roster.bodies)

    @property
    def states(self) -> NDArray[np.str_]:
        """Each is "idle", "waiting", "moving", "on_link", "arrived", "blocked", "off_surface" or "removed"."""
        return states_of(self._roster.bodies)

    @property
    def crossings(self) -> dict[int, Crossing]:
        """The link that each agent is on, by id."""
        shown = self._frame.shown
        return {
            row: Crossing(each.link, shown(each.start.copy()), shown(each.end.copy()))
            for row, each in self._run.links.crossings.items()
        }

    @property
    def moving_obstacles(self) -> tuple[MovingObstacle, ...]:
        return tuple(self._run.movers)

    @property
    def repaths(self) -> BudgetReport:
        """The searches of the last step, and those that wait."""
        return self._run.planner.budget.report

    def add(self, positions: ArrayLike, *, costs: Costs = None, avoid: Avoid = None, **settings: Any) -> Ints:
        """Stands idle agents on the ground at one point or at (n, 3), and returns their ids.

        Each setting is one value, or one for each: `radius` (that of the bake, or 0.5), `max_speed` (3),
        `acceleration`, `arrival_radius`, `height`, `neighbour_distance`, `max_neighbours`, `horizon`, `wall_horizon`,
        `priority`, `layers`, `mask` and `manual_links`.
        """
        points, in_pairs = checked_vectors("positions", positions, self._frame.up, self._frame.plane)
        points = to_z_up(points.reshape(-1, 3), self._frame.up)
        with backend_of(self._surface).lock:
            floor = self._run.floor()
            values, terms = self._checked(settings, costs, avoid, len(points))
            if not self._roster.count:
                self._frame.in_pairs = in_pairs
            rows = self._roster.add(len(points), values, floor.agent)
            self._roster.set_terms(rows, terms)
            self._run.place(rows, points)
            self._fit(rows)
        return rows

    def configure(self, ids: ArrayLike, *, costs: Costs = None, avoid: Avoid = None, **settings: Any) -> None:
        """Changes settings of `add`. Giving `costs` or `avoid` replaces both."""
        rows, bodies = self._roster.rows(ids), self._roster.bodies
        with backend_of(self._surface).lock:
            values, terms = self._checked(settings, costs, avoid, len(rows))
            self._roster.configure(rows, values)
            if costs is not None or avoid is not None:
                self._roster.set_terms(rows, terms)
            if costs is not None or avoid is not None or "radius" in values:
                routed = rows[bodies["next"][rows] < bodies["end"][rows]]
                self._run.planner.cancel(rows)
                bodies["need"][routed[(bodies["mode"][routed] != RESTING) | bodies["partial"][routed]]] = BROKEN
            self._fit(rows)

    def remove(self, ids: ArrayLike) -> None:
        rows = self._roster.rows(ids)
        self.set_targets(rows, None)
        for row in rows.tolist():
            self._run.links.crossings.pop(row, None)
        self._roster.remove(rows)

    def set_targets(self, ids: ArrayLike, targets: ArrayLike | FlowField | None) -> None:
        """Sends agents to one point, to one each, or along a flow field. None leaves them idle.

        It is safe to call in every frame: a search follows only when a target has moved far enough.
        """
        rows = self._roster.rows(ids)
        if targets is None:
            self._run.planner.forget(rows)
        elif isinstance(targets, FlowField):
            if targets.surface is not self._surface:
                raise QueryError("This flow field is of another surface; make one with crowd.surface.flow_field.")
            self._run.guide.follow(rows, targets)
        else:
            self._run.planner.set_targets(rows, self._frame.points("targets", targets, len(rows)))
        self._run.guide.may_have_unused = True

    def step(self, dt: float, *, move: bool = True) -> None:
        """Advances by `dt` seconds. With `move=False` it only sets `velocities`, for a game that calls `place`."""
        dt = checked_number("dt", dt, allow_zero=True)
        parts = math.ceil(dt / _LONGEST_STEP) if move else int(dt > 0)
        if parts > _MOST_PARTS:
            raise SettingsError(f"dt is {dt:g}; it is in seconds, and must be at most {_LONGEST_STEP * _MOST_PARTS:g}.")
        with backend_of(self._surface).lock:
            for _ in range(parts):
                self._run.step(dt / parts, bool(move))
        self._time += dt

    def place(self, ids: ArrayLike, positions: ArrayLike, velocities: ArrayLike | None = None) -> None:
        """Puts agents where the game has them. They keep their targets, and their routes while those serve."""
        rows = self._roster.rows(ids)
        points = self._frame.points("positions", positions, len(rows))
        if velocities is not None:
            bodies, given = self._roster.bodies, self._frame.vectors("velocities", velocities, len(rows))
            bodies["vx"][rows], bodies["vy"][rows], bodies["vz"][rows] = given.T
        with backend_of(self._surface).lock:
            self._run.floor()
            self._run.place(rows, points)

    def finish_links(self, ids: ArrayLike) -> None:
        """Puts agents at the ends of the links that they are on. Those with `manual_links` wait for this."""
        rows = np.unique(self._roster.rows(ids))
        for row in rows[self._roster.bodies["mode"][rows] != CROSSING]:
            raise QueryError(f"Agent {row} is not on a link; `crossings` has those that are.")
        with backend_of(self._surface).lock:
            self._run.floor()
            self._run.land(rows)

    def add_moving_obstacle(
        self,
        position: ArrayLike,
        radius: float,
        velocity: ArrayLike = (0.0, 0.0, 0.0),
        *,
        height: float | None = None,
        layers: int = 1,
    ) -> MovingObstacle:
        """Adds a disc that agents avoid. It changes no route: for that, add an obstacle to the surface."""
        movers = self._run.movers
        mover = MovingObstacle(self._frame, lambda gone: movers.remove(gone) if gone in movers else None)
        mover.position, mover.radius, mover.velocity = position, radius, velocity
        with backend_of(self._surface).lock:
            agent = self._run.floor().agent
        usual = agent.height if agent else 2 * mover.radius or 1.0
        mover._body["height"] = checked_setting("height", usual if height is None else height, 1)
        mover._body["layers"] = checked_setting("layers", layers, 1)
        movers.append(mover)
        return mover

    def route(self, id: int) -> Floats:
        """The points that an agent has still to pass. It has none while it is idle, waits, or follows a field."""
        rows = self._roster.rows(id)
        if len(rows) != 1:
            raise QueryError(f"id is {reprlib.repr(id)}; it must be that of one agent.")
        return self._frame.shown(
            from_z_up(self._run.planner.routes.ahead(self._roster.bodies[rows[0]]), self._frame.up)
        )

    def probe(self, ids: ArrayLike | None = None) -> Probe:
        """Why some agents, or all, moved as they did."""
        bodies = self._roster.bodies
        return probe_of(bodies if ids is None else bodies[self._roster.rows(ids)], self._frame)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}: {np.count_nonzero(self.arrived)} arrived after {self._time:g} s>"

    def _checked(
        self, settings: dict[str, Any], costs: Costs, avoid: Avoid, count: int
    ) -> tuple[dict[str, Any], QueryFilter]:
        terms = checked_filter(costs, avoid)
        backend_of(self._surface).check_filter(terms)
        return {
            name: checked_setting(name, value, count) for name, value in settings.items() if value is not None
        }, terms

    def _fit(self, rows: Ints) -> None:
        bodies, floor = self._roster.bodies, self._run.floor()
        bodies["margin"][rows], bodies["wall_gap"][rows] = floor.margin_fraction * bodies["radius"][rows], 0.0
        if floor.agent and (widest := bodies["radius"][rows].max(initial=0.0)) > floor.agent.radius:
            self._surface.reachable((0, 0, 0), (0, 0, 0), radius=widest)  # The surface warns of that, once.
        if bodies["own_distance"][rows].any():
            self._run.fit_distances()
