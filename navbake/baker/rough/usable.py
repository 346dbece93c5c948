"""Picks the patches that a body could stand on or touch. Lengths are in cells.

Most of the others are bumps on walls and furniture. Faces for them would cost more than all the ground does.
"""

import math

import numpy as np

from navbake.baker.config import DX, DY, EXACT_RADIUS, BakeConfig
from navbake.baker.input.faces import DEGENERATE, WALKABLE
from navbake.baker.rough.patches import Patches, patches_at
from navbake.jit import helper, kernel
from navbake.jit.records import Record

MIN_AREA = 0.1
"""A smaller patch is only ground as the edge of a larger one."""


@kernel
def mark_usable(patches: Patches, config: BakeConfig) -> None:
    """Makes WALKABLE the patches that may hold a body, and those that a breadth-first flood finds near them."""
    records, queued = patches.records, 0
    queue = np.empty(len(records), np.int32)
    for index in range(len(records)):
        if _is_inner(patches, index, config):
            records[index].kind, queue[queued] = WALKABLE, index
            queued += 1
    done = 0
    for _ in range(math.ceil(config.radius) + 1):
        first, done = done, queued
        for slot in range(first, done):
            patch = records[queue[slot]]
            for around in range(9 if patch.area >= MIN_AREA else 0):
                for other in range(*patches_at(patches, patch.x + around % 3 - 1, patch.y + around // 3 - 1)):
                    if records[other].kind == DEGENERATE and _is_near(patch, records[other], config):
                        records[other].kind, queue[queued] = WALKABLE, other
                        queued += 1


@helper
def _is_near(patch: Record, other: Record, config: BakeConfig) -> bool:
    return bool(max(patch.low, other.low) - min(patch.high, other.high) <= config.climb + config.roughness)


@helper
def _is_inner(patches: Patches, index: int, config: BakeConfig) -> bool:
    """Whether a patch is open above, and has such ground in each direction, next to it or beyond a crack."""
    patch = patches.records[index]
    if not _is_open(patches, index, config):
        return False
    for direction in range(4 if config.radius >= EXACT_RADIUS else 0):
        found = False
        for step in range(1, math.ceil(config.max_gap) + 1):
            for other in range(*patches_at(patches, patch.x + step * DX[direction], patch.y + step * DY[direction])):
                found = found or (_is_near(patch, patches.records[other], config) and _is_open(patches, other, config))
            if found:
                break
        if not found:
            return False
    return True


@helper
def _is_open(patches: Patches, index: int, config: BakeConfig) -> bool:
    """Whether a patch is large enough to stand on, and no other is within a body's height above it."""
    patch, above = patches.records[index], patches.records[max(index - 1, 0)]
    is_covered = index > 0 and above.x == patch.x and above.y == patch.y and above.high < patch.low + config.height
    return bool(patch.area >= MIN_AREA and (not is_covered or _is_near(patch, above, config)))
