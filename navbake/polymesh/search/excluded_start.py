"""The path from a start on excluded ground, made of two ordinary searches: the nearest way out, and the rest."""

from collections.abc import Callable

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.links.table import side_ends, usable_sides
from navbake.polymesh.local.excluded import ways_out
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.path import Path
from navbake.queries.way_out import best_joined, with_no_way_out
from navbake.support.arrays import Floats

Search = Callable[[Floats, Floats, CostTable], Path]
"""From a start to its goals. The path is "off_surface" if the start is on excluded ground."""


def path_from_excluded(
    search: Search, context: SearchContext, start: Floats, goals: Floats, extents: SnapExtents, costs: CostTable
) -> Path:
    pairs = [(out, search(end, goals, costs)) for out, end in _paths_out(search, context, start, extents, costs)]
    if pairs := [(out, on) for out, on in pairs if on.status != "off_surface"]:
        return best_joined(pairs)
    stay = search(start, start, _on_any_ground(costs))
    return with_no_way_out(stay, np.linalg.norm(goals.reshape(-1, 3) - stay.points[0], axis=1))


def _paths_out(
    search: Search, context: SearchContext, start: Floats, extents: SnapExtents, costs: CostTable
) -> list[tuple[Path, Floats]]:
    """The shortest walks off excluded ground, or failing that the cheapest way by a link. Each has its end on the other
    side of the border."""

    def ends_near(point: Floats, by_any: bool) -> Floats:
        return np.asarray(ways_out(context.mesh, np.array([point]), extents, costs.zones, by_any)["end"])

    ways, any_ground = ways_out(context.mesh, np.array([start]), extents, costs.zones), _on_any_ground(costs)
    if ways["is_straight"].any():
        on_foot = CostTable(any_ground.zones)
        return [(search(start, end, on_foot), end) for end in np.unique(ways["end"][ways["is_straight"]], axis=0)]
    if (ways["end"] != ways["start"]).any():
        inside, ends = CostTable(np.where(costs.zones == np.inf, 1.0, np.inf), costs.links), ends_near(start, True)
        last_corner = search(start, ends, inside).points[-2]  # The border is nearest at right angles from there.
        out = search(start, np.vstack([ends, ends_near(last_corner, True)]), inside)
        return [(out, np.vstack([ends_near(out.points[-1], False), out.points[-1]])[0])]
    landings = _included_link_ends(context, costs)
    if len(landings) and (out := search(start, landings, any_ground)).complete:
        return [(out, out.points[-1])]
    return []


def _on_any_ground(costs: CostTable) -> CostTable:
    return CostTable(np.ones_like(costs.zones), costs.links)


def _included_link_ends(context: SearchContext, costs: CostTable) -> Floats:
    detail, sides = context.mesh.detail, context.links.sides[usable_sides(context.links, costs.links) ^ 1]
    ends = side_ends(sides[costs.zones[detail.polygons["zone"][sides["polygon"]]] < np.inf])
    return from_z_up(np.unique(ends.reshape(-1, 3), axis=0), "y" if detail.y_up else "z")
