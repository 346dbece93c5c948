"""Keeps a tile's arrays close together on the heap.

The unused end of a buffer costs no memory by itself. But it pushes later arrays out to fresh pages, and to other ones
in each tile, which raises the peak memory of a bake.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from navbake.jit.records import Records, collect, joined


def trimmed(buffer: Records, count: int) -> Records:
    """Frees all but the first records of an array. No view of it may be used afterwards."""
    buffer.resize(count, refcheck=False)
    return buffer


def collect_trimmed(fill: Callable[..., int], dtype: np.dtype[Any], capacity: int, *arguments: Any) -> Records:
    """`collect`, for a large result."""
    found: Any = collect(fill, dtype, capacity, *arguments)
    return trimmed(found.base, len(found))


def with_room(count: int, dtype: np.dtype[Any]) -> Records:
    """An empty array that `appended` can lengthen by a quarter without a copy."""
    return np.empty(count + count // 4, dtype)[:count]


def appended(records: Records, more: Records) -> Records:
    """`joined`, in the room of an array that `with_room` made. It overwrites the room, so pass no part of one."""
    buffer, count = records.base, len(records) + len(more)
    if not len(more):
        return records
    if not isinstance(buffer, np.ndarray) or buffer.dtype != records.dtype or len(buffer) < count:
        return joined(records, more)
    np.frombuffer(buffer[len(records) : count], np.uint8)[:] = np.frombuffer(more, np.uint8)
    return buffer[:count]
