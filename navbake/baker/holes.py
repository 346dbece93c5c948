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
_FIRST_REACH = 0.6
"""It takes the cell of the fault, and those that the fault is about to touch."""


def with_hole_at(holes: Records, point: Triple, config: BakeConfig) -> Records:
    """Adds a hole for a fault. Next to earlier holes, which did not suffice, it is half as wide again."""
    is_near = np.abs(holes["centre"][:, :2] - point[:2]).max(axis=1) <= holes["reach"] + 1
    reach = max(_FIRST_REACH, 1.5 * holes["reach"][is_near].max(initial=0))
    if reach > 4 * config.width:
        raise BakeError("No valid mesh is left of one of the level's tiles. This is a fault in navbake.")
    return joined(holes, np.array([(point, reach)], HOLE))


def cut_holes(spans: Records, holes: Records, origin: tuple[int, int], config: BakeConfig) -> None:
    """Erodes the spans of a tile whose centres lie in the holes."""
    for (x, y, z), reach in holes:
        apart = np.maximum(np.abs(spans["x"] + (origin[0] + 0.5 - x)), np.abs(spans["y"] + (origin[1] + 0.5 - y)))
        is_other_floor = np.abs(spans["high"] - z) > config.height / 2 + 2 * reach
        spans["state"][(spans["state"] == CLEAR) & (apart <= reach) & ~is_other_floor] = ERODED
