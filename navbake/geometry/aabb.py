"""Overlap tests on sets of axis-aligned boxes. A set is a (2, 3, n) array: the lowest corners, then the highest."""

import numpy as np

from navbake.geometry.bvh import Bvh, build_bvh, next_overlap
from navbake.geometry.vectors import Triple
from navbake.jit import kernel
from navbake.jit.records import Records, collect, layout
from navbake.support.arrays import Floats, Longs

_PAIR = layout(first="i8", second="i8")


def bounding_boxes(shapes: Floats, margin: Floats | float = 0.0) -> Floats:
    """The bounding box of each of (n, corners, 3) shapes, grown by a margin."""
    boxes = np.empty((2, 3, len(shapes)))
    _fit(np.ascontiguousarray(shapes, np.float64), np.zeros(3) + margin, boxes)
    return boxes


def touching_box(boxes: Floats, low: Floats, high: Floats) -> Longs:
    """The indices of the boxes that touch the box from `low` to `high`."""
    rows = np.empty(boxes.shape[2], np.int64)
    return rows[: _list_within(boxes, tuple(low.tolist()), tuple(high.tolist()), rows)]


def touching_pairs(first: Floats, second: Floats) -> tuple[Longs, Longs]:
    """The index pairs of the boxes that touch, sorted by the first index and then by the second."""
    count = first.shape[2]
    if not count:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    near = touching_box(second, first[0].min(axis=1), first[1].max(axis=1))
    pairs = collect(_list_pairs, _PAIR, 64 * count + 4 * len(near), box_tree(first), second, near)
    order = pairs["first"].astype(np.min_scalar_type(count)).argsort(kind="stable")  # numpy sorts short keys by radix.
    return pairs["first"][order], pairs["second"][order]


def box_tree(boxes: Floats) -> Bvh:
    return build_bvh(boxes.reshape(6, -1).T.copy(), np.zeros(boxes.shape[2], np.int32))


def touching_items(tree: Bvh, boxes: Floats) -> Longs:
    """The items of a `box_tree` that touch any of the boxes, in order."""
    rows = np.arange(boxes.shape[2])
    return np.unique(
        collect(_list_pairs, _PAIR, 4096 + 8 * len(rows), tree, np.ascontiguousarray(boxes), rows)["first"]
    )


@kernel
def _fit(shapes: Floats, margin: Floats, boxes: Floats) -> None:
    """Writes the bounding box of each shape, grown by a margin per axis."""
    for index in range(len(shapes)):
        for axis in range(3):
            low, high = np.inf, -np.inf
            for corner in range(shapes.shape[1]):
                low, high = min(low, shapes[index, corner, axis]), max(high, shapes[index, corner, axis])
            boxes[0, axis, index], boxes[1, axis, index] = low - margin[axis], high + margin[axis]


@kernel
def _list_within(boxes: Floats, low: Triple, high: Triple, rows: Longs) -> int:
    """Lists the boxes that touch one box. It filters by one axis at a time, without a branch to mispredict."""
    count = len(rows)
    for axis in range(3):
        kept, least, most = 0, low[axis], high[axis]
        for slot in range(count):
            row = rows[kept] = rows[slot] if axis else slot
            kept += (boxes[0, axis, row] <= most) & (boxes[1, axis, row] >= least)
        count = kept
    return count


@kernel
def _list_pairs(tree: Bvh, boxes: Floats, rows: Longs, out: Records) -> int:
    """Pairs each of the boxes in `rows` with the items of the tree that it touches. Returns the number of pairs."""
    count = 0
    for slot in range(len(rows)):
        row = rows[slot]
        box = boxes[0, 0, row], boxes[0, 1, row], boxes[0, 2, row], boxes[1, 0, row], boxes[1, 1, row], boxes[1, 2, row]
        leaf = next_overlap(tree, 0, box)
        while leaf < len(tree):
            pair = out[min(count, len(out) - 1)]
            pair.first, pair.second = tree[leaf].item, row
            leaf, count = next_overlap(tree, leaf + 1, box), count + 1
    return count
