"""Disjoint sets over an array of parents, for use inside kernels."""

from navbake.jit import helper
from navbake.support.arrays import Ints


@helper
def separate(parents: Ints) -> None:
    """Puts every item in a set of its own."""
    for item in range(len(parents)):
        parents[item] = item


@helper
def root(parents: Ints, item: int) -> int:
    """The lowest item of the set that holds this one."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@helper
def unite(parents: Ints, first: int, second: int) -> None:
    first, second = root(parents, first), root(parents, second)
    parents[max(first, second)] = min(first, second)
