"""A mesh as it is between two changes: its query mesh, its areas and its snapped links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.jit.records import Records
from navbake.navmesh.carved import CarvedMesh
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.support.arrays import Ints
from navbake.surface.query_filter import QueryFilter, overlap_cost
from navbake.surface.specs import AreaSpec, LinkSpec

FilteredContext = tuple[SearchContext, CostTable]


@dataclass(eq=False)
class MeshState:
    mesh: QueryMesh
    """The next change edits it in place. All else here stays true."""
    carved: CarvedMesh
    zones: Sequence[tuple[int, ...]]
    """A zone is the ground under one set of areas. These are the serials of each zone's areas."""
    areas: Mapping[int, AreaSpec]
    """By serial."""
    links: Mapping[int, LinkSpec]
    """By serial, in the order of `snapped_links`."""
    handles: tuple[Any, ...]
    snapped_links: Records
    """OFF_MESH_LINK records."""
    contexts: dict[QueryFilter, FilteredContext] = field(default_factory=dict)
    """By the filters that queries have used."""

    def costs(self, query_filter: QueryFilter) -> CostTable:
        if known := self.contexts.get(query_filter):
            return known[1]
        areas = dict(zip(self.areas, query_filter.costs_of(self.areas.values()), strict=True))
        zones = [overlap_cost([areas[serial] for serial in zone if serial in areas]) for zone in self.zones]
        return CostTable(zones, query_filter.costs_of(self.links.values()))

    def snapped_link(self, serial: int) -> Any:
        return self.snapped_links[list(self.links).index(serial)]

    def public_ids(self, polygons: Ints) -> Ints:
        """The ids that users see, of live polygons."""
        found = self.mesh.detail.polygons[polygons]
        return self.carved.polygon_ids(found["base"], found["ordinal"])

    def linked_islands(self) -> tuple[Ints, Ints]:
        """The public islands that each enabled link leads from and to."""
        enabled = np.array([link.enabled for link in self.links.values()], bool)
        links = self.snapped_links
        links = links[enabled & (links["start_polygon"] >= 0) & (links["end_polygon"] >= 0)]
        tails, heads = (self.carved.islands[self.public_ids(links[end])] for end in ("start_polygon", "end_polygon"))
        return np.append(tails, heads[links["two_way"]]), np.append(heads, tails[links["two_way"]])

    def islands_from(self, polygon: int) -> list[int]:
        """The public islands that can be reached from a live polygon, by the links that are enabled."""
        tails, heads = self.linked_islands()
        reached = self.carved.islands[self.public_ids(np.array([polygon], np.int32))]
        while len(more := np.setdiff1d(heads[np.isin(tails, reached)], reached)):
            reached = np.append(reached, more)
        return list(reached.tolist())
