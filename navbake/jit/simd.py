"""Minima and maxima over contiguous rows of LANES float32, none of them NaN.

The patched compiler does not vectorize loops, so it gets these as vector instructions, which give the same results.
"""

import numba
import numpy as np

from navbake.jit import STOCK, helper
from navbake.support.arrays import Floats

LANES = 16


@helper
def raise_to_lower(target: Floats, one: Floats, shift: float, other: Floats, other_shift: float) -> None:
    """Raises `target` to the lower of two shifted rows."""
    for lane in range(LANES):
        target[lane] = max(target[lane], min(one[lane] + np.float32(shift), other[lane] + np.float32(other_shift)))


@helper
def lower_to_higher(target: Floats, one: Floats, shift: float, other: Floats, other_shift: float) -> None:
    """Lowers `target` to the higher of two shifted rows."""
    for lane in range(LANES):
        target[lane] = min(target[lane], max(one[lane] + np.float32(shift), other[lane] + np.float32(other_shift)))


@helper
def max_difference(one: Floats, other: Floats) -> float:
    most = one[0] - other[0]
    for lane in range(1, LANES):
        most = max(most, one[lane] - other[lane])
    return float(most)


if not (STOCK or numba.config.DISABLE_JIT):
    from navbake.jit.patched import vector_intrinsics

    raise_to_lower, lower_to_higher, max_difference = vector_intrinsics(LANES)
