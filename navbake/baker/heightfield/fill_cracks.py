"""Phase 2a: carries the ground across the cells that a wide crack leaves empty. Lengths are in cells.

This only gives those cells their spans. The ledge test decides, exactly, which cracks are bridged.
"""

import numpy as np

from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.heightfield.rasterize import RAW_SPAN, Heightfield, in_column, sorted_heightfield
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, joined


def fill_cracks(heightfield: Heightfield, config: BakeConfig) -> Heightfield:
    """A second round fills the places where two cracks cross."""
    for _ in range(2 if config.crack_cells else 0):
        fills = collect(_fill, RAW_SPAN, config.width**2 // 4, heightfield, config)
        if not len(fills):
            break
        heightfield = sorted_heightfield(heightfield.faces, joined(heightfield.raw_spans, fills), config)
    return heightfield


@kernel
def _fill(heightfield: Heightfield, config: BakeConfig, out: Records) -> int:
    """Copies each walkable raw span into the cells between it and ground that is as high. Returns their number."""
    width, count = config.width, 0
    for column in range(width * width):
        _, first, end = in_column(heightfield.start, column)
        x, y, below = column % width, column // width, np.inf
        for index in range(first, end):
            raw = heightfield.raw_spans[index]
            if raw.high >= below:  # It is part of the same surface as the one before it.
                continue
            below = raw.low - config.detail_error
            for direction in range(4):
                for step in range(1, _steps_to_ground(heightfield, raw, x, y, direction, config)):
                    fill = out[min(count, len(out) - 1)]
                    fill.low, fill.high, fill.face = raw.low, raw.high, raw.face
                    fill.owner = 2 * (column + step * (DY[direction] * width + DX[direction])) + 1
                    count += 1
    return count


@helper
def _steps_to_ground(heightfield: Heightfield, raw: Record, x: int, y: int, direction: int, config: BakeConfig) -> int:
    """How many cells away ground continues, no lower and within the climb; 0 if that is beyond any crack."""
    low, high = raw.low - config.detail_error - (raw.high - raw.low) * config.crack_cells, raw.high + config.climb
    for step in range(1, config.crack_cells + 2):
        x, y = x + DX[direction], y + DY[direction]
        if min(x, y) < 0 or max(x, y) >= config.width:
            break
        _, first, end = in_column(heightfield.start, y * config.width + x)
        for index in range(first, end):
            if heightfield.raw_spans[index].high >= low and heightfield.raw_spans[index].low <= high:
                return step
    return 0
