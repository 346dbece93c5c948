"""The input of a path search: the mesh with its links, and the costs that the query filter gives them."""

import math
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.polymesh.links.table import WITHOUT_LINKS, LinkArrays, LinkCosts
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.lazy_table import MOST_WEIGHTED_CORNERS, LazyTable
from navbake.support.arrays import Ints


class SearchContext(NamedTuple):
    """A mesh at one revision."""

    mesh: QueryMesh
    """Later changes edit it in place, so a finished path never reads it."""
    base: QueryMesh
    """The uncarved mesh. It never changes."""
    links: LinkArrays
    """They are edited in place too."""
    handles: Mapping[int, Any]
    """What `path.links` shows, by a link's key."""
    areas_of: Callable[[int], tuple[Any, ...]]
    """What `path.areas` shows for a zone."""
    polygon_ids: Callable[[Ints, Ints], Ints]
    """From base polygons and the ordinals of their pieces to public polygon ids."""
    resolution: float = 1.0
    """A length below which the shape of the ground does not change a route."""
    validity: Any = None
    """Its `is_valid(points, links)` answers `path.valid`."""
    corridor_of: Callable[[Any], Ints] | None = None
    """Gives `path.polygons`, where users do not see the polygons that were searched."""


class CostTable:
    """The cost factors of zones and links, for one revision; inf excludes. They may not change afterwards."""

    __slots__ = (
        "default_factor",
        "ground_searcher",
        "has_excluded",
        "has_links",
        "is_plain",
        "landmarks",
        "links",
        "lock",
        "zones",
    )

    def __init__(self, zones: ArrayLike, links: LinkCosts = WITHOUT_LINKS) -> None:
        self.zones, self.links = np.array(zones, np.float64), links
        distinct = set(self.zones.tolist())
        self.default_factor = float(self.zones[0])
        self.has_excluded = math.inf in distinct
        self.has_links = links.least_factor < math.inf
        self.is_plain = len(distinct) == 1 and not self.has_excluded and not self.has_links
        self.landmarks = LazyTable(None, MOST_WEIGHTED_CORNERS)
        """Those of the weighted search."""
        self.ground_searcher: Any = None
        self.lock = threading.Lock()
        """Held while `ground_searcher` is built."""

    def by_length(self) -> "CostTable":
        """The same ground at a cost of 1, with no links."""
        return CostTable(np.where(self.zones < math.inf, 1.0, math.inf))
