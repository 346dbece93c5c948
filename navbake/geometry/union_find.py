"""Union-find with path halving, over an array of parents, for use inside kernels."""

from navbake.jit import helper
from navbake.support.arrays import Ints


@helper
def make_sets(parents: Ints) -> None:
    """Puts every item in a set of its own."""
    for item in range(len(parents)):
        parents[item] = item


@helper
def find_root(parents: Ints, item: int) -> int:
    """The lowest item of the set that holds this one."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@helper
def union(parents: Ints, first: int, second: int) -> None:
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)
