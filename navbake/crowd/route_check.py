"""Tells whether a change to the surface has broken what is left of a route."""

from collections.abc import Callable

import numpy as np

from navbake.crowd.agent_record import ON_LINK, moves_from
from navbake.crowd.agent_table import AgentTable
from navbake.jit.records import Record, Records
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.motion_queries import MotionQueries


def broken_routes(
    queries: MotionQueries, table: AgentTable, waypoints: Records, rows: Ints, has_link: Callable[[int, Floats], bool]
) -> Ints:
    """Those of these agents with a leg that a ray cannot follow, or with a link whose (2, 3) ends `has_link` denies."""
    counts = table.agents["end"][rows] - table.agents["next"][rows]
    owners = rows.repeat(counts)
    indices = np.arange(len(owners)) + (table.agents["end"][rows] - np.cumsum(counts)).repeat(counts)
    agents, ends = table.agents[owners], _points(waypoints[indices])
    is_first = indices == agents["next"]
    is_link = ~is_first & waypoints["starts_link"][indices - 1]
    starts = np.where(is_first[:, None], _points(agents), _points(waypoints[indices - 1]))
    is_broken = ~is_link & ~(is_first & (agents["state"] == ON_LINK))
    is_broken[is_broken] = ~_are_clear(queries, table, agents[is_broken], starts[is_broken], ends[is_broken])
    broken = set(owners[is_broken].tolist())
    for leg in np.flatnonzero(is_link).tolist():
        if (row := int(owners[leg])) not in broken and not has_link(row, np.array([starts[leg], ends[leg]])):
            broken.add(row)
    return np.array(sorted(broken), np.int32)


def segment_of_link(path: Path, ends: Floats, agent: Record) -> int | None:
    """The segment of a path that is a link between two points, to within half the agent's radius."""
    tolerance = max(agent["radius"], agent["max_speed"] / 30) / 2
    return next((each for each in path.links if np.abs(path.points[each : each + 2] - ends).max() < tolerance), None)


def _are_clear(queries: MotionQueries, table: AgentTable, agents: Records, starts: Floats, ends: Floats) -> Flags:
    rays = moves_from(agents, (ends - starts)[:, None, :2]).reshape(-1)
    snapped, rays["location"] = queries.locate(starts, agents["radius"])
    has_ground = rays["location"] >= 0
    rays["x"], rays["y"], rays["z"] = np.where(has_ground[:, None], snapped, starts).T
    rays["dx"], rays["dy"] = ends[:, 0] - rays["x"], ends[:, 1] - rays["y"]
    cast = rays[has_ground]
    queries.mark_excluded(cast, table.filters)  # It takes a start on the border of excluded ground to be outside.
    queries.raycast(cast, table.filters)
    rays[has_ground] = cast
    return np.asarray(has_ground & (rays["fraction"] == 1) & (np.abs(rays["z"] - ends[:, 2]) <= agents["height"] / 2))


def _points(records: Records) -> Floats:
    return np.column_stack([records[axis] for axis in "xyz"])
