"""The arrays `grid.walkable`, `grid.costs` and `grid.terrain`, which pass every write on to the grid."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Write = Callable[[Callable[[NDArray[Any]], Any], Any], None]
"""Takes a function that picks cells from any array of the grid's shape, and their new values."""


class LiveCellArray(np.ndarray[Any, Any]):
    """A live view. Assigning to it or to a slice of it changes the grid; numpy refuses every other way to write.

    Copies, and the results of arithmetic, are ordinary arrays.
    """

    _source: tuple[NDArray[Any], Write] | None = None

    def __new__(cls, source: NDArray[Any], write: Write) -> "LiveCellArray":
        return source.view(cls)

    def __init__(self, source: NDArray[Any], write: Write) -> None:
        self._source = source, write
        self.setflags(write=False)

    def __array_finalize__(self, parent: Any) -> None:
        self._source = getattr(parent, "_source", None)

    def __setitem__(self, key: Any, values: Any) -> None:
        if self._source is None or not self._is_live():
            super().__setitem__(key, values)
        else:
            self._source[1](lambda whole: self._same_view(whole)[key], values)

    def fill(self, value: Any) -> None:
        self[...] = value

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """A ufunc that writes in place is run on a copy, which is then assigned."""
        written = (*options.get("out", ()), *inputs[: method == "at"])
        live = [each for each in written if isinstance(each, LiveCellArray) and LiveCellArray._is_live(each)]
        copies = {id(each): each.copy() for each in live}

        def plain(value: Any) -> Any:
            return copies.get(id(value), np.asarray(value)) if isinstance(value, LiveCellArray) else value

        options = {name: tuple(map(plain, each)) if name == "out" else plain(each) for name, each in options.items()}
        result = getattr(ufunc, method)(*map(plain, inputs), **options)
        for each in live:
            each[...] = copies[id(each)]
        return next((each for each in live if copies[id(each)] is result), result)

    def __reduce__(self) -> Any:
        return self.copy().__reduce__()

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _is_live(self) -> bool:
        """Whether it is still a view of the grid's array. numpy also gives `_source` to some copies."""
        if self._source is None or self.dtype != self._source[0].dtype:
            return False
        return bool(0 <= self.ctypes.data - self._source[0].ctypes.data < self._source[0].nbytes)

    def _same_view(self, whole: NDArray[Any]) -> NDArray[Any]:
        """The view of `whole` that this is of its source. Both are contiguous, and have the same shape."""
        assert self._source is not None
        offset = (self.ctypes.data - self._source[0].ctypes.data) // self.itemsize
        strides = [stride // self.itemsize * whole.itemsize for stride in self.strides]
        return np.ndarray(self.shape, whole.dtype, whole, offset * whole.itemsize, strides)
