"""Searches sorted arrays inside kernels, where `np.searchsorted` is slow to compile."""

from navbake.jit import helper
from navbake.support.arrays import Longs


@helper
def lower_bound(rising: Longs, value: int) -> int:
    """The index of the first item that is no less than the value."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low
