"""Thins out points that share a cell, until an engine that keys edges by cell joins the right ones."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from navbake.formats.engines.plan import Place, apart, turn
from navbake.formats.engines.welded.edits import Edit
from navbake.formats.engines.welded.keys import Key, Keying
from navbake.formats.engines.welded.sheet import Sheet
from navbake.formats.engines.welded.slivers import plump
from navbake.settings import Point

_REACH = 1.5
"""In cells: the furthest that one edit takes a point."""
_STRIDES = 0.1, 0.25, 0.5, 0.75, 1.05, 1.45
"""In cells: the moves that are tried in each direction."""
_AXES = (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)
_LIFTS = -1.004, -0.004, 1.004, 2.004
"""In cells, from the bottom of a point's own: the heights that it may be lowered or raised to."""


class Price(NamedTuple):
    """The most that one edit may cost."""

    height: float
    lift: float
    """In height, for an edit that does nothing else."""
    area: float


class Mender:
    """Each edit leaves fewer points that share a cell, so mending always ends."""

    def __init__(self, sheet: Sheet, keying: Keying, slack: float, least_width: float, flip_error: float) -> None:
        self._sheet, self._keying, self._slack, self._least_width = sheet, keying, slack, least_width
        self._flip_error = flip_error
        self._keys = {point: keying.key(sheet.points[point]) for point, star in enumerate(sheet.stars) if star}
        self._cells: defaultdict[Key, set[int]] = defaultdict(set)
        for point, key in self._keys.items():
            self._cells[key].add(point)
        self.errors: list[tuple[float, Point]] = []
        """How far each edit away from steps left the ground, and where."""

    def mend(self, price: Price) -> None:
        """Merges points where it can, since that leaves the most room, and moves them where it cannot."""
        for remedies in ([self._merge], [self._merge, self._move, self._lift]):
            mended = True
            while mended:
                crowded = sorted(point for cell in self._cells.values() if len(cell) > 1 for point in cell)
                if len(remedies) > 1:
                    plump(self._sheet, filter(self._clashes, crowded), self._least_width, self._flip_error)
                edits = [any(remedy(each, price) for remedy in remedies) for each in crowded if self._clashes(each)]
                mended = any(edits)

    def settle(self) -> None:
        """Moves each point to where the engine will round it, or as near there as gains no ground."""
        cell = self._keying.cell
        for point, (column, _, row) in list(self._keys.items()):
            edit, old = Edit(self._sheet, point), self._sheet.points[point]
            steps = range(-2, 3) if edit.outline else range(-1, 2)
            places = [((column + x) * cell, (y - row) * cell) for x, y in itertools.product(steps, steps)]
            places.sort(key=lambda place: apart(place, old))
            any(self._try(edit, place, Price(edit.height(old)[1] + cell / 4, 0.0, math.inf), True) for place in places)

    def _clashes(self, point: int) -> bool:
        """Whether one of its edges has the key of another edge."""
        sheet, keys = self._sheet, self._keys
        if point not in keys or len(self._cells[keys[point]]) == 1:
            return False
        near = {keys[other] for other in sheet.neighbours(point)}
        rivals = self._cells[keys[point]] - {point}
        return any(keys[other] in near for rival in rivals for other in sheet.neighbours(rival))

    def _merge(self, point: int, price: Price) -> bool:
        sheet, here, reach = self._sheet, self._sheet.points[point], _REACH * self._keying.cell
        for distance, other in sorted((apart(here, sheet.points[each]), each) for each in sheet.neighbours(point)):
            if distance > reach:
                break
            if sheet.can_merge(point, other):
                edit = Edit(sheet, point, other)
                places = [sheet.points[other], *(each for each in self._mitre(edit) if apart(each, here) <= reach)]
                if any(self._try(edit, place, price) for place in places):
                    return True
        return False

    def _mitre(self, edit: Edit) -> Iterator[Place]:
        """Where the outline before and after an edge would meet. Round a corner, that keeps the clearance."""
        outer = [edge for edge in edit.outline if set(edge) != set(edit.moved)]
        if len(edit.outline) == 3:
            a, b, c, d = (self._sheet.points[point] for edge in outer for point in edge)
            if gap := turn(c, d, a) - turn(c, d, b):
                share = turn(c, d, a) / gap
                yield a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share

    def _move(self, point: int, price: Price) -> bool:
        """Along an edge, a point keeps to its crease or its wall."""
        sheet, edit = self._sheet, Edit(self._sheet, point)
        x, y, _ = here = sheet.points[point]
        directions = list(_AXES)
        for other in (sheet.points[each] for each in sorted(sheet.neighbours(point))):
            if length := apart(here, other):
                dx, dy = (other[0] - x) / length, (other[1] - y) / length
                directions += [(dx, dy), (-dx, -dy)]
        strides = [stride * self._keying.cell for stride in _STRIDES]
        places = [(x + dx * stride, y + dy * stride) for stride in strides for dx, dy in directions]
        if edit.outline:
            places.sort(
                key=lambda place: max(edit.ground_lost(place, self._slack, self._keying.cell) or 0.0, self._slack)
            )
        return any(self._try(edit, place, price) for place in places)

    def _lift(self, point: int, price: Price) -> bool:
        """Into the cell above or below. It is all that is left where a passage is narrower than a cell."""
        edit, (x, y, _) = Edit(self._sheet, point), self._sheet.points[point]
        (ground, spread), bottom = edit.height((x, y)), self._keys[point][1] - self._keying.offset
        heights = [(bottom + side) * self._keying.cell for side in _LIFTS]
        for error, z in sorted((abs(z - ground) + spread, z) for z in heights):
            if error <= price.lift and not self._cells.get(self._keying.key((x, y, z))):
                self._apply(edit, (x, y, z), error)
                return True
        return False

    def _try(self, edit: Edit, place: Place, price: Price, may_stay: bool = False) -> bool:
        lost = edit.ground_lost(place, self._slack, self._keying.cell)
        if lost is None or lost > price.area:
            return False
        z, error = edit.height(place)
        if error > price.height:
            return False
        new, last = (place[0], place[1], z), edit.moved[-1]
        key = self._keying.key(new)
        stays = key == self._keys[last] and (may_stay or len(edit.moved) == 2)
        if not (stays or self._cells.get(key, set()) <= set(edit.moved[:-1])):
            return False
        if not edit.keeps_shape(place, self._least_width):
            return False
        self._apply(edit, new, error)
        return True

    def _apply(self, edit: Edit, new: Point, error: float) -> None:
        sheet, kept = self._sheet, edit.moved[-1]
        if not sheet.at_steps.isdisjoint(edit.moved):
            sheet.at_steps.add(kept)
        else:
            self.errors.append((error, new))
        for point in edit.moved:
            self._cells[self._keys.pop(point)].remove(point)
        if len(edit.moved) == 2:
            sheet.merge(*edit.moved)
        sheet.points[kept], self._keys[kept] = new, self._keying.key(new)
        self._cells[self._keys[kept]].add(kept)
