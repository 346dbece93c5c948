"""Takes agents onto links and off them."""

import math
from dataclasses import dataclass

import numpy as np

from navbake.crowd.agent_record import BROKEN, CROSSING, NO_FIELD
from navbake.crowd.agent_table import Roster
from navbake.crowd.planner import Planner
from navbake.crowd.steering_targets import Guide
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Record
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints
from navbake.surface.handles import Link


@dataclass(frozen=True, eq=False)
class Crossing:
    """An agent's way over a link. `start` and `end` are on the ground, in the order that it travels."""

    link: Link
    start: Floats
    end: Floats


class Links:
    def __init__(self, roster: Roster, planner: Planner, guide: Guide, up: Up) -> None:
        self._roster, self._planner, self._guide, self._up = roster, planner, guide, up
        self.crossings: dict[int, Crossing] = {}

    def board(self, rows: Ints) -> None:
        """Lets agents that stand at links onto them, if those are free."""
        for row in rows.tolist():
            body = self._roster.bodies[row]
            crossing = self._on_route(row, body) if body["next"] < body["end"] else self._on_field(body)
            if crossing is not None and self._is_free(crossing, body):
                self._planner.cancel(np.array([row], np.int32))
                self.crossings[row] = crossing
                body["mode"], body["remaining"], body["at_link"], body["stall"] = CROSSING, math.inf, False, 0.0
                body["aim_x"], body["aim_y"], body["aim_z"] = to_z_up(crossing.end, self._up)
                body["next"] += body["next"] < body["end"]

    def finished(self) -> Ints:
        rows = np.array(list(self.crossings), np.int32)
        return rows.compress(self._roster.bodies["remaining"][rows] == 0)

    def leave(self, rows: Ints) -> Floats:
        """Moves their routes on past the links, and returns where those end, in the inner frame."""
        bodies, plans = self._roster.bodies, self._roster.plans
        ends = to_z_up(np.array([self.crossings.pop(row).end for row in rows.tolist()]).reshape(-1, 3), self._up)
        plans["from_x"][rows], plans["from_y"][rows] = ends[:, 0], ends[:, 1]
        routed = rows[bodies["next"][rows] + 1 < bodies["end"][rows]]
        bodies["next"][routed] += ~self._planner.routes.waypoints["link"][bodies["next"][routed]]
        return ends

    def _on_route(self, row: int, body: Record) -> Crossing | None:
        path = self._planner.paths[row]
        segment = len(path.points) - int(body["end"] - body["next"])
        link = path.links[segment]
        if body["need"] == BROKEN or ((body["unchecked"] or not link.enabled) and not path.valid):
            body["need"] = BROKEN
            return None
        return Crossing(link, path.points[segment], path.points[segment + 1])

    def _on_field(self, body: Record) -> Crossing | None:
        if body["field"] == NO_FIELD:
            return None
        here = from_z_up(np.array([[body["x"], body["y"], body["z"]]]), self._up)
        flow = self._guide.fields[int(body["field"])].read(here)
        return Crossing(flow.links[0], flow.waypoints[0], flow.link_ends[0]) if flow.takes_link[0] else None

    def _is_free(self, crossing: Crossing, body: Record) -> bool:
        """A link takes agents one way at a time, each when the one before is clear of its start in plan."""
        for row, taken in self.crossings.items():
            other = self._roster.bodies[row]
            if (
                taken.link is crossing.link
                and body["radius"] > 0
                and other["radius"] > 0
                and body["mask"] & other["layers"]
            ):
                is_opposed = (taken.end - taken.start) @ (crossing.end - crossing.start) < 0
                gap = math.hypot(other["x"] - body["x"], other["y"] - body["y"])
                if is_opposed or gap < 0.9 * (body["radius"] + other["radius"]):
                    return False
        return True
