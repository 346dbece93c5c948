"""`Probe`: the velocities behind each agent's last step, and the jams."""

from dataclasses import dataclass

import numpy as np

from navbake.crowd.arguments import CrowdFrame
from navbake.crowd.jams import delays_of, find_jams
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints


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
