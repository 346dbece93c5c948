"""What a bake knows of a mesh's outline, tile by tile: why the ground ends, and the links that leave it.

Points are in the Z-up frame. This loads no numba. The records have no padding, so their bytes can be compared.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.support.arrays import Flags, Floats

OUTLINE_PART = np.dtype([("ends", "f8", (2, 3)), ("is_wall", "i8")], align=True)
"""An edge of the baked ground, or a part of one, that is all wall or all ledge. The ground is to its left."""

JUMP_KINDS = ("drop", "jump", "climb")
DROP, JUMP, CLIMB = range(3)

JUMP_LINK = np.dtype(
    [
        ("corners", "f8", (4, 3)),  # The two ends of its upper side, and those of its lower side that face them.
        ("arc", "f8", 3),  # From the upper side to the lower; see `navbake.geometry.trajectory`.
        ("bend", "f8"),  # How far in height the ground may be from its sides.
        ("max_radius", "f8"),  # Of the widest body that fits.
        ("kind", "i4"),
        ("upward", "i4"),  # 1 if it leads from the lower side to the upper.
    ],
    align=True,
)


class TileOutline(NamedTuple):
    parts: NDArray[Any]
    jumps: NDArray[Any]
    """Those that have their upper side in the tile."""
    beyond: NDArray[Any]
    """More links, which lead to ground beyond the bounds. Only `merge` uses them."""


Outlines = Mapping[tuple[int, int], TileOutline]
"""By the row and the column of a tile. Neither the mapping nor its arrays are ever changed."""

NO_OUTLINE = TileOutline(np.zeros(0, OUTLINE_PART), np.zeros(0, JUMP_LINK), np.zeros(0, JUMP_LINK))


def whole_outline(outlines: Outlines) -> TileOutline:
    """That of all tiles, in the order of their keys."""
    tiles = [NO_OUTLINE, *(outlines[key] for key in sorted(outlines))]
    return TileOutline._make(
        np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
        for arrays in zip(*tiles, strict=True)
    )


def keeping_jumps(outlines: Outlines, keep: Flags) -> Outlines:
    """`keep` has a flag for each link of the `whole_outline`."""
    kept, first = {}, 0
    for key, tile in sorted(outlines.items()):
        flags, first = keep[first : first + len(tile.jumps)], first + len(tile.jumps)
        kept[key] = tile if flags.all() else tile._replace(jumps=tile.jumps[flags])
    return kept


def parts_of(jumps: NDArray[Any], low: Floats, high: Floats) -> NDArray[Any]:
    """Each link cut to an interval of t. Those that are left with none are dropped."""
    jumps, t = jumps[low < high], np.column_stack([low, high])[low < high, None, :, None]
    sides = jumps["corners"].reshape(-1, 2, 2, 3)
    jumps["corners"] = (sides[:, :, :1] + t * (sides[:, :, 1:] - sides[:, :, :1])).reshape(-1, 4, 3)
    return jumps


def clipped_to(jumps: NDArray[Any], side: int, box: Floats) -> tuple[Floats, Floats]:
    """The interval of t where the upper side (0) or the lower (1) of each link is in a (2, 3) box, in plan."""
    start = jumps["corners"][:, 2 * side, :2]
    step = jumps["corners"][:, 2 * side + 1, :2] - start
    ends = (box[:, None, :2] - start) / np.where(step == 0, 1e-200, step)
    return ends.min(axis=0).max(axis=1, initial=0.0), ends.max(axis=0).min(axis=1, initial=1.0)


def count_jumps(outlines: Outlines) -> dict[str, int]:
    """By kind."""
    counts = np.bincount(np.concatenate([each.jumps["kind"] for each in (NO_OUTLINE, *outlines.values())]), minlength=3)
    return dict(zip(JUMP_KINDS, counts.tolist(), strict=True))


def directed(jumps: NDArray[Any]) -> tuple[Floats, Floats]:
    """The start and the end side of each, (n, 2, 2, 3), and its arc from the one to the other."""
    sides, arcs, upward = jumps["corners"].reshape(-1, 2, 2, 3).copy(), jumps["arc"].copy(), jumps["upward"] == 1
    sides[upward], arcs[upward, 1:] = sides[upward, ::-1], 1 - arcs[upward, :0:-1]
    return sides, arcs


def link_bytes(jumps: NDArray[Any]) -> list[bytes]:
    """What each link is known by."""
    return list(jumps.view(f"V{JUMP_LINK.itemsize}").tolist())
