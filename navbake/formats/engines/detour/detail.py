"""What a tile holds for finding a polygon and its height: detail triangles, and a tree of boxes."""

import numpy as np

from navbake.formats.engines.detour.structs import NODE
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import signed_distances
from navbake.jit.records import Records
from navbake.support.arrays import Floats

_LARGEST = 0xFFFF


def detail(corners: Floats, ground: Floats, slack: float) -> tuple[list[tuple[float, ...]], Records]:
    """The vertices that a polygon's triangles need besides its corners, and the triangles. They may jump at a step."""
    points = from_z_up(np.concatenate([corners, ground.reshape(-1, 3)]), "y").astype(np.float32) + np.float32(0)
    listed = list(map(tuple, points.tolist()))
    ids = {point: number for number, point in enumerate(listed[: len(corners)])}
    extra = [point for point in dict.fromkeys(listed) if point not in ids]
    ids |= {point: number for number, point in enumerate(extra, len(corners))}
    triangles = np.array([ids[point] for point in listed[len(corners) :]]).reshape(-1, 3)
    # Detour looks for the nearest point of a polygon only on the edges that are flagged, and crashes if none is.
    depths = signed_distances(corners, np.roll(corners, -1, axis=0), ground.reshape(-1, 3)).reshape(len(corners), -1, 3)
    depths = np.maximum(depths, depths[:, :, (1, 2, 0)]).min(axis=0)
    flags = (depths <= max(slack, depths.min())) @ np.array([1, 4, 16])
    return extra, np.column_stack([triangles, flags]).astype(np.uint8)


def box_tree(lows: Floats, highs: Floats, corner: Floats, far_corner: Floats) -> tuple[Records, float]:
    """Nodes in the order that Detour walks them, and the steps of their boxes to a unit."""
    scale = float(np.float32((_LARGEST - 8) / (far_corner - corner).max()))
    lows = (np.floor((lows - corner) * scale) - 1).clip(0, _LARGEST)
    highs = (np.ceil((highs - corner) * scale) + 1).clip(0, _LARGEST)
    nodes, stack = [], [np.arange(len(lows))]
    while stack:
        items = stack.pop()
        low, high = lows[items].min(axis=0), highs[items].max(axis=0)
        nodes.append((low, high, items[0] if len(items) == 1 else 1 - 2 * len(items)))  # Or how many nodes to skip.
        if len(items) > 1:
            axis = np.argmax(high - low)
            items = items[np.argsort(lows[items, axis] + highs[items, axis], kind="stable")]
            stack += [items[len(items) // 2 :], items[: len(items) // 2]]
    return np.array(nodes, NODE), scale
