"""The body that is swept, and the limits that it is held to."""

import math
from typing import NamedTuple

from navbake.settings import Agent

_SIDEWAYS_SLACK = 0.003
"""The fraction of its radius by which a body may graze a wall."""
_VERTICAL_SLACK = 0.002
"""The fraction of its height by which a step or a ceiling may miss the limit. It covers float32 rounding."""


class Body(NamedTuple):
    """An upright cylinder that steps up onto what is low enough, and drops off any height."""

    radius: float
    height: float
    step: float


class SweepLimits(NamedTuple):
    """A body's dimensions, with slack. What lies between `wall_foot` and `wall_top` above the ground is a wall."""

    radius: float
    step: float
    height: float
    wall_foot: float
    """What rises higher than this is too high a step for both the body and the baked agent."""
    wall_top: float
    """What stays higher than this is a ceiling."""
    epsilon: float
    """A length too small to matter."""
    roughness: float


def step_for(height: float) -> float:
    """The step to advise for a rise of this height: rounded up to a thousandth."""
    return math.ceil(1000 * height - 1e-3) / 1000


def limits_of(body: Body, agent: Agent, roughness: float = 0.0) -> SweepLimits:
    """A bump may rise by the roughness, and by default the mesh may lie a third of that under the smooth ground."""
    slack = _VERTICAL_SLACK * min(body.height, agent.height)
    vertical = slack + roughness * 4 / 3
    return SweepLimits(
        radius=max(body.radius * (1 - _SIDEWAYS_SLACK) - roughness, slack / 10),
        step=body.step + vertical,
        height=body.height - vertical,
        wall_foot=max(body.step, agent.climb) + vertical,
        wall_top=min(body.height, agent.height) - vertical,
        epsilon=slack,
        roughness=roughness,
    )
