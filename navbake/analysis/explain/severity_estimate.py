"""How severe each of many crossings is likely to be, without a walk along any."""

import numpy as np

from navbake.analysis.explain.cross_section import Sections
from navbake.analysis.explain.findings import SHUT, severity
from navbake.analysis.explain.ground_profile import SHEER
from navbake.analysis.explain.source_geometry import Scenery
from navbake.geometry.vectors_numpy import length
from navbake.support.arrays import Floats


def guessed_severities(scenery: Scenery, lines: Floats) -> Floats:
    """What the difference in height along each line suggests, as one step or as one slope."""
    agent, runs = scenery.agent, lines[:, 1] - lines[:, 0]
    rises = np.abs(runs[:, 2])
    slopes = np.degrees(np.arctan2(rises, np.maximum(length(runs) - 2 * scenery.clearance, 0)))
    guesses = np.zeros(len(lines))
    rows = np.flatnonzero((rises > agent.climb) & (slopes > agent.slope))
    guesses[rows] = [
        min(severity(scenery, "step", rise), severity(scenery, "slope", slope) if slope < SHEER else np.inf)
        for rise, slope in zip(rises[rows].tolist(), slopes[rows].tolist(), strict=True)
    ]
    return guesses


def barred(scenery: Scenery, lines: Floats, sections: Sections) -> Floats:
    """The severity of what stands on each line, going by how many level rays it stops, from the knees up."""
    agent, tops, sizes = scenery.agent, lines[:, :, 2].max(axis=1), length(lines[:, 1] - lines[:, 0])
    rises = agent.climb + np.array([0.02, 0.5, 0.98]) * (agent.height - agent.climb)
    guesses = np.zeros(len(lines))
    rays = np.logical_and.accumulate(sections.crossed(tops + rises[:, None], sizes))
    for rise, stopped in zip(rises.tolist(), rays, strict=True):
        guesses[stopped] = severity(scenery, "step", rise)
    guesses[rays[-1]] = SHUT
    return guesses
