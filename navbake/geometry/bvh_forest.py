"""A BVH whose parts come and go: many trees, under one small tree over their roots.

Each tree is followed by an exit: a node with an empty box, whose `after` leads back into the top tree. A leaf of the
top tree is a branch whose children are a tree's root and its exit. A tree itself is never written to again.
"""

from collections.abc import Hashable

import numpy as np

from navbake.geometry.bvh import BVH_NODE, Bvh, build_bvh, fit_branch
from navbake.jit import kernel
from navbake.support.arrays import Ints
from navbake.support.row_buffer import RowBuffer

_END = 2**31 - 1
_EMPTY_TREE = 1
"""The row of the tree that stands in for one that was dropped."""


class BvhForest:
    """`nodes` is one BVH over all the trees, after each call of `link`."""

    def __init__(self) -> None:
        self._nodes = RowBuffer(BVH_NODE)
        _make_empty(self._nodes.add(3), 0, _END)
        _make_empty(self._nodes.array, _EMPTY_TREE, _EMPTY_TREE + 1)
        _make_empty(self._nodes.array, _EMPTY_TREE + 1, _END)
        self._roots, self._slots = RowBuffer(np.int32), dict[Hashable, int]()
        """The root of each slot's tree, and the slot of each key."""
        self._top, self._first_row, self._capacity = np.empty(0, BVH_NODE), 0, 0
        self._is_linked = True

    @property
    def nodes(self) -> Bvh:
        return self._nodes.array

    def put(self, key: Hashable, tree: Bvh, first_item: int) -> int:
        """Adds a tree, or replaces the one with this key. Its items count from `first_item`. Returns its root."""
        root = self._nodes.used
        _shift(self._nodes.extend(tree), root, first_item)
        _make_empty(self._nodes.add(1), 0, _END)
        if key not in self._slots:
            self._slots[key] = self._roots.used
            self._roots.add(1)
        self._roots.array[self._slots[key]], self._is_linked = root, False
        return root

    def drop(self, key: Hashable) -> None:
        self._roots.array[self._slots[key]], self._is_linked = _EMPTY_TREE, False

    def link(self) -> None:
        """Fits the top tree to the others. It is built again only if there are new keys."""
        if self._is_linked:
            return
        if 2 * self._roots.used - 1 != len(self._top):
            self._build_top()
        _link(self._nodes.array, self._top, self._first_row, self._roots.array)
        self._is_linked = True

    def _build_top(self) -> None:
        roots = self._roots.array[: self._roots.used].tolist()
        kept = {key: roots[slot] for key, slot in self._slots.items() if roots[slot] != _EMPTY_TREE}
        kept = kept or {None: _EMPTY_TREE}
        self._slots, self._roots.used = {key: slot for slot, key in enumerate(kept)}, 0
        self._roots.add(len(kept))[:] = list(kept.values())
        boxes = self._nodes.array.take(self._roots.array[: len(kept)]).view(np.float64).reshape(len(kept), -1)[:, :6]
        self._top = build_bvh(np.nan_to_num(boxes, posinf=0, neginf=0), np.zeros(len(kept), np.int32))
        if len(self._top) > self._capacity:
            self._first_row, self._capacity = self._nodes.used, 2 * len(self._top)
            self._nodes.add(self._capacity)


@kernel
def _make_empty(nodes: Bvh, index: int, after: int) -> None:
    """Writes a node that no query enters."""
    node = nodes[index]
    node.x0 = node.y0 = node.z0 = np.inf
    node.x1 = node.y1 = node.z1 = -np.inf
    node.groups, node.child, node.after, node.item = 0, after, after, -1


@kernel
def _shift(tree: Bvh, root: int, first_item: int) -> None:
    """Renumbers a tree that was copied to the row `root`."""
    for index in range(len(tree)):
        node = tree[index]
        node.child, node.after = node.child + root, node.after + root
        node.item += first_item if node.item >= 0 else 0


@kernel
def _link(nodes: Bvh, top: Bvh, first_row: int, roots: Ints) -> None:
    """Writes the top tree from `first_row` on, bottom-up, and a copy of its root in row 0."""
    for index in range(len(top) - 1, -1, -1):
        node, slot = nodes[first_row + index], top[index].item
        node.after = first_row + top[index].after if top[index].after < len(top) else _END
        node.child, node.item = roots[slot] if slot >= 0 else first_row + index + 1, -1
        if slot >= 0:
            nodes[nodes[node.child].after].after = node.after
        fit_branch(nodes, node)
    nodes[0].child = nodes[first_row].child
    fit_branch(nodes, nodes[0])
