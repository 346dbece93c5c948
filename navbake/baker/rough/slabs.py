"""Lays out the slabs of a tile's patches, and fills in their hulls. Lengths are in cells."""

import math
from collections.abc import Callable

import numpy as np

from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, EAST, NORTH, BakeConfig
from navbake.baker.input.faces import DEGENERATE, WALKABLE
from navbake.baker.rough.hulls import HULL, SLAB, Slabs, gather_hulls
from navbake.baker.rough.patches import Patches, patch_beside, patches_at, smooth_height, spread_of
from navbake.geometry.clip import scratch_polygons
from navbake.geometry.vectors import Pair
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records


def body_slabs(faces: Records, patches: Patches, config: BakeConfig) -> Slabs:
    """The space of a body on each patch, in its own cell and across any crack. Sets `is_blocked`."""
    slabs = _gathered(_list_bodies, faces, patches, False, config)
    _mark_blocked(patches, slabs.records, config)
    return slabs


def ground_slabs(faces: Records, patches: Patches, config: BakeConfig) -> Slabs:
    """The space within the roughness of each patch that is not full, in their order."""
    return _gathered(_list_grounds, faces, patches, True, config)


def _gathered(fill: Callable[..., int], faces: Records, patches: Patches, is_ground: bool, config: BakeConfig) -> Slabs:
    records = collect_trimmed(fill, SLAB, 2 * len(patches.records), patches, config)
    columns = config.width**2
    slabs = Slabs(np.empty(columns, np.int32), records, np.empty(len(records), HULL), np.empty((columns, 2)))
    gather_hulls(faces, patches.records, slabs, is_ground, config, scratch_polygons(3))
    return slabs


@kernel
def _list_bodies(patches: Patches, config: BakeConfig, out: Records) -> int:
    """Writes the slabs for `body_slabs`, and returns their number."""
    # Ground that is a little over the climb has patches of its own, which decide.
    count, heights = 0, (config.climb + config.roughness, config.height)
    for index in range(len(patches.records)):
        patch = patches.records[index]
        if patch.kind != DEGENERATE:
            count = _add_slab(patch, index, (0, 0), heights, out, count)
            for direction in range(EAST, NORTH + 1 if config.max_gap > 1 else 0):
                for step in range(1, _steps_to_ground(patches, patch, direction, config)):
                    count = _add_slab(patch, index, (step * DX[direction], step * DY[direction]), heights, out, count)
    return count


@kernel
def _list_grounds(patches: Patches, config: BakeConfig, out: Records) -> int:
    """Writes the slabs for `ground_slabs`, and returns their number."""
    count = 0
    for index in range(len(patches.records)):
        patch = patches.records[index]
        if patch.kind != DEGENERATE and not patch.is_full:
            # Where a ramp leaves the floor, one patch holds both, and its own plane lies between them.
            is_double = patch.area > 1 and not patch.is_fitted
            reach = config.roughness + (min(patch.high - patch.low, config.climb) / 2 if is_double else 0.0)
            count = _add_slab(patch, index, (0, 0), (-reach, reach), out, count)
    return count


@helper
def _steps_to_ground(patches: Patches, patch: Record, direction: int, config: BakeConfig) -> int:
    """How many cells away the ground goes on; 0 if that is beyond any crack that could be bridged."""
    for steps in range(1, math.ceil(math.sqrt(2) * config.max_gap) + 2):
        if patch_beside(patches, patch, direction, steps, config.climb + config.roughness) >= 0:
            return steps
    return 0


@helper
def _add_slab(patch: Record, index: int, offset: tuple[int, int], heights: Pair, out: Records, count: int) -> int:
    slab, spread = out[min(count, len(out) - 1)], spread_of(patch)
    slab.x, slab.y, slab.patch, slab.hull = patch.x + offset[0], patch.y + offset[1], index, -1
    (slab.low, slab.high), ground = heights, smooth_height(patch, slab.x + 0.5, slab.y + 0.5)
    slab.lowest, slab.highest, slab.top = ground + slab.low - spread, ground + slab.high + spread, -np.inf
    slab.within[0], slab.within[1] = ground + slab.low + spread, ground + slab.high - spread
    return count + 1


@kernel
def _mark_blocked(patches: Patches, slabs: Records, config: BakeConfig) -> None:
    """Marks the patches whose own slab holds anything, which alone then bounds the ground.

    Such a patch's slope does not matter, and its outline only to a body below it.
    """
    for index in range(len(slabs)):
        slab, patch = slabs[index], patches.records[slabs[index].patch]
        if slab.hull >= 0 and slab.x == patch.x and slab.y == patch.y:
            is_overhead = False
            for other in range(slab.patch + 1, patches_at(patches, patch.x, patch.y)[1]):
                below = patches.records[other]
                is_overhead |= below.kind != DEGENERATE and patch.low - below.high < config.height
            patch.is_blocked, patch.is_full, patch.kind = True, patch.is_full or not is_overhead, WALKABLE
