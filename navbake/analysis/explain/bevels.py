"""Tells a slope from a bevel: a short, steep run between two floors, which a greater climb would make a step."""

import numpy as np

from navbake.analysis.explain.cross_section import cross_sections
from navbake.analysis.explain.findings import Finding, make_finding
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.vectors_numpy import TINY, length, normals_of


def as_step_if_milder(source: SourceGeometry, finding: Finding) -> Finding:
    """A slope as a step, if that takes the lesser change of the agent. Any other finding is returned as it is."""
    if finding.cause != "slope" or not (bevel := _bevel(source, finding)):
        return finding
    step = make_finding(source, "step", finding.at, *bevel)._replace(tilt=finding.measured, until=finding.until)
    return step if bevel[0] > source.climb and step.severity < finding.severity else finding


def _bevel(source: SourceGeometry, slope: Finding) -> tuple[float, int, int] | None:
    """The rise along the fall line through a slope, its face, and the floor at its top; None if it is no bevel."""
    cell, face = source.settings.cell_size, slope.faces[0]
    max_run, depth = source.config.max_step_run * cell, source.config.min_step_depth * cell
    normal, reach = normals_of(source.triangles[[face]])[0] * (1, 1, 0), 2 * max_run + depth
    line = slope.at + np.outer((-reach, reach), normal / (length(normal) + TINY))
    _, faces, along, heights = cross_sections(source, line[None])
    is_floor = source.tilts[faces] <= source.max_slope
    spans = np.stack([along, np.sort(heights)], axis=1)[~is_floor & (source.tilts[faces] < 90 - 1e-3)]
    # A box in the section grows from the slope's point, over the steep faces that it touches.
    box, count = np.array([[reach] * 2, [slope.at[2]] * 2]), 0
    while (near := ((spans[..., 0] <= box[:, 1] + depth) & (spans[..., 1] >= box[:, 0] - depth)).all(1)).sum() > count:
        box, count = np.column_stack([spans[near, :, 0].min(axis=0), spans[near, :, 1].max(axis=0)]), near.sum()
    floors = []
    for end, beyond in zip(box[0], box[0] + (-depth / 2, depth / 2), strict=True):
        rows = np.flatnonzero(is_floor & (along[:, 0] <= beyond) & (beyond < along[:, 1]))
        if not len(rows):
            return None
        levels = np.array([np.interp(end, along[row], heights[row]) for row in rows])
        nearest = np.abs(levels - box[1].mean()).argmin()
        floors.append((float(levels[nearest]), int(faces[rows[nearest]])))
    (foot, _), (top, top_face) = sorted(floors)
    rise = float(max(top, box[1, 1]) - min(foot, box[1, 0]))
    sides = 2 - (top - foot) / (rise + TINY)  # A ridge has two.
    return (rise, face, top_face) if np.ptp(box[0]) <= sides * max_run and rise < source.agent.height else None
