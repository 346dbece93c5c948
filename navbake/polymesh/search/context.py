"""The input of a path search: the mesh with its links, and the costs that the query filter gives them."""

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
    """Later changes edit it in place, so a finished path never reads it."""
    base: QueryMesh
    """The uncarved mesh. It never changes."""
    links: Records
    handles: tuple[Any, ...]
    """What `path.links` shows for each link."""
    polygon_ids: Callable[[Ints, Ints], Ints]
    """From base polygons and the ordinals of their pieces to public polygon ids."""
    validity: Any = None
    """Its `is_valid(points, links)` answers `path.valid`."""
    corridor_of: Callable[[Any], Ints] | None = None
    """Gives `path.polygons`, where users do not see the polygons that were searched."""


class CostTable:
    """The cost factor of each zone and of each link; inf excludes it. Neither array may change afterwards."""

    __slots__ = ("default_factor", "has_excluded", "has_links", "is_uniform", "links", "zones")

    def __init__(self, zones: ArrayLike, links: ArrayLike) -> None:
        self.zones, self.links = np.array(zones, np.float64), np.array(links, np.float64)
        distinct = set(self.zones.tolist())
        self.default_factor = float(self.zones[0])
        self.has_excluded = np.inf in distinct
        self.is_uniform = len(distinct) == 1 and not self.has_excluded
        self.has_links = len(self.links) > 0 and bool(self.links.min() < np.inf)
