"""A grid's own arrays, without its obstacles and areas, and the journal of edits that can still be undone."""

import itertools
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.errors import SettingsError
from navbake.grid.arguments import Names, checked_costs, checked_flags, checked_names
from navbake.support.arrays import Flags, Floats, Ints

CellBlock = tuple[slice, slice]
"""Rows and columns."""
ArrayName = Literal["walkable", "costs", "terrain"]

_CHECKS: dict[ArrayName, Callable[[object], NDArray[Any]]] = {
    "walkable": lambda values: checked_flags("walkable", values),
    "costs": checked_costs,
    "terrain": checked_names,
}


class CellFootprint(NamedTuple):
    """The cells that a shape covers: a mask over a block."""

    block: CellBlock
    covered: Flags


class _CellEdit(NamedTuple):
    array: ArrayName
    cells: Ints
    before: NDArray[Any]
    names: frozenset[str]
    """The terrain names that were known before it."""
    serial: int


class EditableCells:
    """The `Journal` of a grid's change log. Callers hold the surface's lock."""

    def __init__(self, walkable: Flags, costs: Floats, terrain: Names, names: Iterable[str]) -> None:
        self.walkable: Flags = np.array(walkable, order="C")
        self.costs: Floats = np.array(costs, order="C")
        self.terrain: Names = np.array(terrain, order="C")
        self.names = frozenset(names)
        """Every terrain name that was ever given, so that a query filter stays valid when a name's last cell goes."""
        self.on_change: Callable[[CellBlock], None] = lambda block: None
        self.open_edits: list[_CellEdit] = []
        self._serials = itertools.count()

    def write(self, array: ArrayName, pick: Callable[[NDArray[Any]], Any], values: object) -> None:
        """Checks the values, and assigns them to the cells that `pick` selects from an array of the grid's shape."""
        checked = _CHECKS[array](values)
        try:
            cells = np.asarray(pick(self._indices))
            checked = np.broadcast_to(checked, cells.shape).ravel()
        except (IndexError, ValueError) as error:
            raise SettingsError(f"{array} has shape {self.walkable.shape}, and cannot be set so: {error}") from None
        cells, flat = cells.ravel(), getattr(self, array).reshape(-1)
        differs = flat[cells] != checked
        cells, checked = cells[differs], checked[differs]
        if len(cells):
            self.open_edits.append(_CellEdit(array, cells, flat[cells], self.names, next(self._serials)))
            if array == "terrain":
                self.names = self.names.union(checked.tolist()) - {""}
            self._put(array, cells, checked)

    def mark(self) -> int:
        return len(self.open_edits)

    def undo(self, mark: int) -> None:
        while len(self.open_edits) > mark:
            array, cells, before, self.names, _ = self.open_edits[-1]
            self._put(array, cells, before)
            self.open_edits.pop()

    def forget(self) -> None:
        self.open_edits = []

    def differs(self) -> bool:
        edits = self.open_edits
        for array in {edit.array for edit in edits}:
            cells = np.concatenate([edit.cells for edit in edits if edit.array == array])
            before = np.concatenate([edit.before for edit in edits if edit.array == array])
            cells, firsts = np.unique(cells, return_index=True)
            if (getattr(self, array).reshape(-1)[cells] != before[firsts]).any():
                return True
        return False

    @cached_property
    def _indices(self) -> Ints:
        return np.arange(self.walkable.size, dtype=np.int32).reshape(self.walkable.shape)

    def _put(self, array: ArrayName, cells: Ints, values: NDArray[Any]) -> None:
        rows, columns = np.divmod(cells, self.walkable.shape[1])
        self.on_change((slice(int(rows.min()), int(rows.max()) + 1), slice(int(columns.min()), int(columns.max()) + 1)))
        getattr(self, array).reshape(-1)[cells] = values
