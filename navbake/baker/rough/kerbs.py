"""Makes sharp again the kerbs and sills that a scan has blurred, if they are over the climb. Lengths are in cells.

No fit suits the patches on them, and their own planes would spread the rise over whole cells, as a walkable ramp.
"""

import numpy as np

from navbake.baker.config import DX, DY, EAST, NORTH, BakeConfig
from navbake.baker.input.faces import DEGENERATE
from navbake.baker.rough.patches import Patches, own_slope, patches_at, smooth_height, spread_of, take_plane
from navbake.geometry.vectors import norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record

_MAX_WIDTH = 3
"""Of a kerb, along a row or a column."""
_MIN_SHARE = 0.7
"""Of a kerb's rise, that lies in one cell. A pair of steps spreads it further."""


@kernel
def sharpen_kerbs(patches: Patches, max_slope: float, config: BakeConfig) -> None:
    """Gives each patch on a kerb the plane of the ground beside it. The kerb is then a ledge, or an obstacle."""
    records = patches.records
    for index in range(len(records)):
        patch = records[index]
        for direction in range(EAST, NORTH + 1 if patch.kind != DEGENERATE and not patch.is_fitted else 0):
            ahead = _fitted_beside(patches, patch, direction, config)
            behind = _fitted_beside(patches, patch, direction ^ 2, config) if ahead >= 0 else -1
            if behind >= 0 and _is_kerb(patches, records[behind], records[ahead], direction, max_slope, config):
                source = records[ahead if _apart(patch, records[ahead]) < _apart(patch, records[behind]) else behind]
                take_plane(patch, source, source.plane)
                patch.kind, patch.is_full = source.kind, False
                break


@helper
def _apart(patch: Record, other: Record) -> float:
    """How far a patch lies above or below the plane of another."""
    return float(abs(patch.centroid[2] - smooth_height(other, patch.x + 0.5, patch.y + 0.5)))


@helper
def _fitted_beside(patches: Patches, patch: Record, direction: int, config: BakeConfig) -> int:
    """The first fitted patch in one direction that a body could walk to, were it a ramp; or -1."""
    for step in range(1, _MAX_WIDTH + 1):
        best, least = -1, config.climb + patch.high - patch.low + step
        for index in range(*patches_at(patches, patch.x + step * DX[direction], patch.y + step * DY[direction])):
            if patches.records[index].is_fitted and _apart(patch, patches.records[index]) < least:
                best, least = index, _apart(patch, patches.records[index])
        if best >= 0:
            return best
    return -1


@helper
def _is_kerb(
    patches: Patches, first: Record, last: Record, direction: int, max_slope: float, config: BakeConfig
) -> bool:
    """Whether the ground between two fitted patches is steep, and rises by over the climb, mostly within one cell."""
    width, margin = last.x - first.x + last.y - first.y - 1, max(spread_of(first), spread_of(last)) + config.roughness
    rise, sharpest, excess = _step_between(first, last, direction, width), 0.0, 0.0
    noise = (_slope_variance(first) + _slope_variance(last)) / 2
    for cell in range(1, width + 1):
        x, y, low, high = first.x + cell * DX[direction], first.y + cell * DY[direction], np.inf, -np.inf
        a, b = smooth_height(first, x + 0.5, y + 0.5), smooth_height(last, x + 0.5, y + 0.5)
        for index in range(*patches_at(patches, x, y)):
            other = patches.records[index]
            if other.high > min(a, b) - margin and other.low < max(a, b) + margin + 2 * config.climb:
                low, high = min(low, other.low), max(high, other.high)
                # Squared slope over slope is the steepness of what rises, however little of the cell that is.
                excess += other.area * (other.squared_slope - noise - max_slope * norm(own_slope(other)))
        rise, sharpest = max(rise, high - max(a, b) - margin), max(sharpest, high - low)
    return bool(width <= _MAX_WIDTH and excess > 0 and rise > config.climb and sharpest > _MIN_SHARE * rise)


@helper
def _step_between(first: Record, last: Record, direction: int, width: int) -> float:
    """The least distance between their planes over the cells between them; 0 if they cross, as at a ramp's foot."""
    least, most = np.inf, -np.inf
    for side in range(width + 1):
        x, y = first.x + 0.5 + (side + 0.5) * DX[direction], first.y + 0.5 + (side + 0.5) * DY[direction]
        step = smooth_height(last, x, y) - smooth_height(first, x, y)
        least, most = min(least, step), max(most, step)
    return max(least, -most, 0.0)


@helper
def _slope_variance(patch: Record) -> float:
    return float(patch.squared_slope - norm(own_slope(patch)) ** 2)
