"""The states that users see, derived from the agents' records."""

import numpy as np
from numpy.typing import NDArray

from navbake.crowd.agent_record import AT_GOAL, BLOCKED_AFTER, MOVING, WAITING
from navbake.crowd.repaths import NO_REPATH
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Ints

_STATE_NAMES = np.array(["removed", "off_surface", "idle", "waiting", "moving", "on_link", "arrived", "blocked"])
"""By `state`, except the last: "blocked" is derived."""


def states_of(agents: Records) -> NDArray[np.str_]:
    states = _current_states(agents)
    is_stalled, at_goal = (states == MOVING) & (agents["stall_time"] > BLOCKED_AFTER), states == AT_GOAL
    is_blocked, is_waiting = is_stalled | (at_goal & agents["partial"]), at_goal & (agents["repath"] != NO_REPATH)
    return np.asarray(_STATE_NAMES[np.select([is_blocked, is_waiting], [-1, WAITING], states)])


def have_arrived(agents: Records) -> Flags:
    """An agent at its goal has not arrived while it needs a search: its target has moved on."""
    return np.asarray((_current_states(agents) == AT_GOAL) & ~agents["partial"] & (agents["repath"] == NO_REPATH))


def _current_states(agents: Records) -> Ints:
    """Each `state`, but MOVING for an agent that is pushed or placed off its goal, and will wake in the next step."""
    states, rows = agents["state"].copy(), np.flatnonzero(agents["state"] == AT_GOAL)
    distances = np.hypot(*(agents[axis][rows] - agents[f"goal_{axis}"][rows] for axis in "xy"))
    states[rows[distances > agents["wake_distance"][rows]]] = MOVING
    return states
