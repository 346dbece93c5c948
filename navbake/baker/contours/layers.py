"""Phase 5a: partitions the tile's clear spans into layers, each of which nowhere overlaps itself from above.

A layer grows breadth-first by whole rows of connected spans, so that the seams between layers are straight.
"""

import numpy as np

from navbake.baker.config import DX, DY, EAST, NORTH, SOUTH, WEST, BakeConfig
from navbake.baker.heightfield.spans import CLEAR
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Ints

IN_LAYER = layout(span="i4", column="i4", layer="i4")


def assign_layers(spans: Records, config: BakeConfig) -> Records:
    """Sets `layer` on each clear span of the tile, its border left out. Returns those as IN_LAYER, layer by layer."""
    owner, tried = np.full(config.width**2, -1, np.int32), np.full(len(spans), -1, np.int32)
    queue = np.empty(len(spans), IN_LAYER)
    return queue[: _assign(spans, config, owner, tried, queue)]


@kernel
def _assign(spans: Records, config: BakeConfig, owner: Ints, tried: Ints, queue: Records) -> int:
    """Grows each layer from a seed, and counts their spans.

    `owner` is each column's latest span, and `tried` the last layer to try a span.
    """
    layer = queued = 0
    for seed in range(len(spans)):
        if not _is_free(spans, seed, config):
            continue
        done, queued = queued, _try_row(spans, seed, layer, config, owner, tried, queue, queued)
        while done < queued:
            for direction in range(SOUTH, NORTH + 1, 2):
                other = spans[queue[done].span].neighbour[direction]
                if other >= 0 and tried[other] != layer and _is_free(spans, other, config):
                    queued = _try_row(spans, other, layer, config, owner, tried, queue, queued)
            done += 1
        layer += 1
    return queued


@helper
def _is_free(spans: Records, index: int, config: BakeConfig) -> bool:
    """Whether there is such a span, clear, inside the tile, and in no layer yet."""
    if index < 0:
        return False
    span = spans[index]
    inside = min(span.x, span.y) >= config.border and max(span.x, span.y) < config.width - config.border
    return bool(inside and span.state == CLEAR and span.layer < 0)


@helper
def _try_row(
    spans: Records, index: int, layer: int, config: BakeConfig, owner: Ints, tried: Ints, queue: Records, queued: int
) -> int:
    """Adds the whole row through a span to the layer and the queue, unless any of it clashes with the layer."""
    while _is_free(spans, spans[index].neighbour[WEST], config):
        index = spans[index].neighbour[WEST]
    end, fits = queued, True
    while _is_free(spans, index, config):
        tried[index], queue[end].span = layer, index
        fits = fits and not _clashes(spans, index, layer, config.width, owner)
        index = spans[index].neighbour[EAST]
        end += 1
    if not fits:
        return queued
    for slot in range(queued, end):
        entry, span = queue[slot], spans[queue[slot].span]
        entry.column = span.y * config.width + span.x
        span.layer, entry.layer, owner[entry.column] = layer, layer, entry.span
    return end


@helper
def _clashes(spans: Records, index: int, layer: int, width: int, owner: Ints) -> bool:
    """Whether the layer already has this span's column, or an adjacent span that is not its neighbour."""
    span = spans[index]
    other = owner[span.y * width + span.x]
    if other >= 0 and spans[other].layer == layer:
        return True
    for direction in range(4):
        other = owner[(span.y + DY[direction]) * width + span.x + DX[direction]]
        if other != span.neighbour[direction] and other >= 0 and spans[other].layer == layer:
            return True
    return False
