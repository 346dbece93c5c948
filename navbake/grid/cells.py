"""A grid's own cells, apart from its obstacles and areas, and the edits of them that can still be undone."""

import itertools
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.errors import SettingsError
from navbake.grid.arguments import Names, checked_costs, checked_flags, checked_names
from navbake.support.arrays import Flags, Floats, Ints

Block = tuple[slice, slice]
"""Rows and columns."""
Kind = Literal["walkable", "costs", "terrain"]

_CHECKS: dict[Kind, Callable[[object], NDArray[Any]]] = {
    "walkable": lambda values: checked_flags("walkable", values),
    "costs": checked_costs,
    "terrain": checked_names,
}


class _Edit(NamedTuple):
    kind: Kind
    cells: Ints
    before: NDArray[Any]
    names: frozenset[str]
    """The terrain names that were known before it."""
    serial: int


class Cells:
    """Callers hold the surface's lock."""

    def __init__(self, walkable: Flags, costs: Floats, terrain: Names, names: Iterable[str]) -> None:
        self.walkable: Flags = np.array(walkable, order="C")
        self.costs: Floats = np.array(costs, order="C")
        self.terrain: Names = np.array(terrain, order="C")
        self.names = frozenset(names)
        """Every terrain name that was ever given, so that a unit's prices outlive the last cell of a kind."""
        self.on_change: Callable[[Block], None] = lambda block: None
        self.open_edits: list[_Edit] = []
        self._serials = itertools.count()

    def write(self, kind: Kind, pick: Callable[[NDArray[Any]], Any], values: object) -> None:
        checked = _CHECKS[kind](values)
        try:
            cells = np.asarray(pick(self._numbers))
            checked = np.broadcast_to(checked, cells.shape).ravel()
        except (IndexError, ValueError) as error:
            raise SettingsError(f"{kind} has shape {self.walkable.shape}, and cannot be set so: {error}") from None
        cells, flat = cells.ravel(), getattr(self, kind).reshape(-1)
        differs = flat[cells] != checked
        if differs.any():
            self.open_edits.append(_Edit(kind, cells[differs], flat[cells[differs]], self.names, next(self._serials)))
            if kind == "terrain":
                self.names = self.names.union(checked[differs].tolist()) - {""}
            self._put(kind, cells[differs], checked[differs])

    def mark(self) -> int:
        return len(self.open_edits)

    def undo(self, mark: int) -> None:
        while len(self.open_edits) > mark:
            kind, cells, before, self.names, _ = self.open_edits[-1]
            self._put(kind, cells, before)
            self.open_edits.pop()

    def commit(self) -> bool:
        edits, self.open_edits = self.open_edits, []
        for kind in {edit.kind for edit in edits}:
            cells = np.concatenate([edit.cells for edit in edits if edit.kind == kind])
            before = np.concatenate([edit.before for edit in edits if edit.kind == kind])
            cells, firsts = np.unique(cells, return_index=True)
            if (getattr(self, kind).reshape(-1)[cells] != before[firsts]).any():
                return True
        return False

    @cached_property
    def _numbers(self) -> Ints:
        return np.arange(self.walkable.size, dtype=np.int32).reshape(self.walkable.shape)

    def _put(self, kind: Kind, cells: Ints, values: NDArray[Any]) -> None:
        rows, columns = np.divmod(cells, self.walkable.shape[1])
        self.on_change((slice(int(rows.min()), int(rows.max()) + 1), slice(int(columns.min()), int(columns.max()) + 1)))
        getattr(self, kind).reshape(-1)[cells] = values
