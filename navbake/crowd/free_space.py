"""Samples the free space round an agent that an obstacle has displaced, for a place to stand."""

import numpy as np

from navbake.crowd.agent_record import IDLE, moves_from
from navbake.crowd.agent_table import AgentTable
from navbake.queries.motion_records import NO_LOCATION
from navbake.surface.motion_queries import MotionQueries

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_RINGS = np.arange(1, 7)
"""The distances, in radii, at which a displaced agent looks for a point that is clear of the others."""


def move_clear_of_others(queries: MotionQueries, table: AgentTable, row: int) -> None:
    """Moves an agent to the nearest sampled point where it overlaps no other, or else to where it overlaps least."""
    agents, agent = table.agents, table.agents[row]
    is_near = np.hypot(agents["x"] - agent["x"], agents["y"] - agent["y"]) < agents["radius"] + 7 * agent["radius"]
    is_near &= (agents["state"] >= IDLE) & (agents["radius"] > 0) & (np.abs(agents["z"] - agent["z"]) < agent["height"])
    is_near[row] = False
    offsets = np.vstack([(0, 0), *(agent["radius"] * _RINGS[:, None, None] * _DIRECTIONS)])
    moves, others = moves_from(agents[[row]], offsets[None])[0], agents[is_near]
    queries.move_along_surface(moves, table.filters)
    distances = np.hypot(moves["x"][:, None] - others["x"], moves["y"][:, None] - others["y"])
    gaps = (distances - others["radius"]).min(axis=1, initial=np.inf) - agent["radius"]
    best = moves[np.argmax(np.minimum(gaps, 0))]
    if best["location"] != NO_LOCATION:
        agent["x"], agent["y"], agent["z"], agent["location"] = best["x"], best["y"], best["z"], best["location"]
