"""The matrix of path costs on a mesh: from the visibility graph where that is exact, and by searches elsewhere."""

import math

import numpy as np

from navbake.polymesh.links.table import LinkArrays, LinkCosts, link_factors, side_ends, usable_sides
from navbake.polymesh.local.included import standing
from navbake.polymesh.matrix.lengths import Hops, PlacedPoints, shortest_lengths
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.router import MeshRouter
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Flags, Floats

_FEWEST_PAIRS = 256
"""For fewer, searches take less time than the graph does."""
_PATHS_PER_BATCH = 1 << 14
_SAME_COST = 1 + 1e-9


def distances(
    router: MeshRouter, context: SearchContext, costs: CostTable, starts: Floats, goals: Floats, extents: SnapExtents
) -> Floats:
    found = np.full((len(starts), len(goals)), math.nan)
    if found.size >= _FEWEST_PAIRS and not _has_wide_links(context.links, costs.links):
        _fill_from_graph(context, costs, starts, goals, extents, found)
    unknown = np.argwhere(np.isnan(found))
    for first in range(0, len(unknown), _PATHS_PER_BATCH):
        rows, columns = unknown[first : first + _PATHS_PER_BATCH].T
        paths = router.find_paths(context, np.stack([starts[rows], goals[columns]], axis=1), extents, costs)
        found[rows, columns] = np.where(paths.complete, paths.costs, math.inf)
    return found


def _fill_from_graph(
    context: SearchContext, costs: CostTable, starts: Floats, goals: Floats, extents: SnapExtents, found: Floats
) -> None:
    """No path is cheaper than the shortest at the lowest cost factor. If one as cheap keeps to ground of that factor,
    the cost is known. Other pairs are left NaN, as are starts on excluded ground."""
    mesh, least = context.mesh, float(costs.zones.min())
    first, last = (PlacedPoints(*standing(mesh.detail, each, extents, costs.zones)) for each in (starts, goals))

    def on(excluded: Flags, points: PlacedPoints) -> Flags:
        return np.asarray((points.polygons >= 0) & ~excluded[mesh.detail.polygons["zone"][points.polygons]])

    def costs_without(excluded: Flags) -> Floats:
        rows, columns, lengths = on(excluded, first), on(excluded, last), np.full(found.shape, math.inf)
        entries, exits, link_costs = _hops(context.links, costs.links)
        usable = on(excluded, entries) & on(excluded, exits)
        hops = Hops(entries.only(usable), exits.only(usable), link_costs[usable] / least)
        if rows.any() and columns.any():
            lengths[np.ix_(rows, columns)] = shortest_lengths(
                mesh, excluded, hops, first.only(rows), last.only(columns)
            )
        return np.asarray(lengths * least)

    is_excluded = costs.zones == math.inf
    found[...] = costs_without(is_excluded)
    if (costs.zones[~is_excluded] > least).any():
        found[~(costs_without(costs.zones > least) <= found * _SAME_COST)] = math.nan
    found[(first.polygons >= 0) & ~on(is_excluded, first)] = math.nan


def _has_wide_links(links: LinkArrays, costs: LinkCosts) -> bool:
    """A path may leave one anywhere, so no graph of points holds them."""
    sides = usable_sides(links, costs)
    return bool(links.sides["length"][np.append(sides, sides ^ 1)].any())


def _hops(links: LinkArrays, costs: LinkCosts) -> Hops:
    """Each direction of each link that can be taken."""
    sides = usable_sides(links, costs)
    entries, exits = (
        PlacedPoints(side_ends(each)[:, 0].copy(), each["polygon"].copy())
        for each in (links.sides[sides], links.sides[sides ^ 1])
    )
    lengths = np.linalg.norm(exits[0] - entries[0], axis=1)
    return Hops(entries, exits, link_factors(links, costs, sides) * lengths)
