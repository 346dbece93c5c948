"""A mesh between two changes: its ground, its areas and its links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.jit.records import Records
from navbake.navmesh.carved import Carved
from navbake.polymesh.query_mesh import Network
from navbake.polymesh.search.context import Prices, Scene
from navbake.support.arrays import Ints
from navbake.surface.query_filter import Terms, overlap_price
from navbake.surface.specs import AreaSpec, LinkSpec

View = tuple[Scene, Prices]


@dataclass(eq=False)
class Moment:
    network: Network
    """The next change edits it in place. All else here stays true."""
    carved: Carved
    zones: Sequence[tuple[int, ...]]
    areas: Mapping[int, AreaSpec]
    """By serial."""
    links: Mapping[int, LinkSpec]
    """By serial, in the order of `ways`."""
    handles: tuple[Any, ...]
    ways: Records
    views: dict[Terms, View] = field(default_factory=dict)
    """Those that queries have asked for."""

    def prices(self, terms: Terms) -> Prices:
        areas = dict(zip(self.areas, terms.prices(self.areas.values()), strict=True))
        zones = [overlap_price([areas[serial] for serial in zone if serial in areas]) for zone in self.zones]
        return Prices(zones, terms.prices(self.links.values()))

    def way(self, serial: int) -> Any:
        return self.ways[list(self.links).index(serial)]

    def public(self, polygons: Ints) -> Ints:
        """The ids that users see, of live polygons."""
        found = self.network.ground.polygons[polygons]
        return self.carved.number(found["base"], found["ordinal"])

    def islands_from(self, polygon: int) -> list[int]:
        """The public islands that can be reached from a live polygon, by the links that are enabled."""
        enabled = np.array([link.enabled for link in self.links.values()], bool)
        ways = self.ways[enabled & (self.ways["start_polygon"] >= 0) & (self.ways["end_polygon"] >= 0)]
        tails, heads = (self.carved.islands[self.public(ways[end])] for end in ("start_polygon", "end_polygon"))
        tails, heads = np.append(tails, heads[ways["two_way"]]), np.append(heads, tails[ways["two_way"]])
        reached = self.carved.islands[self.public(np.array([polygon], np.int32))]
        while len(more := np.setdiff1d(heads[np.isin(tails, reached)], reached)):
            reached = np.append(reached, more)
        return list(reached.tolist())
