"""An array of a grid's cells that passes every write on to the grid."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Write = Callable[[Callable[[NDArray[Any]], Any], Any], None]
"""Takes a function that picks cells from any array of the grid's shape, and their new values."""


class Layer(np.ndarray[Any, Any]):
    """A live view. Assigning to it or to a slice of it changes the grid; numpy refuses every other way to write.

    Copies, and the results of arithmetic, are ordinary arrays.
    """

    _source: tuple[NDArray[Any], Write] | None = None

    def __array_finalize__(self, parent: Any) -> None:
        self._source = getattr(parent, "_source", None)

    def __setitem__(self, key: Any, values: Any) -> None:
        if self._source is None or not self._is_live:
            super().__setitem__(key, values)
        else:
            self._source[1](lambda whole: self._same_view(whole)[key], values)

    def fill(self, value: Any) -> None:
        self[...] = value

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        live = [each for each in (*options.get("out", ()), *inputs[: method == "at"]) if _is_live(each)]
        drafts = {id(each): each.copy() for each in live}

        def plain(value: Any) -> Any:
            return drafts.get(id(value), np.asarray(value)) if isinstance(value, Layer) else value

        options = {name: tuple(map(plain, each)) if name == "out" else plain(each) for name, each in options.items()}
        result = getattr(ufunc, method)(*map(plain, inputs), **options)
        for each in live:
            each[...] = drafts[id(each)]
        return next((each for each in live if drafts[id(each)] is result), result)

    def __reduce__(self) -> Any:
        return self.copy().__reduce__()

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    @property
    def _is_live(self) -> bool:
        return self._source is not None and self.dtype == self._source[0].dtype and _within(self, self._source[0])

    def _same_view(self, whole: NDArray[Any]) -> NDArray[Any]:
        """What this is of its source, of another contiguous array of the same shape."""
        assert self._source is not None
        offset = (self.ctypes.data - self._source[0].ctypes.data) // self.itemsize
        strides = [stride // self.itemsize * whole.itemsize for stride in self.strides]
        return np.ndarray(self.shape, whole.dtype, whole, offset * whole.itemsize, strides)


def layer_of(source: NDArray[Any], write: Write) -> Layer:
    layer = source.view(Layer)
    layer._source = source, write
    layer.setflags(write=False)
    return layer


def _is_live(value: object) -> bool:
    return isinstance(value, Layer) and value._is_live


def _within(view: NDArray[Any], source: NDArray[Any]) -> bool:
    return bool(source.ctypes.data <= view.ctypes.data < source.ctypes.data + source.nbytes)
