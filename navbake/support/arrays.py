"""Names for the array types that stages hand to each other, and the offsets of ranges in them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]


def starts(counts: Ints | Longs) -> Ints:
    """The offsets of consecutive ranges of these lengths, and then the end of the last."""
    offsets = np.zeros(len(counts) + 1, np.int32)
    offsets[1:] = np.cumsum(counts)
    return offsets


def ranges(firsts: Ints | Longs, counts: Ints | Longs) -> Longs:
    """The indices of these ranges, end to end."""
    return np.repeat(firsts.astype(np.int64) - starts(counts)[:-1], counts) + np.arange(counts.sum(dtype=np.int64))
