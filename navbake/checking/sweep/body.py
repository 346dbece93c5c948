"""The body that is swept, and the limits that it is held to."""

import math
from typing import NamedTuple

from navbake.settings import Agent

_SIDEWAYS_SLACK = 0.003
"""Share of its radius by which a body may graze a wall."""
_UPRIGHT_SLACK = 0.002
"""Share of its height by which a step or a ceiling may be past the limit. It covers the rounding of float32 files."""


class Body(NamedTuple):
    """An upright cylinder that steps up onto what is low enough, and drops off any height."""

    radius: float
    height: float
    step: float


class Limits(NamedTuple):
    """A body's measures, with slack. What the bake let pass tells a step or a ceiling from a wall."""

    reach: float
    step: float
    height: float
    wall_foot: float
    """What rises further than this over the ground is no step, for the body or for the agent."""
    wall_top: float
    """What stays further than this above the ground is a ceiling."""
    nudge: float
    """A length too small to matter."""


def step_for(height: float) -> float:
    """The step to advise for something so high: a round thousandth, and never under it."""
    return math.ceil(1000 * height - 1e-3) / 1000


def limits_of(body: Body, agent: Agent) -> Limits:
    slack = _UPRIGHT_SLACK * min(body.height, agent.height)
    return Limits(
        reach=max(body.radius * (1 - _SIDEWAYS_SLACK), slack / 10),
        step=body.step + slack,
        height=body.height - slack,
        wall_foot=max(body.step, agent.climb) + slack,
        wall_top=min(body.height, agent.height) - slack,
        nudge=slack,
    )
