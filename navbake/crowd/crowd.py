"""The public `Crowd` class. It checks arguments and converts points, and leaves the work to a `Simulation`."""

import copy
import math
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.crowd.agent_record import AGENT, ON_LINK, REMOVED
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.arguments import CrowdFrame, checked_setting, checked_vectors
from navbake.crowd.budget import BudgetReport, RepathQueue
from navbake.crowd.links import Crossing
from navbake.crowd.moving_obstacles import MovingObstacle
from navbake.crowd.probe import Probe, probe_of
from navbake.crowd.simulation import Simulation
from navbake.crowd.states import have_arrived, states_of
from navbake.crowd.transaction import Backup, Transaction
from navbake.errors import QueryError, SettingsError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.settings import checked_count, checked_number
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.lock import ReadWriteLock
from navbake.support.threads import usable_cores
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField, fields_by_radius
from navbake.surface.handles import Handle, adopt_handles
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.surface import Surface

_Settings = dict[str, Any]
_MAX_DT = 0.25
"""A step of more seconds than this is split into equal substeps."""
_MAX_SUBSTEPS = 10_000


class Crowd:
    """Agents that walk to targets on a surface and keep clear of each other. Use it from one thread at a time.

    An agent's id is its row in `positions` and the other arrays. `searches` and `scans` are as for a
    `RepathBudget`. The number of `workers`, by default one for each core, never changes a result.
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
        queue, interval = RepathQueue(surface, searches, scans), checked_number("replan_interval", replan_interval)
        workers = usable_cores() if workers is None else checked_count("workers", workers, 1)
        with backend_of(surface).lock:
            self._state = Simulation(surface, queue, interval, workers)
            self._frame = CrowdFrame(surface.up, self._state.sync().plane)
        self._surface, self._lock, self._backup = surface, ReadWriteLock(), Backup()

    @property
    def _simulation(self) -> Simulation:
        self._lock.recover()  # It undoes a change that an interrupt cut short.
        return self._state

    @property
    def _table(self) -> AgentTable:
        return self._simulation.table

    @property
    def surface(self) -> Surface:
        return self._surface

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._simulation.time

    @property
    def ids(self) -> Ints:
        """The ids in use. A removed agent's position is NaN, until `add` gives its row to another."""
        return np.flatnonzero(self._table.agents["state"] != REMOVED).astype(np.int32)

    @property
    def positions(self) -> Floats:
        """A new (n, 3) array; or (n, 2), like all points and velocities, if the first agents were added as pairs."""
        return self._frame.user_fields(self._table.agents, "x", "y", "z")

    @property
    def velocities(self) -> Floats:
        """The velocities of the last step. They are horizontal, except on a link."""
        return self._frame.user_fields(self._table.agents, "vx", "vy", "vz")

    @property
    def radii(self) -> Floats:
        return self._table.agents["radius"].copy()

    @property
    def arrived(self) -> Flags:
        """Whether each is at its target, or among those gathered round it."""
        return have_arrived(self._table.agents)

    @property
    def states(self) -> NDArray[np.str_]:
        """Each is "idle", "waiting", "moving", "on_link", "arrived", "blocked", "off_surface" or "removed"."""
        return states_of(self._table.agents)

    @property
    def crossings(self) -> dict[int, Crossing]:
        """The link that each agent is on, by id."""
        user_points = self._frame.user_points
        return {
            row: Crossing(
                each.link,
                user_points(each.start.copy()),
                user_points(each.end.copy()),
                user_points(each.trajectory.copy()),
            )
            for row, each in self._simulation.links.crossings.items()
        }

    @property
    def moving_obstacles(self) -> tuple[MovingObstacle, ...]:
        return tuple(self._simulation.obstacles)

    @property
    def repaths(self) -> BudgetReport:
        """The searches of the last step, and those that wait."""
        return self._simulation.planner.queue.report

    def add(self, positions: ArrayLike, *, costs: Costs = None, avoid: Avoid = None, **settings: Any) -> Ints:
        """Adds idle agents on the ground at one point or at (n, 3) points, and returns their ids.

        Each setting is one value, or one for each: `radius` (that of the bake, or 0.5), `max_speed` (3),
        `acceleration`, `arrival_radius`, `height`, `neighbour_distance`, `max_neighbours`, `horizon`, `wall_horizon`,
        `priority`, `layers`, `mask` and `manual_links`.
        """
        points, in_pairs = checked_vectors("positions", positions, self._frame.up, self._frame.plane)
        points = to_z_up(points.reshape(-1, 3), self._frame.up)
        reused = np.array(self._table.free_rows[: len(points)], np.int32)
        with backend_of(self._surface).lock, self._change(reused):
            baked = self._simulation.sync().agent
            values, query_filter = self._checked(settings, costs, avoid, len(points))
            if not len(self._table.agents):
                self._frame.in_pairs = in_pairs
            rows = self._table.add(len(points), values, baked)
            self._table.set_filter(rows, query_filter)
            self._simulation.place(rows, points)
            self._simulation.settings_changed(rows)
        return rows

    def configure(self, ids: ArrayLike, *, costs: Costs = None, avoid: Avoid = None, **settings: Any) -> None:
        """Changes settings of `add`. Giving `costs` or `avoid` replaces both."""
        rows = self._table.checked_rows(ids)
        with backend_of(self._surface).lock, self._change(rows):
            values, query_filter = self._checked(settings, costs, avoid, len(rows))
            self._table.configure(rows, values)
            if "radius" in values:  # Each radius may have ground of its own.
                self._simulation.sync()
                self._simulation.place(rows, self._table.points(rows), keep_routes=True)
            if costs is not None or avoid is not None:
                self._table.set_filter(rows, query_filter)
            if costs is not None or avoid is not None or "radius" in values:
                self._simulation.planner.invalidate(rows)
            self._simulation.settings_changed(rows)

    def remove(self, ids: ArrayLike) -> None:
        rows = self._table.checked_rows(ids)
        with self._change(rows, may_sync=False):
            self._set_targets(rows, None)
            self._simulation.links.forget(rows)
            self._table.remove(rows)

    def set_targets(self, ids: ArrayLike, targets: ArrayLike | FlowField | None) -> None:
        """Sends agents to one point, to one each, or along a flow field. None leaves them idle.

        It is safe to call in every frame: a search follows only when a target has moved far enough.
        """
        rows = self._table.checked_rows(ids)
        with self._change(rows, may_sync=False):
            self._set_targets(rows, targets)

    def _set_targets(self, rows: Ints, targets: ArrayLike | FlowField | None) -> None:
        if targets is None:
            self._simulation.planner.clear_targets(rows)
        elif isinstance(targets, FlowField):
            if targets.surface is not self._surface:
                raise QueryError("This flow field is of another surface; make one with crowd.surface.flow_field.")
            for field, followers in fields_by_radius(targets, self._table.agents["radius"][rows]):
                self._simulation.field_follower.set_field(rows[followers], field)
        else:
            self._simulation.planner.set_targets(rows, self._frame.checked("targets", targets, len(rows)))
        self._simulation.field_follower.may_have_unused = True

    def step(self, dt: float, *, move: bool = True) -> None:
        """Advances by `dt` seconds. With `move=False` it only sets `velocities`, for a game that calls `place`."""
        dt = checked_number("dt", dt, allow_zero=True)
        substeps = math.ceil(dt / _MAX_DT) if move else int(dt > 0)
        if substeps > _MAX_SUBSTEPS:
            raise SettingsError(f"dt is {dt:g}; it is in seconds, and must be at most {_MAX_DT * _MAX_SUBSTEPS:g}.")
        with backend_of(self._surface).lock, self._change(None):
            ends_at = self.time + dt
            for _ in range(substeps):
                self._simulation.step(dt / substeps, bool(move))
            self._simulation.time = ends_at

    def place(self, ids: ArrayLike, positions: ArrayLike, velocities: ArrayLike | None = None) -> None:
        """Puts agents where the game has them. They keep their targets, and their routes while those are valid.

        A short move stops at the ground that the agent avoids. A long one is a teleport.
        """
        rows = self._table.checked_rows(ids)
        points = self._frame.checked("positions", positions, len(rows))
        with backend_of(self._surface).lock, self._change(rows):
            if velocities is not None:
                given = self._frame.checked("velocities", velocities, len(rows), is_velocity=True)
                self._table.set_velocities(rows, given)
            self._simulation.sync()
            self._simulation.place(rows, points, may_walk=True)

    def finish_links(self, ids: ArrayLike) -> None:
        """Puts agents at the ends of the links that they are on. Those with `manual_links` wait for this."""
        rows = np.unique(self._table.checked_rows(ids))
        for row in rows[self._table.agents["state"][rows] != ON_LINK]:
            raise QueryError(f"Agent {row} is not on a link; `crossings` has those that are.")
        with backend_of(self._surface).lock, self._change(rows):
            self._simulation.sync()
            self._simulation.finish_links(rows)

    def add_moving_obstacle(
        self,
        position: ArrayLike,
        radius: float,
        velocity: ArrayLike = (0.0, 0.0, 0.0),
        *,
        height: float | None = None,
        layers: int = 1,
    ) -> MovingObstacle:
        """Adds a disc that agents avoid. They go round it once it stops, but paths take no account of it."""
        record = np.zeros(1, AGENT)
        obstacle = MovingObstacle(record, self._frame, self._simulation.obstacles, self._lock)
        obstacle.position, obstacle.radius, obstacle.velocity = position, radius, velocity
        with backend_of(self._surface).lock:
            baked = backend_of(self._surface).motion_queries().agent
        default_height = baked.height if baked else 2 * obstacle.radius or 1.0
        record["height"] = checked_setting("height", default_height if height is None else height, 1)
        record["layers"] = checked_setting("layers", layers, 1)
        self._simulation.obstacles[obstacle] = record
        return obstacle

    def route(self, id: int) -> Floats:
        """The points that an agent has still to pass. It has none while it is idle, waits, or follows a field."""
        rows = self._table.checked_rows(id)
        if len(rows) != 1:
            raise QueryError(f"id is {reprlib.repr(id)}; it must be that of one agent.")
        points = self._simulation.planner.store.points_ahead(self._table.agents[rows[0]])
        return self._frame.user_points(from_z_up(points, self._frame.up))

    def probe(self, ids: ArrayLike | None = None) -> Probe:
        """Tells why the given agents, or all, moved as they did in the last step, and where they are jammed."""
        return probe_of(self._table.agents, None if ids is None else self._table.checked_rows(ids), self._frame)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}: {np.count_nonzero(self.arrived)} arrived after {self.time:g} s>"

    def __copy__(self) -> "Crowd":
        """A crowd that runs on by itself, on the same surface."""
        simulation = self._simulation
        shared = [self._surface, *simulation.field_follower.fields.values(), *simulation.links.crossings.values()]
        return copy.deepcopy(self, {id(each): each for each in (*shared, *_handles_of(self._surface))})

    def __getstate__(self) -> dict[str, Any]:
        """The surface and its handles come first, since the other parts use them as they are restored."""
        self._lock.recover()
        return {"_handles": _Handles(self._surface), **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        del vars(self)["_handles"]

    def _change(self, rows: Ints | None, may_sync: bool = True) -> Transaction:
        """A change to these agents, or to any. If it may sync, hold the surface's lock: syncing can move them all."""
        simulation = self._simulation
        rows = None if may_sync and simulation.is_behind() else rows
        return Transaction(self._lock, simulation, self._frame, self._backup, rows)

    def _checked(self, settings: _Settings, costs: Costs, avoid: Avoid, count: int) -> tuple[_Settings, QueryFilter]:
        query_filter = checked_filter(costs, avoid)
        backend_of(self._surface).check_filter(query_filter)
        given = {name: checked_setting(name, value, count) for name, value in settings.items() if value is not None}
        return given, query_filter


class _Handles:
    """Pickles as a call that attaches the copies of a surface's handles, which would belong to no surface."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface

    def __reduce__(self) -> tuple[Any, ...]:
        return _attach, (self._surface, _handles_of(self._surface))


def _attach(surface: Surface, handles: list[Handle]) -> None:
    adopt_handles(backend_of(surface).log, handles)


def _handles_of(surface: Surface) -> list[Handle]:
    return [entry.handle for entry in backend_of(surface).log.in_order()]


def simulation_of(crowd: Crowd) -> Simulation:
    """The one way to a crowd's private state. It is no method, so that users do not take it for public."""
    return crowd._simulation  # noqa: SLF001
