"""Lists what is over each span of a column in turn, from the top down. Lengths are in cells.

In a tall column each list is made from the one before, so a floor of a tower does not pay for all those above it.
"""

from typing import NamedTuple

from navbake.baker.config import BakeConfig
from navbake.baker.heightfield.headroom import YES, intrudes
from navbake.baker.heightfield.rasterize import SHORT_LIST, Heightfield, in_column, is_tall
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

PROGRESS = layout(next_column="i8", unwalkable="i8", walkable="i8", count="i8")
"""The column after the latest tall one; the next raw span to look at in each list of that; and how many are listed."""


class Overhead(NamedTuple):
    members: Ints
    """Raw spans, with room for one of each face."""
    progress: Records
    """One PROGRESS, which starts as zeros."""


@helper
def is_plainly_blocked(heightfield: Heightfield, span: Record, first: int, end: int, config: BakeConfig) -> bool:
    """An early out under furniture and in walls: whether one of the first few in a range of raw spans blocks a body."""
    for index in range(first, min(end, first + SHORT_LIST)):
        raw = heightfield.raw_spans[index]
        if (raw.high > span.high + config.climb) & (raw.low < span.low + config.height):
            return intrudes(heightfield.faces, raw, span, config.climb, config.height) == YES
    return False


@helper
def list_overhead(heightfield: Heightfield, span: Record, config: BakeConfig, overhead: Overhead) -> int:
    """Lists the raw spans that may block a body on a span, or belong to a solid round it. Returns their number."""
    column, members, progress, count = span.y * config.width + span.x, overhead.members, overhead.progress[0], 0
    (unwalkable, top, _), tall = in_column(heightfield.start, column), is_tall(heightfield.start, column)
    walkable = top
    if tall and progress.next_column == column + 1 and progress.walkable <= span.first_raw:
        unwalkable, walkable = progress.unwalkable, progress.walkable
        for slot in range(progress.count):
            count = _keep_if_near(heightfield, members[slot], span, config, members, count)
    while unwalkable < top:
        if heightfield.raw_spans[unwalkable].high > span.top_low:
            count = _keep_if_near(heightfield, unwalkable, span, config, members, count)
        elif tall:
            break
        unwalkable += 1
    for index in range(walkable, span.first_raw):
        count = _keep_if_near(heightfield, index, span, config, members, count)
    if tall:
        progress.next_column, progress.unwalkable, progress.walkable = column + 1, unwalkable, span.first_raw
        progress.count = count
    return count


@helper
def _keep_if_near(heightfield: Heightfield, index: int, span: Record, config: BakeConfig, out: Ints, count: int) -> int:
    """Appends a raw span, unless both it and its solid are out of reach. They then are from all lower spans too."""
    raw, out[count] = heightfield.raw_spans[index], index
    is_near = raw.low < span.high + config.height or heightfield.faces[raw.face].bottom <= span.high + config.climb
    return count + (1 if is_near else 0)
