"""Arrays of records (numpy structured arrays), and the growth of one that a kernel fills.

A record reaches a helper as one pointer, so it compiles and runs faster than a tuple of arrays.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = Any
Records = NDArray[Any]


def layout(**fields: str | np.dtype[Any]) -> np.dtype[Any]:
    """An aligned record type. A field is a numpy type code, with an optional count: "f8", "3i4"; or a layout."""
    return np.dtype(list(fields.items()), align=True)


def collect(fill: Callable[..., int], dtype: np.dtype[Any], capacity: int, *arguments: Any) -> Records:
    """What `fill(*arguments, out)` writes, with no cap on its size.

    `fill` returns how many records it wrote. It returns `len(out)` or more if `out` was too small, and is then run
    again with a larger one.
    """
    while True:
        out = np.empty(max(capacity, 64), dtype)
        count = fill(*arguments, out)
        if count < len(out):
            return out[:count]
        capacity = max(2 * len(out), count + 1)


def joined(*parts: Records) -> Records:
    """The arrays end to end. They are copied as bytes, because numpy would copy them field by field."""
    return np.frombuffer(bytearray().join(parts), parts[0].dtype)  # type: ignore[arg-type]
