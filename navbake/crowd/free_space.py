"""Samples the free space round an agent in 16 directions: to let another by, or to stand in after being displaced."""

import numpy as np

from navbake.crowd.agent_record import BOOST_TIME, IDLE, moves_from
from navbake.crowd.agent_table import AgentTable
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Floats, Ints
from navbake.surface.motion_queries import MotionQueries

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_BACK_OFF = 2.5
"""An agent backs off by at most about this many times its `passing_width` to let another by."""
_RINGS = np.arange(1, 7)
"""The distances, in radii, at which a displaced agent looks for a point that is clear of the others."""


def mark_cornered(queries: MotionQueries, table: AgentTable, rows: Ints) -> None:
    """Sets `cornered` for each agent whose visible ground is too narrow for it to pass the oncoming one."""
    agents = table.agents[rows]
    ends = _BACK_OFF * agents["passing_width"][:, None, None] * _DIRECTIONS
    rays = moves_from(agents, ends)
    queries.raycast(rays.reshape(-1), table.filters)
    is_cornered = _min_widths(ends * rays["fraction"][..., None]) < agents["passing_width"]
    table.agents["cornered"][rows] = is_cornered
    table.agents["boost_timer"][rows[is_cornered]] = BOOST_TIME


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


def _min_widths(polygons: Floats) -> Floats:
    """The least width of each of (n, corners, 2) polygons, measured at right angles to each of its edges."""
    edges = np.roll(polygons, 1, axis=1) - polygons
    angles = np.arctan2(edges[..., 1], edges[..., 0])
    across = polygons @ np.stack([-np.sin(angles), np.cos(angles)], axis=1)
    return np.asarray(np.ptp(across, axis=1).min(axis=1))
