"""A mesh between two changes: its ground, its areas and its links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.jit.records import Records
from navbake.navmesh.carved import Carved
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.support.arrays import Ints
from navbake.surface.query_filter import QueryFilter, overlap_cost
from navbake.surface.specs import AreaSpec, LinkSpec

View = tuple[SearchContext, CostTable]


@dataclass(eq=False)
class MeshState:
    mesh: QueryMesh
    """The next change edits it in place. All else here stays true."""
    carved: Carved
    zones: Sequence[tuple[int, ...]]
    areas: Mapping[int, AreaSpec]
    """By serial."""
    links: Mapping[int, LinkSpec]
    """By serial, in the order of `ways`."""
    handles: tuple[Any, ...]
    ways: Records
    views: dict[QueryFilter, View] = field(default_factory=dict)
    """Those that queries have asked for."""

    def prices(self, query_filter: QueryFilter) -> CostTable:
        areas = dict(zip(self.areas, query_filter.costs_of(self.areas.values()), strict=True))
        zones = [overlap_cost([areas[serial] for serial in zone if serial in areas]) for zone in self.zones]
        return CostTable(zones, query_filter.costs_of(self.links.values()))

    def way(self, serial: int) -> Any:
        return self.ways[list(self.links).index(serial)]

    def public(self, polygons: Ints) -> Ints:
        """The ids that users see, of live polygons."""
        found = self.mesh.detail.polygons[polygons]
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
