"""Reports each agent's public state, the velocities behind its last step, and the jams."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navbake.crowd.agent_record import AT_GOAL, BLOCKED_AFTER, MOVING, WAITING
from navbake.crowd.arguments import CrowdFrame
from navbake.crowd.jams import delays_of, find_jams
from navbake.crowd.repaths import NO_REPATH
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints

_STATE_NAMES = np.array(["removed", "off_surface", "idle", "waiting", "moving", "on_link", "arrived", "blocked"])
"""By `state`, except the last: "blocked" is derived."""


@dataclass(frozen=True, eq=False)
class Jam:
    """Agents that have been held up at one place for three seconds or more. From `Probe.jams`."""

    position: Floats
    """The middle of what they wait for: a passage's mouth, a link's start, or the ground that they stand on."""
    agents: Ints
    """Their ids."""
    duration: float
    """The most seconds that any of them has been held up."""


@dataclass(frozen=True, eq=False)
class Probe:
    """The last step of some agents, with a row for each. From `Crowd.probe`."""

    preferred: Floats
    """Its preferred velocity: towards its next corner, within its acceleration."""
    safe: Floats
    """The velocity nearest to that which ORCA allowed."""
    executed: Floats
    """The velocity that it moved at, after contacts with agents and walls."""
    least_clearance: Floats
    """The smallest gap that it has had to a neighbour, below 0 if they overlapped; infinite if it has had none."""
    longest_stall: Floats
    """The most seconds in a row in which it tried to move and made no progress."""
    neighbours: Ints
    """How many it avoided."""
    capped: Flags
    """Whether `max_neighbours` cut off others that were in range."""
    jams: tuple[Jam, ...] = ()
    """The jams that any of them is in, largest first."""


def probe_of(everyone: Records, rows: Ints | None, frame: CrowdFrame) -> Probe:
    agents = everyone if rows is None else everyone[rows]
    return Probe(
        frame.user_fields(agents, "preferred_x", "preferred_y"),
        frame.user_fields(agents, "safe_x", "safe_y"),
        frame.user_fields(agents, "vx", "vy", "vz"),
        least_clearance=agents["least_clearance"].copy(),
        longest_stall=agents["longest_stall"].copy(),
        neighbours=agents["neighbours"].copy(),
        capped=agents["capped"].copy(),
        jams=tuple(jam for jam in _jams_of(everyone, frame) if rows is None or np.isin(jam.agents, rows).any()),
    )


def _jams_of(agents: Records, frame: CrowdFrame) -> list[Jam]:
    rows, labels, bottlenecks = find_jams(agents)
    places, delays = frame.user_fields(bottlenecks, "x", "y", "z"), delays_of(agents)
    groups = {label: rows[labels == label] for label in np.argsort(-np.bincount(labels), kind="stable").tolist()}
    return [
        Jam(places[bottlenecks["jam"] == label].mean(axis=0), group, float(delays[group].max()))
        for label, group in groups.items()
    ]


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
