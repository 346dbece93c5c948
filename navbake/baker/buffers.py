"""Keeps a tile's arrays close together on the heap.

The unused end of a buffer costs no memory by itself. But it pushes later arrays out to fresh pages, and to other ones
in each tile, which raises the peak memory of a bake.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from navbake.jit.records import Records, collect


def trimmed(buffer: Records, count: int) -> Records:
    """Frees all but the first records of an array. No view of it may be used afterwards."""
    buffer.resize(count, refcheck=False)
    return buffer


def collect_trimmed(fill: Callable[..., int], dtype: np.dtype[Any], capacity: int, *arguments: Any) -> Records:
    """`collect`, for a large result."""
    found: Any = collect(fill, dtype, capacity, *arguments)
    return trimmed(found.base, len(found))
