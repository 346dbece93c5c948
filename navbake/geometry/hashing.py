"""Well-mixed hashes of integers, inside kernels."""

import numpy as np

from navbake.jit import helper
from navbake.support.arrays import Longs


@helper
def mix(state: int, value: int) -> int:
    """Folds a value into a 64-bit hash, with the finalizer of SplitMix64."""
    bits = np.uint64(state) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(value) + np.uint64(1)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@helper
def hash_row(rows: Longs, row: int) -> int:
    """Of a row of three integers, such as a point's bits."""
    return mix(mix(mix(0, rows[row, 0]), rows[row, 1]), rows[row, 2])
