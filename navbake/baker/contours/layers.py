"""Phase 5a: partitions the tile's clear spans into layers, each of which nowhere overlaps itself from above.

A layer grows breadth-first by whole rows of connected spans, so that the seams between layers are straight.
"""

import numpy as np

from navbake.baker.config import EAST, NORTH, SOUTH, WEST, BakeConfig
from navbake.baker.heightfield.spans import CLEAR
from navbake.jit import helper, kernel, prefetch_record
from navbake.jit.records import Records, layout

IN_LAYER = layout(span="i4", column="i4", layer="i4", face="i4")
_OWNER = layout(span="i4", layer="i4")
"""The latest span of a column to join a layer."""


def assign_layers(spans: Records, config: BakeConfig) -> Records:
    """Sets `layer` on each clear span of the tile, its border left out. Returns those as IN_LAYER, layer by layer."""
    queue = np.empty(len(spans), IN_LAYER)
    return queue[: _assign(spans, config, queue)]


@kernel
def _assign(spans: Records, config: BakeConfig, queue: Records) -> int:
    """Grows each layer from a seed, and counts their spans. A span that layer n has refused is in layer -2 - n."""
    owners, layer, queued = np.empty(config.width**2, _OWNER), 0, 0
    for column in range(len(owners)):
        owners[column].layer = -1
    for seed in range(len(spans)):
        if not _is_free(spans, seed, config):
            continue
        done, queued = queued, _try_row(spans, seed, layer, config, owners, queue, queued)
        while done < queued:
            for direction in range(SOUTH, NORTH + 1, 2):
                other = spans[queue[done].span].neighbour[direction]
                if _is_free(spans, other, config) and spans[other].layer != -2 - layer:
                    queued = _try_row(spans, other, layer, config, owners, queue, queued)
            done += 1
        layer += 1
    return queued


@helper
def _is_free(spans: Records, index: int, config: BakeConfig) -> bool:
    """Whether there is such a span, clear, inside the tile, and in no layer yet."""
    if index < 0 or spans[index].layer >= 0:
        return False
    span = spans[index]
    inside = (min(span.x, span.y) >= config.border) & (max(span.x, span.y) < config.width - config.border)
    return bool(inside & (span.state == CLEAR))


@helper
def _try_row(
    spans: Records, index: int, layer: int, config: BakeConfig, owners: Records, queue: Records, queued: int
) -> int:
    """Adds the whole row through a span to the layer and the queue, unless any of it clashes with the layer.

    It clashes where the layer already has a column, or has a span beside it that is not its neighbour.
    """
    while _is_free(spans, spans[index].neighbour[WEST], config):
        index = spans[index].neighbour[WEST]
    end, column = queued, spans[index].y * config.width + spans[index].x
    clashes, last = owners[column - 1].layer == layer, (spans[index].y + 1) * config.width - config.border
    while index >= 0 and column < last and (spans[index].layer < 0) & (spans[index].state == CLEAR):
        span, entry = spans[index], queue[end]
        south, north = owners[column - config.width], owners[column + config.width]
        prefetch_record(spans, span.neighbour[NORTH] + 0)
        clashes |= (owners[column].layer == layer) | ((north.layer == layer) & (north.span != span.neighbour[NORTH]))
        clashes |= (south.layer == layer) & (south.span != span.neighbour[SOUTH])
        entry.span, entry.column, entry.layer, entry.face = index, column, layer, span.face
        index, column, end = span.neighbour[EAST], column + 1, end + 1
    clashes |= owners[column].layer == layer
    for slot in range(queued, end):
        entry = queue[slot]
        spans[entry.span].layer = -2 - layer if clashes else layer
        if not clashes:
            owners[entry.column].span, owners[entry.column].layer = entry.span, layer
    return queued if clashes else end
