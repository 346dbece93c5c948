"""The state behind a `Crowd`, and the stages of one step in order, like Detour's `dtCrowd::update`."""

from typing import Any

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, IDLE, MOVING, NO_FIELD, OFF_SURFACE, ON_LINK, REMOVED, WAITING
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.bans import request_ways_out, stop_at_bans, update_excluded
from navbake.crowd.budget import RepathQueue
from navbake.crowd.detours import Detours
from navbake.crowd.follow_field import FieldFollower
from navbake.crowd.follow_route import follow_routes
from navbake.crowd.free_space import move_clear_of_others
from navbake.crowd.links import LinkTraversal
from navbake.crowd.motion import MotionSolver
from navbake.crowd.moving_obstacles import MovingObstacle, restore_records
from navbake.crowd.parked import steer_round_parked
from navbake.crowd.passages import Passages
from navbake.crowd.piles import update_piles
from navbake.crowd.planner import RoutePlanner
from navbake.crowd.repaths import NO_REPATH, OFF_ROUTE
from navbake.crowd.step_lists import make_step_lists
from navbake.jit.records import Records, joined
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.surface import Surface


class Simulation:
    """Hold the surface's lock while calling any method but `snapshot`. Other packages get one from `simulation_of`."""

    def __init__(self, surface: Surface, queue: RepathQueue, replan_interval: float, workers: int) -> None:
        self.table = AgentTable()
        self.planner = RoutePlanner(surface, self.table, queue, replan_interval)
        self.field_follower = FieldFollower(self.table, self.planner)
        self.links = LinkTraversal(self.table, self.planner, self.field_follower, surface.up)
        self.passages, self.detours = Passages(), Detours(surface, self.table, self.planner)
        self.time, self._had_obstacles = 0.0, False
        self.obstacles: dict[MovingObstacle, Records] = {}
        self._excluded: Ints = np.empty(0, np.int32)
        """The agents that are `excluded`, and perhaps some that were."""
        self._surface, self._solver = surface, MotionSolver(workers)
        self._queries: Any = backend_of(surface).motion_queries()
        self._revision = surface.revision

    def is_behind(self) -> bool:
        """Whether `sync` has anything to do."""
        return (
            backend_of(self._surface).motion_queries() is not self._queries or self._revision != self._surface.revision
        )

    def sync(self) -> MotionQueries:
        """Catches up with any change to the surface, and returns its current motion queries."""
        queries = backend_of(self._surface).motion_queries()
        if queries is not self._queries:
            self._queries = queries
            self._relocate_all()
        if self._revision != self._surface.revision:
            self._revision = self._surface.revision
            self.planner.surface_changed()
            self.passages.surface_changed()
        return queries

    def step(self, dt: float, advance: bool) -> None:
        """Plans, steers and avoids for `dt` seconds. Without `advance`, it sets velocities and moves nothing."""
        queries, table, obstacles = self.sync(), self.table, list(self.obstacles.values())
        self._fit_neighbour_distances()
        if len(self._excluded):
            request_ways_out(table, self.planner, self._excluded[table.agents["excluded"][self._excluded]])
        self.planner.update(queries, dt)
        if len(self.planner.store.waypoints):
            self.detours.update(obstacles, self.time)
            follow_routes(queries, table, self.planner.store.waypoints)
        self.field_follower.update(queries, dt, bool(obstacles))
        if table.may_have_piles:
            table.may_have_piles = update_piles(table.agents)
        agents = table.with_obstacles(obstacles)
        if obstacles or self._had_obstacles:
            steer_round_parked(agents, len(table.agents), dt)
        self._had_obstacles, lists = bool(obstacles), make_step_lists(agents, dt)
        narrow = lists.narrow if len(lists.active) > 1 else lists.narrow[:0]  # One alone needs no survey.
        self.passages.update(queries, table, self.planner.store.waypoints, narrow, dt)
        if len(lists.near_links):
            self.links.update(lists.near_links, dt)
        if len(lists.active):
            self._solver.step(queries, table, agents, lists, dt, advance)
        if len(self._excluded):
            self._update_excluded(self._excluded)
        if self.links.crossings:
            self.finish_links(self.links.finished())
        for record in self.obstacles.values() if advance else ():
            for axis in "xyz":
                record[axis] += record[f"v{axis}"] * dt
        self.time += dt

    def snapshot(self) -> Floats:
        """(n, 6): x, y, z, vx, vy and radius of each agent in the order of its id, and then of each moving obstacle."""
        records = joined(self.table.agents[self.table.agents["state"] != REMOVED], *self.obstacles.values())
        return np.column_stack([records[name] for name in ("x", "y", "z", "vx", "vy", "radius")])

    def settings_changed(self, rows: Ints) -> None:
        """Updates what follows from these agents' settings, and gives the warnings about them."""
        agents, queries = self.table.agents, self.sync()
        agents["margin"][rows], agents["wall_distance"][rows] = queries.margin_fraction * agents["radius"][rows], 0.0
        self._update_excluded(rows)
        if queries.agent and (widest := agents["radius"][rows].max(initial=0.0)) > queries.agent.radius:
            self._surface.reachable((0, 0, 0), (0, 0, 0), radius=queries.ground_radius(widest))  # It may warn, once.
        if agents["has_own_distance"][rows].any():
            self._fit_neighbour_distances()

    def finish_links(self, rows: Ints) -> None:
        """Puts agents at the ends of the links that they are on."""
        if len(rows):
            self.table.agents["state"][rows] = OFF_SURFACE
            self.place(rows, self.links.leave(rows), keep_routes=True)

    def place(self, rows: Ints, points: Floats, keep_routes: bool = False, may_walk: bool = False) -> None:
        """Snaps agents to the ground at these points. One that finds none, or is on a link, takes its point as is.

        With `may_walk`, a short move does not enter or cross the ground that the agent avoids.
        """
        agents = self.table.agents
        snapped, locations = self._queries.locate(points, agents["radius"][rows])
        if may_walk and len(self.table.filters) > 1:
            stop_at_bans(self._queries, self.table, rows, snapped, locations)
        states = agents["state"][rows]
        has_ground, on_link = locations != NO_LOCATION, states == ON_LINK
        points = np.where((has_ground & ~on_link)[:, None], snapped, points)
        moved = np.linalg.norm(points - self.table.points(rows), axis=1)
        # After a longer move it may be on another floor, so what it knew of walls, its field and a way out is void.
        is_near = moved < agents["radius"][rows]
        agents["wall_distance"][rows] = np.where(is_near, agents["wall_distance"][rows] - moved, 0.0)
        agents["field_timer"][rows[~is_near]], agents["excluded"][rows[~is_near]] = 0.0, False
        if not is_near.all():
            agents["is_new"][rows[~is_near & ~on_link]], self.table.may_have_piles = True, True
        left_floor = (states == AT_GOAL) & (np.abs(points[:, 2] - agents["z"][rows]) > agents["height"][rows] / 2)
        agents["x"][rows], agents["y"][rows], agents["z"][rows], agents["location"][rows] = *points.T, locations
        if len(stranded := rows[~has_ground & ~on_link]):
            self.planner.cancel(stranded)
            self.table.set_velocities(stranded, np.zeros(3))
            agents["state"][stranded] = OFF_SURFACE
        if len(landed := rows[has_ground & ((states == OFF_SURFACE) | left_floor)]):
            self._resume(landed, keep_routes)
        self._update_excluded(rows)

    def __getstate__(self) -> dict[str, Any]:
        """The copy's surface has queries and a revision of its own, so only whether these are current is kept."""
        backend, state = backend_of(self._surface), dict(vars(self))
        state["_queries"] = self._queries is backend.motion_queries()
        state["_revision"] = self._revision == self._surface.revision
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        restore_records(self.obstacles)
        with backend_of(self._surface).lock:
            queries, agents = backend_of(self._surface).motion_queries(), self.table.agents
            self._queries = queries if state["_queries"] else None
            self._revision = self._surface.revision if state["_revision"] else -1
            rows = np.flatnonzero((agents["state"] != REMOVED) & (agents["location"] != NO_LOCATION)).astype(np.int32)
            if state["_queries"]:  # A copy of a carved mesh numbers its triangles anew.
                agents["location"][rows] = queries.locate(self.table.points(rows), agents["radius"][rows])[1]
                update_excluded(queries, self.table, rows)

    def _update_excluded(self, rows: Ints) -> None:
        """Notes which of these agents stand on ground that they avoid. Those that got on or off it start afresh."""
        if len(self.table.filters) > 1:
            changed = update_excluded(self._queries, self.table, rows)
            self._excluded = np.union1d(self._excluded, changed)
            self._excluded = self._excluded[self.table.agents["excluded"][self._excluded]]
            self.planner.cancel(changed)
            self.planner.drop_routes(changed, NO_REPATH)
            self._resume(changed, False)

    def _resume(self, rows: Ints, keep_routes: bool) -> None:
        """Sets off agents that are back on the ground. Those with a target and no route or field ask for a search."""
        agents, has_route = self.table.agents, self.table.has_route(rows) & keep_routes
        agents["state"][rows] = np.where(has_route, MOVING, np.where(agents["has_target"][rows], WAITING, IDLE))
        agents["wall_distance"][rows] = 0.0
        unrouted = rows[~has_route & agents["has_target"][rows]]
        self.planner.drop_routes(unrouted, OFF_ROUTE)
        agents["repath"][unrouted[agents["field"][unrouted] != NO_FIELD]] = NO_REPATH

    def _relocate_all(self) -> None:
        """Snaps every agent to a changed surface. Those that an obstacle displaced are moved clear of the others."""
        agents = self.table.agents
        rows = np.flatnonzero(agents["state"] != REMOVED).astype(np.int32)
        before = self.table.points(rows)
        self.place(rows, before)
        agents["wall_distance"] = 0.0
        moved = np.hypot(agents["x"][rows] - before[:, 0], agents["y"][rows] - before[:, 1])
        for row in rows[(moved > agents["radius"][rows] / 100) & (agents["radius"][rows] > 0)].tolist():
            move_clear_of_others(self._queries, self.table, row)

    def _fit_neighbour_distances(self) -> None:
        records = self.obstacles.values()
        largest = (max((float(each[name][0]) for each in records), default=0.0) for name in ("radius", "max_speed"))
        self.table.fit_neighbour_distances(*largest)
