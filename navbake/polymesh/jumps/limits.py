"""What a body can do, with the tolerances that all stages of the link finder share. Lengths are the level's."""

import math
from typing import NamedTuple

from navbake.jit import helper
from navbake.settings import Agent, BakeSettings

WALK_STRETCH, WALK_SLACK = 1.4, 2.5
"""Walking is nearly as short as a link if it is at most this many times as long, plus this many units."""
_GRAZE = 0.99
"""The share of its radius that the body is swept with. The mesh's outline is a whole radius from walls."""


class JumpLimits(NamedTuple):
    body: float
    """The radius that is swept."""
    step: float
    """The ground under a standing body may rise this far. The rim of the body is swept only above it."""
    radius: float
    """Of the agent. The mesh keeps this far from walls and ledges."""
    max_radius: float
    unit: float
    """The scale of what is small in plan: the radius, or a cell if that is larger."""
    height: float
    climb: float
    """The feet pass what is lower than this, as they do when walking."""
    gradient: float
    """Of the steepest ground."""
    drop: float
    rise: float
    gap: float
    reach: float
    """The greatest length of a link in plan."""
    vault_reach: float
    """The same for a link over a wall, which is no void."""
    level: float
    """Heights within this count as one."""
    bend: float
    """How far in height the ground may be from the segment that stands for it."""


def make_jump_limits(agent: Agent, settings: BakeSettings) -> JumpLimits:
    assert settings.jumps is not None
    jumps, radius, cell, roughness = settings.jumps, agent.radius, settings.cell_size, settings.roughness
    level, gradient = agent.height / 500, math.tan(math.radians(agent.slope))
    # On coarse cells and on rough ground, the outline may stop short of the radius.
    short = 1.5 * cell * (radius < 1.49 * cell) + 2 * roughness
    reach = 2 * radius + max(jumps.gap + radius / 100, 0.4 * radius + 2 * short)
    return JumpLimits(
        radius=radius,
        body=max(_GRAZE * radius - roughness, cell / 1000),
        max_radius=settings.max_radius or radius,
        unit=max(radius, cell),
        height=agent.height - level - roughness,
        climb=agent.climb + level + roughness,
        step=max(agent.climb, min(radius * gradient, agent.height / 2)) + level + roughness,
        gradient=gradient,
        drop=jumps.drop + level,
        rise=jumps.rise + level,
        gap=jumps.gap,
        reach=reach,
        vault_reach=max(reach, 4 * radius + 2 * short) if jumps.rise else reach,
        level=level,
        bend=agent.height / 25,
    )


@helper
def for_wider_body(limits: JumpLimits, wider_by: float) -> JumpLimits:
    step = max(limits.step, min((limits.radius + wider_by) * limits.gradient, limits.height / 2))
    return JumpLimits(limits.body + _GRAZE * wider_by, step, *limits[2:])


def sweep_reach(limits: JumpLimits) -> float:
    """How far in plan from a tile the level's triangles can decide its links."""
    return limits.vault_reach + limits.radius + 4 * (limits.max_radius - limits.radius) + limits.unit


def ground_reach(limits: JumpLimits) -> float:
    """How far in plan from a tile the polygons can decide its links. No walk that is tried leads farther."""
    longest = math.hypot(limits.vault_reach, max(limits.drop, limits.rise))
    return 2 * limits.vault_reach + WALK_STRETCH * longest + (WALK_SLACK + 1) * limits.unit
