"""Binary search for kernels, where `np.searchsorted` is slow to compile."""

from navbake.jit import helper
from navbake.support.arrays import Longs


@helper
def lower_bound(ascending: Longs, value: int) -> int:
    """The index of the first item that is no less than the value."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low
