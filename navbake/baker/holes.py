"""The last resort: where a tile comes out invalid, it gives up a few cells and is baked again. Lengths are in cells."""

import numpy as np

from navbake.baker.config import BakeConfig
from navbake.baker.heightfield.spans import CLEAR, ERODED
from navbake.errors import BakeError
from navbake.geometry.vectors import Triple
from navbake.jit.records import Records, joined, layout

HOLE = layout(
    centre="3f8",  # On the whole grid. A height of NaN stands for every floor.
    reach="f8",  # Half of its side.
)
NO_HOLES = np.empty(0, HOLE)
_MAX_FIRST_SIZE = 2
"""A larger fault gets several holes, since it may be a thin strip."""


def with_hole_at(holes: Records, point: Triple, size: float, config: BakeConfig) -> Records:
    """Adds a hole over the cells that a fault of some size touches, or a wider one if it had a hole already."""
    is_inside = np.abs(holes["centre"][:, :2] - point[:2]).max(axis=1) <= holes["reach"]
    reach = max(min(size, _MAX_FIRST_SIZE) / 2 + 0.5, 1.5 * holes["reach"][is_inside].max(initial=0))
    if reach > 4 * config.width:
        raise BakeError("No valid mesh is left of one of the level's tiles. This is a fault in navbake.")
    return joined(holes, np.array([(point, reach)], HOLE))


def cut_holes(spans: Records, holes: Records, origin: tuple[int, int], config: BakeConfig) -> None:
    """Erodes the spans of a tile whose centres lie in the holes."""
    for (x, y, z), reach in holes:
        apart = np.maximum(np.abs(spans["x"] + (origin[0] + 0.5 - x)), np.abs(spans["y"] + (origin[1] + 0.5 - y)))
        is_other_floor = np.abs(spans["high"] - z) > config.height / 2 + 2 * reach
        spans["state"][(spans["state"] == CLEAR) & (apart <= reach) & ~is_other_floor] = ERODED
