"""Says why a level has no walkable ground."""

import math

import numpy as np

from navbake.baker.dropped import in_solids_text
from navbake.errors import BakeError
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import normals_of
from navbake.level.level import Level
from navbake.level.scan_hint import scan_hint
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Floats
from navbake.support.formatting import point_text

_CLEARLY_MORE = 2.0
"""How many times more walkable area another up axis or winding must give, to be the likely one."""


def no_ground_error(
    level: Level, agent: Agent, settings: BakeSettings, in_solids: DroppedGround | None = None
) -> BakeError:
    cause = in_solids_text(in_solids) if in_solids else _likely_cause(level, agent, settings)
    return BakeError(f"The level has no walkable ground. {cause}")


def _likely_cause(level: Level, agent: Agent, settings: BakeSettings) -> str:
    triangles = level.vertices[level.faces]
    normals = normals_of(triangles) / 2
    if not normals.any():
        return "None of its faces has any area."
    if level.unwalkable.all():
        return "All of it is marked as unwalkable."
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    if settings.bounds and ((low > settings.bounds[1]) | (high < settings.bounds[0])).any():
        return f"The bounds miss the level, which runs from {point_text(low)} to {point_text(high)}."
    if (high - low).max() < max(4 * agent.radius, agent.height / 2):
        return (
            f"It is only {(high - low).max():.3g} across, and the agent is {2 * agent.radius:g} wide and "
            f"{agent.height:g} high. Check its units (scale=, --scale) and the agent's size."
        )
    if not settings.roughness and (hint := scan_hint(level, agent)):
        return hint
    return _orientation_cause(level, normals, agent, settings) or _size_cause(agent, settings)


def _orientation_cause(level: Level, normals: Floats, agent: Agent, settings: BakeSettings) -> str | None:
    """A wrong up axis or winding, or a slope limit that nothing meets."""
    other_up: Up = "z" if level.up == "y" else "y"
    upward, downward = _flat_areas(to_z_up(normals, level.up), agent)
    upward += downward if settings.two_sided else 0.0
    other_upward, other_downward = _flat_areas(to_z_up(normals, other_up), agent)
    # Walls face up about as often as down when a level lies on its side; floors do not.
    if other_upward > _CLEARLY_MORE * max(upward, downward) and other_upward >= other_downward:
        otherwise = " If the axis is right, its floors are too small for the agent's size." if upward else ""
        return f"Its up axis looks like {other_up.upper()}: try up='{other_up}' (--up {other_up}).{otherwise}"
    if downward > _CLEARLY_MORE * upward:
        return (
            "Its floors face down, so their winding looks reversed. Flip them, or accept either winding with "
            "two_sided=True (--two-sided)."
        )
    if upward == 0:
        return (
            f"No face is within the agent's slope of {agent.slope:g} degrees. Check the slope and the up axis (--up)."
        )
    return None


def _flat_areas(normals: Floats, agent: Agent) -> tuple[float, float]:
    """The area within the slope limit that faces up, and that which faces down."""
    area = np.linalg.norm(normals, axis=1)
    least = area * math.cos(math.radians(agent.slope)) * (1 - 1e-9)
    return float(area[normals[:, 2] >= least].sum()), float(area[-normals[:, 2] >= least].sum())


def _size_cause(agent: Agent, settings: BakeSettings) -> str:
    where, bounds = (" within the bounds", "the bounds, ") if settings.bounds else ("", "")
    coarse = f", the cell size of {settings.cell_size:g}" if settings.cell_size > agent.radius / 2 else ""
    return (
        f"No floor{where} has room for an agent of radius {agent.radius:g} and height {agent.height:g}. "
        f"Check {bounds}the agent's size{coarse} and the level's units (scale=, --scale)."
    )
