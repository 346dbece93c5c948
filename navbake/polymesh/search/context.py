"""What a route is found in, and at what prices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.jit.records import Records
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints


class SearchContext(NamedTuple):
    """A mesh at one revision."""

    mesh: QueryMesh
    """Later changes edit it in place, so a path never reads it."""
    base: QueryMesh
    """That of the uncarved mesh. It never changes."""
    links: Records
    handles: tuple[Any, ...]
    """What `path.links` shows for each way."""
    number: Callable[[Ints, Ints], Ints]
    """From base polygons and the ordinals of their pieces to public polygon ids."""
    validity: Any = None
    """Its `is_valid(path)` answers `path.valid`."""


class CostTable:
    """The cost of each zone and of each link; inf bans it. Neither array may change afterwards."""

    __slots__ = ("has_bans", "has_links", "is_even", "links", "plain", "zones")

    def __init__(self, zones: ArrayLike, links: ArrayLike) -> None:
        self.zones, self.links = np.array(zones, np.float64), np.array(links, np.float64)
        distinct = set(self.zones.tolist())
        self.plain = float(self.zones[0])
        self.has_bans = np.inf in distinct
        self.is_even = len(distinct) == 1 and not self.has_bans
        self.has_links = len(self.links) > 0 and bool(self.links.min() < np.inf)
