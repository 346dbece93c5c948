"""Builds the detail meshes and the BV tree of a Detour tile."""

import numpy as np

from navbake.formats.engines.detour.structs import BV_NODE
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import signed_distances
from navbake.jit.records import Records
from navbake.support.arrays import Floats

_MAX_QUANTIZED = 0xFFFF


def detail_mesh(corners: Floats, detail: Floats, slack: float) -> tuple[list[tuple[float, ...]], Records]:
    """A polygon's detail vertices besides its corners, and its detail triangles as three indices and edge flags."""
    points = from_z_up(np.concatenate([corners, detail.reshape(-1, 3)]), "y").astype(np.float32) + np.float32(0)
    listed = list(map(tuple, points.tolist()))
    ids = {point: index for index, point in enumerate(listed[: len(corners)])}
    extra = [point for point in dict.fromkeys(listed) if point not in ids]
    ids |= {point: index for index, point in enumerate(extra, len(corners))}
    triangles = np.array([ids[point] for point in listed[len(corners) :]]).reshape(-1, 3)
    # Detour looks for the nearest point of a polygon only on edges flagged as boundary, and crashes if none is.
    depths = signed_distances(corners, np.roll(corners, -1, axis=0), detail.reshape(-1, 3)).reshape(len(corners), -1, 3)
    depths = np.maximum(depths, depths[:, :, (1, 2, 0)]).min(axis=0)
    flags = (depths <= max(slack, depths.min())) @ np.array([1, 4, 16])
    return extra, np.column_stack([triangles, flags]).astype(np.uint8)


def build_bv_tree(lows: Floats, highs: Floats, bmin: Floats, bmax: Floats) -> tuple[Records, float]:
    """The nodes in depth-first order, split at the median as dtCreateNavMeshData does; and the quantization factor."""
    quant_factor = float(np.float32((_MAX_QUANTIZED - 8) / (bmax - bmin).max()))
    lows = (np.floor((lows - bmin) * quant_factor) - 1).clip(0, _MAX_QUANTIZED)
    highs = (np.ceil((highs - bmin) * quant_factor) + 1).clip(0, _MAX_QUANTIZED)
    nodes, stack = [], [np.arange(len(lows))]
    while stack:
        items = stack.pop()
        low, high = lows[items].min(axis=0), highs[items].max(axis=0)
        nodes.append((low, high, items[0] if len(items) == 1 else 1 - 2 * len(items)))  # Or minus the escape index.
        if len(items) > 1:
            axis = np.argmax(high - low)
            items = items[np.argsort(lows[items, axis] + highs[items, axis], kind="stable")]
            stack += [items[len(items) // 2 :], items[: len(items) // 2]]
    return np.array(nodes, BV_NODE), quant_factor
