"""Cheap, vectorised estimates of the severity of many candidate lines, without tracing a profile along any."""

import numpy as np

from navbake.analysis.explain.cross_section import CrossSections
from navbake.analysis.explain.findings import WALL_SEVERITY, severity
from navbake.analysis.explain.ground_profile import SHEER_TILT
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.vectors_numpy import length
from navbake.support.arrays import Floats


def estimate_by_height(source: SourceGeometry, lines: Floats) -> Floats:
    """From the height difference between each line's ends, taken as one step or one slope, whichever is less severe."""
    agent, runs = source.agent, lines[:, 1] - lines[:, 0]
    rises = np.abs(runs[:, 2])
    slopes = np.degrees(np.arctan2(rises, np.maximum(length(runs) - 2 * source.clearance, 0)))
    estimates = np.zeros(len(lines))
    rows = np.flatnonzero((rises > agent.climb) & (slopes > agent.slope))
    estimates[rows] = [
        min(severity(source, "step", rise), severity(source, "slope", slope) if slope < SHEER_TILT else np.inf)
        for rise, slope in zip(rises[rows].tolist(), slopes[rows].tolist(), strict=True)
    ]
    return estimates


def estimate_by_rays(source: SourceGeometry, lines: Floats, sections: CrossSections) -> Floats:
    """From three horizontal rays along each line, from climb height to head height. Stopping all three makes a wall."""
    agent, tops, lengths = source.agent, lines[:, :, 2].max(axis=1), length(lines[:, 1] - lines[:, 0])
    rises = agent.climb + np.array([0.02, 0.5, 0.98]) * (agent.height - agent.climb)
    estimates = np.zeros(len(lines))
    rays = np.logical_and.accumulate(sections.rays_hit(tops + rises[:, None], lengths))
    for rise, stopped in zip(rises.tolist(), rays, strict=True):
        estimates[stopped] = severity(source, "step", rise)
    estimates[rays[-1]] = WALL_SEVERITY
    return estimates
