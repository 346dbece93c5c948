"""Looks for room round an agent: to let another by, or to stand when its ground is taken."""

import numpy as np

from navbake.crowd.agent_record import BOOST, IDLE
from navbake.crowd.agent_table import Roster
from navbake.jit.records import Records
from navbake.queries.motion_records import MOVE, NO_LOCATION
from navbake.support.arrays import Floats, Ints
from navbake.surface.motion_queries import MotionQueries

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_AROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_BACK_OFF = 2.5
"""An agent backs off by about this many widths to let another by, and no further."""
_RINGS = np.arange(1, 7)
"""How many radii from the nearest ground a displaced agent may be put, to be clear of the others."""


def find_cornered(floor: MotionQueries, roster: Roster, rows: Ints) -> None:
    """Tells whether the ground that each agent can see is too narrow for it to pass the one that it faces."""
    bodies = roster.bodies[rows]
    rays = np.zeros((len(rows), len(_AROUND)), MOVE)
    for name in ("x", "y", "z", "location", "filter", "margin"):
        rays[name] = bodies[name][:, None]
    ends = _BACK_OFF * bodies["opposed"][:, None, None] * _AROUND
    rays["dx"], rays["dy"] = ends[..., 0], ends[..., 1]
    floor.raycast(rays.reshape(-1), roster.terms)
    is_cornered = _least_widths(ends * rays["fraction"][..., None]) < bodies["opposed"]
    roster.bodies["cornered"][rows] = is_cornered
    roster.bodies["boost"][rows[is_cornered]] = BOOST


def _least_widths(outlines: Floats) -> Floats:
    """Of (n, corners, 2) outlines, each measured across every one of its sides."""
    sides = np.roll(outlines, 1, axis=1) - outlines
    angles = np.arctan2(sides[..., 1], sides[..., 0])
    across = outlines @ np.stack([-np.sin(angles), np.cos(angles)], axis=1)
    return np.asarray(np.ptp(across, axis=1).min(axis=1))


def step_clear(floor: MotionQueries, roster: Roster, row: int) -> None:
    """Moves an agent that was put on top of others to the nearest place where it is clear of them, if there is one."""
    bodies, body = roster.bodies, roster.bodies[row]
    is_near = np.hypot(bodies["x"] - body["x"], bodies["y"] - body["y"]) < bodies["radius"] + 7 * body["radius"]
    is_near &= (bodies["mode"] >= IDLE) & (bodies["radius"] > 0) & (np.abs(bodies["z"] - body["z"]) < body["height"])
    is_near[row] = False
    tries = np.zeros(1 + len(_RINGS) * len(_AROUND), MOVE)
    for name in ("x", "y", "z", "location", "filter", "margin"):
        tries[name] = body[name]
    tries["dx"][1:], tries["dy"][1:] = (body["radius"] * _RINGS[:, None, None] * _AROUND).reshape(-1, 2).T
    floor.move_along_surface(tries, roster.terms)
    gaps = _least_gaps(tries, bodies[is_near]) - body["radius"]
    best = tries[np.argmax(np.minimum(gaps, 0))]
    if best["location"] != NO_LOCATION:
        for name in ("x", "y", "z", "location"):
            body[name] = best[name]


def _least_gaps(tries: Records, others: Records) -> Floats:
    distances = np.hypot(tries["x"][:, None] - others["x"], tries["y"][:, None] - others["y"])
    return np.asarray((distances - others["radius"]).min(axis=1, initial=np.inf))
