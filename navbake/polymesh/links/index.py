"""The links of a mesh, listed by polygon. Adding, removing or snapping some again costs nothing for the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.heap import ENTRY
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.links.attach import AttachScratch, attach_links
from navbake.polymesh.links.table import ENTERED, LINK, LINK_SIDE, NO_SIDE, ONLY_LEFT, LinkArrays, no_links
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Floats, Ints

Label = tuple[str | None, frozenset[str]]
"""A name and tags."""

_BLOCK = 64
"""This many rows in a row share a box, so that a search by place skips most of them."""
_NO_BOX = np.repeat([np.inf, -np.inf], 3)


class LinkIndex:
    """It is edited in place, and rows are used again. If a method is interrupted, make a new index."""

    def __init__(self) -> None:
        self.arrays = no_links()
        self.labels: dict[Label, int] = {}
        self.labels_by_word: dict[str, dict[Label, int]] = {}
        """Those that have a name or a tag."""
        self.grounded = np.zeros((0, 2), bool)
        """By row: whether the start and the end find any ground."""
        self._boxes, self._block_boxes = np.empty((0, 6)), np.empty((0, 6))
        self._free_rows, self._free_parts = _FreeList(), _FreeList()
        self._least_costs: Floats | None = None

    def label(self, name: str | None, tags: frozenset[str]) -> int:
        """The `label` of a LINK."""
        if (name, tags) not in self.labels:
            for word in tags if name is None else tags | {name}:
                self.labels_by_word.setdefault(word, {})[name, tags] = len(self.labels)
            self.labels[name, tags], self._least_costs = len(self.labels), None
        return self.labels[name, tags]

    @property
    def least_costs(self) -> Floats:
        """By label: the lowest cost factor of its enabled links; infinite if it has none."""
        if self._least_costs is None:
            least, links = np.full(len(self.labels), np.inf), self.arrays.links
            np.minimum.at(least, links["label"][links["enabled"]], links["cost"][links["enabled"]])
            self._least_costs = least
        return self._least_costs

    def add(self, mesh: QueryMesh, links: Records) -> Ints:
        """Adds and attaches LINK records, and returns their rows."""
        rows, capacity = self._free_rows.take(len(links)), self._free_rows.capacity
        self.arrays = self.arrays._replace(links=_grown(self.arrays.links, capacity, np.zeros(1, LINK)))
        self.grounded, self._boxes = _grown(self.grounded, capacity, False), _grown(self._boxes, capacity, _NO_BOX)
        self._block_boxes = _grown(self._block_boxes, capacity // _BLOCK, _NO_BOX)
        self.arrays.links[rows] = links
        self.arrays.links["first_part"][rows] = NO_SIDE
        points = np.stack([links[name] for name in ("start_a", "start_b", "end_a", "end_b")])
        reach = np.maximum(links["snap"], links["plan_snap"])[:, None] + 2 * mesh.detail.tolerance
        self._set_boxes(rows, np.hstack([points.min(axis=0) - reach, points.max(axis=0) + reach]))
        self._attach(mesh, rows)
        return rows

    def remove(self, rows: Ints) -> None:
        self._detach(rows)
        self.arrays.links["enabled"][rows] = False
        self._set_boxes(rows, _NO_BOX)
        self._free_rows.give(rows)

    def follow(self, mesh: QueryMesh, boxes: Floats) -> None:
        """Snaps links again after polygons have come or gone. `boxes`, (n, 6), must hold all of those polygons."""
        if len(rows := self.near(boxes)):
            self._detach(rows)
            self._attach(mesh, rows)
        else:
            first_side = _grown(self.arrays.first_side, len(mesh.detail.polygons), NO_SIDE)
            self.arrays = self.arrays._replace(first_side=first_side)

    def near(self, boxes: Floats) -> Ints:
        """The rows of the links that could reach into any of the boxes."""
        rows = np.empty(len(self._boxes), np.int32)
        return rows[: _list_near(self._block_boxes, self._boxes, np.ascontiguousarray(boxes), rows)]

    def parts(self, row: int) -> Records:
        """(parts, 2): the sides of a link, in the order of t."""
        sides, side, found = self.arrays.sides, int(self.arrays.links["first_part"][row]), []
        while side != NO_SIDE:
            found.append(side // 2)
            side = int(sides["next_part"][side])
        return sides.reshape(-1, 2)[found]

    def _set_boxes(self, rows: Ints, boxes: Floats) -> None:
        self._boxes[rows], self._least_costs = boxes, None
        blocks = np.unique(rows // _BLOCK)
        within = self._boxes.reshape(-1, _BLOCK, 6)[blocks]
        self._block_boxes[blocks] = np.hstack([within[..., :3].min(axis=1), within[..., 3:].max(axis=1)])

    def _detach(self, rows: Ints) -> None:
        freed = np.empty(len(self.arrays.sides) // 2, np.int32)
        self._free_parts.give(freed[: _unlist(self.arrays, rows, freed)])

    def _attach(self, mesh: QueryMesh, rows: Ints) -> None:
        links, sides, first_side = self.arrays
        grounded, found, count = np.empty((len(rows), 2), bool), np.empty(0, LINK_SIDE), 0
        while count >= len(found):
            found = np.empty(2 * count + 8 * len(rows) + 1024, LINK_SIDE)
            scratch = AttachScratch(new_stack(), np.empty(len(found) // 2, ENTRY))
            count = attach_links(mesh, links, rows, scratch, grounded, found)
        self.grounded[rows], parts, unused = grounded, self._free_parts.take(count // 2), np.zeros(1, LINK_SIDE)
        unused["polygon"] = -1
        sides = _grown(sides, 2 * self._free_parts.capacity, unused)
        sides.reshape(-1, 2)[parts] = found[:count].reshape(-1, 2)
        self.arrays = LinkArrays(links, sides, _grown(first_side, len(mesh.detail.polygons), NO_SIDE))
        _list(self.arrays, parts)


class _FreeList:
    """The rows of an array that are not in use. Its capacity grows by whole blocks."""

    def __init__(self) -> None:
        self.capacity, self._rows, self._count = 0, np.empty(0, np.int32), 0

    def take(self, count: int) -> Ints:
        if count > self._count:
            capacity = _BLOCK * ((self.capacity * 5 // 4 + count) // _BLOCK + 1)
            added = np.arange(capacity - 1, self.capacity - 1, -1, dtype=np.int32)
            self._rows, self._count = np.concatenate([added, self._rows]), self._count + len(added)
            self.capacity = capacity
        self._count -= count
        return self._rows[self._count : self._count + count][::-1].copy()

    def give(self, rows: Ints) -> None:
        self._rows[self._count : self._count + len(rows)] = rows[::-1]
        self._count += len(rows)


def _grown(array: NDArray[Any], rows: int, fill: Any) -> NDArray[Any]:
    if rows <= len(array):
        return array
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    larger[: len(array)], larger[len(array) :] = array, fill
    return larger


@kernel
def _list_near(block_boxes: Floats, link_boxes: Floats, boxes: Floats, out: Ints) -> int:
    count = 0
    for block in range(len(block_boxes)):
        if _touches_any(block_boxes, block, boxes):
            for row in range(block * _BLOCK, (block + 1) * _BLOCK):
                out[count] = row
                count += _touches_any(link_boxes, row, boxes)
    return count


@helper
def _touches_any(own: Floats, row: int, boxes: Floats) -> bool:
    for other in range(len(boxes)):
        touches = True
        for axis in range(3):
            touches &= own[row, axis] < boxes[other, axis + 3] and own[row, axis + 3] > boxes[other, axis]
        if touches:
            return True
    return False


@kernel
def _list(arrays: LinkArrays, parts: Ints) -> None:
    """Puts new parts on the lists of their links and their polygons."""
    links, sides, first_side = arrays
    for slot in range(len(parts) - 1, -1, -1):
        start = 2 * parts[slot]
        link = links[sides[start].link]
        sides[start].next_part, link.first_part = link.first_part, start
        for side in (start, start + 1):
            polygon, which = sides[side].polygon, _list_of(arrays, side)
            sides[side].next, first_side[polygon, which] = first_side[polygon, which], side


@kernel
def _unlist(arrays: LinkArrays, rows: Ints, freed: Ints) -> int:
    """Takes the parts of these links off all lists, writes them to `freed`, and returns their count."""
    (links, sides, first_side), count = arrays, 0
    for slot in range(len(rows)):
        link = links[rows[slot]]
        while link.first_part != NO_SIDE:
            start = link.first_part + 0
            for side in (start, start + 1):
                polygon, which = sides[side].polygon, _list_of(arrays, side)
                before = first_side[polygon, which]
                if before == side:
                    first_side[polygon, which] = sides[side].next
                else:
                    while sides[before].next != side:
                        before = sides[before].next
                    sides[before].next = sides[side].next
                sides[side].polygon = -1
            freed[count], count, link.first_part = start // 2, count + 1, sides[start].next_part
    return count


@helper
def _list_of(arrays: LinkArrays, side: int) -> int:
    return ONLY_LEFT if side & 1 and not arrays.links[arrays.sides[side].link].two_way else ENTERED
