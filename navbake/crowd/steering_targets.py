"""Gives every agent its aim for one step."""

import numpy as np

from navbake.crowd.agent_record import NEW_TARGET, NO_FIELD, NO_NEED, RESTING
from navbake.crowd.agent_table import Roster, phases
from navbake.crowd.follow_field import aim_along_field, list_followers
from navbake.crowd.following import (
    LOOK_EVERY,
    aim_along_routes,
    ask_ahead,
    list_routed,
    note_strays,
    pass_corners,
    wake,
)
from navbake.crowd.planner import Planner
from navbake.geometry.up_axis import to_z_up
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Floats, Ints
from navbake.surface.flow_field import FlowField, sample_located
from navbake.surface.motion_queries import MotionQueries

_MOST_CORNERS = 8
"""An agent passes at most this many corners in one step, and the rest in the next."""


class Guide:
    def __init__(self, roster: Roster, planner: Planner) -> None:
        self._roster, self._planner = roster, planner
        self.fields: dict[int, FlowField] = {}
        """By the number that their followers hold."""
        self.may_have_unused = False

    def follow(self, rows: Ints, field: FlowField) -> None:
        bodies = self._roster.bodies
        unused = min(set(range(len(self.fields) + 1)) - set(self.fields))
        number = next((key for key, known in self.fields.items() if known is field), unused)
        self.fields[number] = field
        rows = rows[bodies["field"][rows] != number]
        setting_off = np.setdiff1d(rows, self._at_goals(rows, field))
        self._planner.forget(setting_off)
        self._planner.stop(setting_off, NO_NEED)
        bodies["field"][rows], bodies["has_target"][rows] = number, True
        bodies["read_in"][rows] = LOOK_EVERY * phases(rows)

    def _at_goals(self, rows: Ints, field: FlowField) -> Ints:
        """Those that another field has brought to a goal of this one. A game may make a new field in every frame."""
        bodies = self._roster.bodies
        rows = rows.compress((bodies["mode"][rows] == RESTING) & (bodies["next"][rows] == bodies["end"][rows]))
        if not len(rows):
            return rows
        reached = np.column_stack([bodies[f"goal_{axis}"][rows] for axis in "xyz"])
        distances, _ = _nearest(to_z_up(field.goals, field.surface.up), reached)
        return rows.compress(distances <= bodies["arrival_radius"][rows])

    def _drop_unused_fields(self) -> None:
        self.may_have_unused = False
        if self.fields:
            is_used = np.bincount(self._roster.bodies["field"] - NO_FIELD, minlength=max(self.fields) + 2)[1:] > 0
            self.fields = {number: field for number, field in self.fields.items() if is_used[number]}

    def aim(self, floor: MotionQueries, dt: float) -> None:
        bodies, plans, planner = self._roster.bodies, self._roster.plans, self._planner
        rows = np.empty(len(bodies), np.int32)
        planner.tick(rows[: wake(bodies, plans, dt, planner.interval, rows)])
        if planner.paths:
            self._along_routes(floor, rows[: list_routed(bodies, rows)])
        if self.may_have_unused:
            self._drop_unused_fields()
        for number, field in self.fields.items():
            self._along_field(floor, number, field, dt)

    def _along_routes(self, floor: MotionQueries, routed: Ints) -> None:
        shared = self._roster.bodies, self._roster.plans, self._planner.routes.waypoints
        strides, rows = np.empty(len(routed), MOVE), routed.copy()
        for _ in range(_MOST_CORNERS):
            rows = rows[: ask_ahead(*shared, rows, 1, strides)]
            if not len(rows):
                break
            floor.raycast(strides[: len(rows)], self._roster.terms)
            rows = rows[: pass_corners(*shared, rows, strides)]
        rows = routed.copy()
        rows = rows[: ask_ahead(*shared, rows, 0, strides)]
        if len(rows):
            floor.raycast(strides[: len(rows)], self._roster.terms)
            note_strays(*shared, rows, strides)
        aim_along_routes(shared[0], shared[2], routed)

    def _along_field(self, floor: MotionQueries, number: int, field: FlowField, dt: float) -> None:
        bodies, up = self._roster.bodies, field.surface.up
        rows, places, points = (
            np.empty(len(bodies), np.int32),
            np.empty(len(bodies), np.int32),
            np.empty((len(bodies), 3)),
        )
        count = list_followers(bodies, number, dt, up == "y", rows, points, places)
        if count:
            readings, _ = sample_located(field, points[:count], floor.field_locations(places[:count]))
            goals = to_z_up(field.goals, up)
            if aim_along_field(bodies, rows[:count], readings, goals, up == "y"):
                self._route_lost(rows[:count][readings["cost"] == np.inf], goals)

    def _route_lost(self, rows: Ints, goals: Floats) -> None:
        """Where a field leads nowhere, an agent walks as near as it can to the nearest goal."""
        bodies = self._roster.bodies
        rows = rows[(bodies["next"][rows] == bodies["end"][rows]) & (bodies["need"][rows] == NO_NEED)]
        if len(rows):
            points = np.column_stack([bodies[axis][rows] for axis in "xyz"])
            self._roster.plans["target"][rows] = goals[_nearest(goals, points)[1]]
            self._planner.stop(rows, NEW_TARGET)


def _nearest(goals: Floats, points: Floats) -> tuple[Floats, Ints]:
    from scipy.spatial import KDTree

    distances, indices = KDTree(goals).query(points)
    return distances, indices
