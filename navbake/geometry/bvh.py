"""A bounding volume hierarchy of axis-aligned boxes, with one item in each leaf.

A branch leads to its first `child`, and `after` is the node that follows all of its descendants, depth first. So a
search for overlaps needs no stack. The node that follows a leaf is always the next in the array.
"""

import numpy as np

from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

Bvh = Records
Aabb = tuple[float, float, float, float, float, float]
"""Lowest x, y, z, then highest x, y, z."""

BVH_NODE = layout(x0="f8", y0="f8", z0="f8", x1="f8", y1="f8", z1="f8", groups="i4", child="i4", after="i4", item="i4")
GROUP_BITS = 31
_UNEVEN_DEPTH = 32
MAX_DEPTH = 2 * (_UNEVEN_DEPTH + 32)
"""Below the uneven splits, each level halves a count that fits in 32 bits. A `BvhForest` stacks two trees."""


def build_bvh(boxes: Floats, groups: Ints) -> Bvh:
    """A tree over one or more boxes, (n, 6). Each node notes which groups it may hold; see `group_bit`."""
    tree = np.empty(2 * len(boxes) - 1, BVH_NODE)
    _build(tree, boxes, groups)
    return tree


@helper
def group_bit(group: int) -> int:
    """The bit of a node's `groups` that is set when it holds an item of this group. Groups share bits."""
    return 1 << (group % GROUP_BITS)


@helper
def next_overlap(tree: Bvh, index: int, box: Aabb) -> int:
    """The first leaf from `index` on that touches the box, or the size of the tree when there is none."""
    x0, y0, z0, x1, y1, z1 = box
    while index < len(tree):
        node = tree[index]
        in_xy = (node.x0 <= x1) & (node.x1 >= x0) & (node.y0 <= y1) & (node.y1 >= y0)
        if not (in_xy & (node.z0 <= z1) & (node.z1 >= z0)):
            index = node.after
        elif node.item < 0:
            index = node.child
        else:
            return index
    return len(tree)


@helper
def squared_distance(node: Record, x: float, y: float, z: float) -> float:
    """The squared distance from a point to a node's box."""
    dx, dy, dz = _gap(node.x0, node.x1, x), _gap(node.y0, node.y1, y), _gap(node.z0, node.z1, z)
    return dx * dx + dy * dy + dz * dz


@helper
def _gap(low: float, high: float, value: float) -> float:
    raised = value if value > low else low
    return (raised if raised < high else high) - value


@kernel
def _build(tree: Bvh, boxes: Floats, groups: Ints) -> None:
    """Builds the tree top-down. Row n of `ranges` is node n's range of `order`, and its depth."""
    centres, order = np.empty((len(boxes), 3), np.float64), np.empty(len(boxes), np.int32)
    for item in range(len(boxes)):
        order[item] = item
        for axis in range(3):
            centres[item, axis] = boxes[item, axis] + boxes[item, axis + 3]
    ranges = np.empty((len(tree), 3), np.int32)
    ranges[0, 0], ranges[0, 1], ranges[0, 2] = 0, len(order), 0
    for index in range(len(tree)):
        first, last, depth = ranges[index, 0], ranges[index, 1], ranges[index, 2]
        tree[index].child, tree[index].after = index + 1, index + 2 * (last - first) - 1
        tree[index].item = order[first] if last - first == 1 else -1
        if last - first > 1:
            middle = _split(centres, order, first, last) if depth < _UNEVEN_DEPTH else (first + last) // 2
            second = index + 2 * (middle - first)
            ranges[index + 1, 0], ranges[index + 1, 1], ranges[index + 1, 2] = first, middle, depth + 1
            ranges[second, 0], ranges[second, 1], ranges[second, 2] = middle, last, depth + 1
    _fit_boxes(tree, boxes, groups)


@helper
def _split(centres: Floats, order: Ints, first: int, last: int) -> int:
    """Partitions the items at the midpoint of their widest axis, and returns where the second part begins."""
    widest, axis, cut = -1.0, 0, 0.0
    for tried in range(3):
        low, high = np.inf, -np.inf
        for slot in range(first, last):
            centre = centres[order[slot], tried]
            low, high = centre if centre < low else low, centre if centre > high else high
        if high - low > widest:
            widest, axis, cut = high - low, tried, (low + high) / 2
    middle = first
    for slot in range(first, last):
        item = order[slot]
        order[slot], order[middle] = order[middle], item
        middle += centres[item, axis] < cut
    return middle if first < middle < last else (first + last) // 2


@helper
def _fit_boxes(tree: Bvh, boxes: Floats, groups: Ints) -> None:
    """Sets the box and the groups of every node, bottom-up."""
    for index in range(len(tree) - 1, -1, -1):
        node = tree[index]
        item = node.item
        if item >= 0:
            node.x0, node.y0, node.z0 = boxes[item, 0], boxes[item, 1], boxes[item, 2]
            node.x1, node.y1, node.z1 = boxes[item, 3], boxes[item, 4], boxes[item, 5]
            node.groups = group_bit(groups[item])
        else:
            fit_branch(tree, node)


@helper
def fit_branch(tree: Bvh, node: Record) -> None:
    """Sets the box and the groups of a branch from those of its two children."""
    one = tree[node.child]
    other = tree[one.after]
    node.x0, node.y0, node.z0 = min(one.x0, other.x0), min(one.y0, other.y0), min(one.z0, other.z0)
    node.x1, node.y1, node.z1 = max(one.x1, other.x1), max(one.y1, other.y1), max(one.z1, other.z1)
    node.groups = one.groups | other.groups
