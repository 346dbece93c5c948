"""A mesh as it is between two changes: its query mesh, its areas and its snapped links."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.navmesh.carved import CarvedMesh
from navbake.navmesh.links import MeshLinks
from navbake.polymesh.links.table import usable_sides
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.support.arrays import Ints
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter, overlap_cost
from navbake.surface.specs import AreaSpec

FilteredContext = tuple[SearchContext, CostTable]


@dataclass(eq=False)
class MeshState:
    mesh: QueryMesh
    """The next change edits it in place."""
    carved: CarvedMesh
    zones: Sequence[tuple[int, ...]]
    """A zone is the ground under one set of areas. These are the serials of each zone's areas."""
    areas: Mapping[int, AreaSpec]
    """By serial."""
    links: MeshLinks
    """The next change edits these in place too."""
    handles: Mapping[int, Any]
    """Of areas by serial, and of links by key."""
    contexts: dict[QueryFilter, FilteredContext] = field(default_factory=dict)
    """By the filters that queries have used."""

    def costs(self, query_filter: QueryFilter) -> CostTable:
        if known := self.contexts.get(query_filter):
            return known[1]
        enabled = {serial: area for serial, area in self.areas.items() if area.enabled}
        areas = dict(zip(enabled, query_filter.costs_of(enabled.values()), strict=True))
        zones = [overlap_cost([areas[serial] for serial in zone if serial in areas]) for zone in self.zones]
        return CostTable(zones, self.links.costs(query_filter))

    @property
    def areas_of(self) -> Callable[[int], tuple[Any, ...]]:
        """The handles of a zone's areas. It does not refer to the state, whose contexts hold it."""
        handles, zones = self.handles, self.zones
        return lambda zone: tuple(handles[serial] for serial in zones[zone])

    def public_ids(self, polygons: Ints) -> Ints:
        """The ids that users see, of live polygons."""
        found = self.mesh.detail.polygons[polygons]
        return self.carved.polygon_ids(found["base"], found["ordinal"])

    def linked_islands(self) -> tuple[Ints, Ints]:
        """The public islands that the enabled links lead from, and to. A pair may come many times."""
        arrays = self.links.index.arrays
        sides, polygons = usable_sides(arrays, self.links.costs(DEFAULT_FILTER)), arrays.sides["polygon"]
        tails, heads = (self.carved.islands[self.public_ids(polygons[each])] for each in (sides, sides ^ 1))
        return tails, heads

    def islands_from(self, polygon: int) -> list[int]:
        """The public islands that can be reached from a live polygon, by the links that are enabled."""
        island = self.carved.islands[self.public_ids(np.array([polygon], np.int32))]
        return list(reached_over(*self.linked_islands(), island).tolist())


def reached_over(tails: Ints, heads: Ints, islands: Ints) -> Ints:
    """The islands, and all that links from `tails` to `heads` lead to from them."""
    reached = np.unique(islands)
    while len(more := np.setdiff1d(heads[np.isin(tails, reached)], reached)):
        reached = np.append(reached, more)
    return reached
