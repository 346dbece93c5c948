"""Makes each change to a crowd all or nothing: it saves what the change may alter, and restores that unless it ends."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from navbake.crowd.arguments import CrowdFrame
from navbake.crowd.simulation import Simulation
from navbake.jit.records import Records
from navbake.support.arrays import Ints
from navbake.support.lock import ReadWriteLock, WriteHold

_Bytes = NDArray[np.uint8]


class Backup:
    """Keeps the memory that all agents are saved to. Mapping it anew would take a tenth of a large crowd's step."""

    def __init__(self) -> None:
        self._bytes = np.empty(0, np.uint8)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Backup, ()

    def copy_of(self, view: _Bytes) -> _Bytes:
        """It is valid until the next call."""
        if len(self._bytes) < view.size:
            self._bytes = np.empty(view.size * 5 // 4, np.uint8)
        saved = self._bytes[: view.size].reshape(view.shape)
        saved[:] = view
        return saved


class Transaction(WriteHold):
    """The context manager of one change, to the agents in `rows`; or with None, to any agent and to the queue.

    The parts of a simulation alter their attributes, lists and dicts, and the records that are saved here. They
    replace any other array, or only append to it.
    """

    _is_open = False

    def __init__(
        self, lock: ReadWriteLock, simulation: Simulation, frame: CrowdFrame, backup: Backup, rows: Ints | None
    ) -> None:
        super().__init__(lock)
        self._simulation, self._frame, self._backup, self._rows = simulation, frame, backup, rows

    def begin(self) -> None:
        simulation, rows = self._simulation, self._rows
        table, planner = simulation.table, simulation.planner
        parts = [simulation, self._frame, table, planner, simulation.field_follower, simulation.links]
        self._records = [_saved(table.agents, rows, self._backup.copy_of), _saved(table.routes, rows)]
        if rows is None:
            parts += [planner.queue, planner.store, simulation.passages, simulation.detours]
            self._records += [
                _saved(each, None) for each in (simulation.passages.records, *simulation.obstacles.values())
            ]
        self._attributes = [(part, vars(part).copy()) for part in parts]
        values = [value for _, attributes in self._attributes for value in attributes.values()]
        self._dicts = [(value, value.copy()) for value in values if isinstance(value, dict)]
        self._lists = [(value, value.copy()) for value in values if isinstance(value, list)]
        self._is_open = True

    def end(self, succeeded: bool) -> None:
        self._is_open = self._is_open and not succeeded

    def close(self) -> None:
        if not self._is_open:
            return
        for part, attributes in self._attributes:
            vars(part).update(attributes)
        for mapping, items in self._dicts:
            mapping.clear()
            mapping.update(items)
        for sequence, values in self._lists:
            sequence[:] = values
        for records, rows, before in self._records:
            records[rows] = before
        self._simulation.table.refit()
        self._is_open = False


def _saved(
    records: Records, rows: Ints | None, copy: Callable[[_Bytes], _Bytes] = np.copy
) -> tuple[_Bytes, Ints | slice, _Bytes]:
    """Records as rows of bytes, which numpy copies much faster; the rows to save; and a copy of those."""
    view = records.view(np.uint8).reshape(len(records), records.itemsize)
    return (view, slice(None), copy(view)) if rows is None else (view, rows, view[rows])
