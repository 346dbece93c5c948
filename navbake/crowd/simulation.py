"""The parts of a crowd, and the order in which a step runs them. Callers hold the surface's lock."""

import numpy as np

from navbake.crowd.agent_record import (
    BODY,
    CROSSING,
    IDLE,
    MOVING,
    NO_FIELD,
    NO_NEED,
    OFF_ROUTE,
    OFF_SURFACE,
    REMOVED,
    RESTING,
    WAITING,
)
from navbake.crowd.agent_table import Roster
from navbake.crowd.budget import RepathBudget
from navbake.crowd.free_space import find_cornered, step_clear
from navbake.crowd.links import Links
from navbake.crowd.motion import Motion
from navbake.crowd.moving_obstacles import MovingObstacle
from navbake.crowd.planner import Planner
from navbake.crowd.steering_targets import Guide
from navbake.crowd.step_lists import take_census
from navbake.jit.records import joined
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.surface import Surface

_NO_GUESTS = np.zeros(0, BODY)


class Simulation:
    def __init__(self, surface: Surface, budget: RepathBudget, interval: float, workers: int) -> None:
        self.roster = Roster()
        self.planner = Planner(surface, self.roster, budget, interval)
        self.guide = Guide(self.roster, self.planner)
        self.links = Links(self.roster, self.planner, self.guide, surface.up)
        self.movers: list[MovingObstacle] = []
        self._surface, self._motion = surface, Motion(workers)
        self._floor, self._revision, self._has_unchecked = backend_of(surface).motion_queries(), surface.revision, False

    def floor(self) -> MotionQueries:
        """The surface as it is now. If that has changed, everyone finds their place on it again."""
        floor = backend_of(self._surface).motion_queries()
        if floor is not self._floor:
            self._floor = floor
            self._find_footing()
        if self._revision != self._surface.revision:
            self._revision, self._has_unchecked = self._surface.revision, True
            self.planner.surface_changed()
        return floor

    def step(self, dt: float, go: bool) -> None:
        floor, roster = self.floor(), self.roster
        self.fit_distances()
        if self._has_unchecked:
            self._has_unchecked = self.planner.check_routes()
        self.guide.aim(floor, dt)
        bodies = roster.with_guests(joined(_NO_GUESTS, *(mover._body for mover in self.movers)))
        census = take_census(bodies, dt)
        self.links.board(census.at_links)
        if len(census.facing):
            find_cornered(floor, roster, census.facing)
        if len(census.rows):
            self._motion.step(floor, roster.terms, bodies, census, dt, go)
        if self.links.crossings:
            self.land(self.links.finished())
        for mover in self.movers if go else ():
            mover._advance(dt)

    def fit_distances(self) -> None:
        largest = (
            max((float(each._body[name][0]) for each in self.movers), default=0.0) for name in ("radius", "max_speed")
        )
        self.roster.fit_distances(*largest)

    def land(self, rows: Ints) -> None:
        """Puts agents at the ends of the links that they are on."""
        if len(rows):
            self.roster.bodies["mode"][rows] = OFF_SURFACE
            self.place(rows, self.links.leave(rows), keeps_route=True)

    def place(self, rows: Ints, points: Floats, keeps_route: bool = False) -> None:
        """Stands agents on the ground at these points. One that finds none, or is on a link, stays at its point."""
        bodies, (found, places) = self.roster.bodies, self._floor.locate(points)
        modes = bodies["mode"][rows]
        is_on, is_crossing = places != NO_LOCATION, modes == CROSSING
        found = np.where((is_on & ~is_crossing)[:, None], found, points)
        jumps = np.linalg.norm(found - np.column_stack([bodies[axis][rows] for axis in "xyz"]), axis=1)
        # Another storey may have walls anywhere.
        bodies["wall_gap"][rows] = np.where(jumps < bodies["radius"][rows], bodies["wall_gap"][rows] - jumps, 0.0)
        bodies["read_in"][rows[~(jumps < bodies["radius"][rows])]] = 0.0
        left_storey = (modes == RESTING) & (np.abs(found[:, 2] - bodies["z"][rows]) > bodies["height"][rows] / 2)
        bodies["x"][rows], bodies["y"][rows], bodies["z"][rows], bodies["location"][rows] = *found.T, places
        self._strand(rows[~is_on & ~is_crossing])
        self._resume(rows[is_on & ((modes == OFF_SURFACE) | left_storey)], keeps_route)

    def _strand(self, rows: Ints) -> None:
        if len(rows):
            self.planner.cancel(rows)
            self.roster.bodies["mode"][rows] = OFF_SURFACE
            for name in ("vx", "vy", "vz"):
                self.roster.bodies[name][rows] = 0.0

    def _resume(self, rows: Ints, keeps_route: bool) -> None:
        if len(rows):
            bodies = self.roster.bodies
            is_routed = (bodies["next"][rows] < bodies["end"][rows]) & keeps_route
            bodies["mode"][rows] = np.where(is_routed, MOVING, np.where(bodies["has_target"][rows], WAITING, IDLE))
            bodies["wall_gap"][rows] = 0.0
            unrouted = rows[~is_routed & bodies["has_target"][rows]]
            self.planner.stop(unrouted, OFF_ROUTE)
            bodies["need"][unrouted[bodies["field"][unrouted] != NO_FIELD]] = NO_NEED

    def _find_footing(self) -> None:
        bodies = self.roster.bodies
        rows = np.flatnonzero(bodies["mode"] != REMOVED).astype(np.int32)
        before = np.column_stack([bodies[axis][rows] for axis in "xyz"])
        self.place(rows, before)
        bodies["wall_gap"] = 0.0
        shifts = np.hypot(bodies["x"][rows] - before[:, 0], bodies["y"][rows] - before[:, 1])
        for row in rows[(shifts > bodies["radius"][rows] / 100) & (bodies["radius"][rows] > 0)].tolist():
            step_clear(self._floor, self.roster, row)
