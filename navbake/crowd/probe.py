"""Tells what each agent is doing, and why it moves as it does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navbake.crowd.agent_record import BLOCKED_AFTER, MOVING, NO_NEED, RESTING, WAITING
from navbake.crowd.frame import Frame
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints

_STATES = np.array(["removed", "off_surface", "idle", "waiting", "moving", "on_link", "arrived", "blocked"])
"""By mode, and then the one that is no mode."""


@dataclass(frozen=True, eq=False)
class Probe:
    """The last step of some agents, with a row for each. From `Crowd.probe`."""

    preferred: Floats
    """The velocity that it asked for: along its way, within its acceleration."""
    safe: Floats
    """The nearest to that which avoidance allowed."""
    executed: Floats
    """What it did, after contacts and the edge of the ground."""
    least_clearance: Floats
    """The smallest gap that it has had to a neighbour, below 0 if they overlapped; infinite if it has had none."""
    longest_stall: Floats
    """The most seconds in a row in which it tried to move and got nowhere."""
    neighbours: Ints
    """How many it avoided."""
    capped: Flags
    """Whether `max_neighbours` cut off others that were in range."""


def probe_of(bodies: Records, frame: Frame) -> Probe:
    return Probe(
        frame.outward(bodies, "preferred_x", "preferred_y"),
        frame.outward(bodies, "safe_x", "safe_y"),
        frame.outward(bodies, "vx", "vy", "vz"),
        *(bodies[name].copy() for name in ("least_clearance", "longest_stall", "neighbours", "capped")),
    )


def states_of(bodies: Records) -> NDArray[np.str_]:
    modes = _modes_of(bodies)
    is_blocked = ((modes == MOVING) & (bodies["stall"] > BLOCKED_AFTER)) | ((modes == RESTING) & bodies["partial"])
    is_outrun = (modes == RESTING) & ~have_arrived(bodies)
    return np.asarray(_STATES[np.select([is_blocked, is_outrun], [-1, WAITING], modes)])


def have_arrived(bodies: Records) -> Flags:
    """One that waits for a search has only come to where its target was."""
    return np.asarray((_modes_of(bodies) == RESTING) & ~bodies["partial"] & (bodies["need"] == NO_NEED))


def _modes_of(bodies: Records) -> Ints:
    """One that has been pushed or placed away from its goal sets off in the next step, and counts as moving already."""
    modes, resting = bodies["mode"].copy(), np.flatnonzero(bodies["mode"] == RESTING)
    distances = np.hypot(*(bodies[axis][resting] - bodies[f"goal_{axis}"][resting] for axis in "xy"))
    modes[resting[distances > bodies["leash"][resting]]] = MOVING
    return modes
