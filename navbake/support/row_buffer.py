"""An array that grows at its end."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SPARE_ROWS = 256


class RowBuffer:
    """`array` has at least one spare row beyond those `used`. Growing replaces it, and leaves the old one as it was."""

    def __init__(self, dtype: DTypeLike, spare: int = 0) -> None:
        """`spare` is the value of the spare rows."""
        self.array: NDArray[Any] = np.zeros(0, dtype)
        self.used, self._spare = 0, spare
        self.reserve(0)

    def reserve(self, count: int) -> None:
        if self.used + count >= len(self.array):
            larger = np.zeros((3 * (self.used + count) // 2 + _SPARE_ROWS, *self.array.shape[1:]), self.array.dtype)
            larger[: self.used].view(np.uint8)[:] = self.array[: self.used].view(np.uint8)
            if self._spare:
                larger[self.used :] = self._spare
            self.array = larger

    def add(self, count: int) -> NDArray[Any]:
        """A view of that many new rows."""
        self.reserve(count)
        self.used += count
        return self.array[self.used - count : self.used]

    def extend(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Appends contiguous rows, and returns a view of them. numpy would copy records field by field."""
        added = self.add(len(rows))
        added.view(np.uint8)[:] = rows.view(np.uint8)
        return added
