"""Finds the solid that holds a point, among those that the baker marked."""

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.baker.heightfield.in_solid import enclosing_solid
from navbake.baker.heightfield.rasterize import RAW_SPAN
from navbake.baker.heightfield.spans import SPAN
from navbake.baker.input.prepare import LevelFaces
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.support.arrays import Floats, Ints

_LARGE = 10.0
"""In agent heights. A solid that is this wide both ways is more likely a hall or a dome than a prop."""


def solid_around(prepared: LevelFaces, point: Floats) -> int | None:
    """The triangle that stands for the innermost solid round a point in cells; None if there is none."""
    faces = prepared.faces.compress(prepared.faces["solid"] >= 0)
    for axis, value in zip("xy", point[:2], strict=True):
        faces[axis] -= value - 0.5  # The point becomes the centre of the first cell.
        faces = faces.compress((faces[axis].min(axis=1) <= 0.5) & (faces[axis].max(axis=1) >= 0.5))
    raw_spans, spans = np.zeros(len(faces), RAW_SPAN), np.zeros(1, SPAN)
    every = np.arange(len(faces), dtype=np.int32)
    raw_spans["high"], raw_spans["face"], faces["bottom"] = np.inf, every, -np.inf
    solid = _enclosing_solid(faces, raw_spans, every, spans, float(point[2]))
    return None if solid < 0 else int(prepared.triangles[solid])


@kernel
def _enclosing_solid(faces: Records, raw_spans: Records, over: Ints, spans: Records, above: float) -> int:
    """The baker's test, on one column."""
    return enclosing_solid(faces, raw_spans, over, spans[0], above)


def may_be_shell(source: SourceGeometry, solid: int) -> bool:
    """Whether a solid is large, or spans half of the level's other floors, as a sky dome does."""
    is_own = source.solids == solid
    is_floor = ~is_own & (source.tilts[: len(is_own)] <= source.max_slope)
    size, level_size = (
        np.ptp(source.boxes[:, :2, np.flatnonzero(rows)], axis=(0, 2)) if rows.any() else np.full(2, np.inf)
        for rows in (is_own, is_floor)
    )
    return bool(size.min() >= _LARGE * source.agent.height or 2 * size.prod() >= level_size.prod())
