"""Reads a finished flow field: the cost and the next waypoint at a point, from the best wedge of its polygon."""

import math
from typing import NamedTuple

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.vectors import Pair, Triple, minus, norm, point_from_z_up, point_to_z_up, position, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.flow_field.wedges import cost_via, distance_via, link_end_of, waypoint_of
from navbake.polymesh.nearest import on_ground, snap
from navbake.polymesh.query_mesh import DetailMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.touching import next_touching
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.support.arrays import Flags, Floats, Ints, Longs

_ARRIVED = 4
"""In units of `slack`: a waypoint this close is skipped. The search cannot tell which of two such comes first."""


class FieldData(NamedTuple):
    """A finished field. It holds only the polygons that the search reached."""

    detail: DetailMesh
    """As it was in the search. Sources and wedges have its live polygon ids."""
    sources: Records
    wedges: Records
    """Sorted by polygon, and then by `lowest`."""
    wedge_start: Ints
    """(polygons + 1,)."""
    keys: Longs
    """By polygon, ascending. Unlike a live id, a key outlasts a change that is undone."""
    cost_factors: Floats
    """By polygon."""
    slack: float
    max_cost: float


KEYS_PER_BASE = 1 << 32
"""The key of a polygon is its `base` times this, plus its `ordinal`."""


@kernel
def mark_needed(wedges: Records, wedge_start: Ints, slack: float, is_needed: Flags) -> None:
    """Clears the flag of each wedge whose source touches its polygon, if an earlier wedge gets there as cheaply."""
    for polygon in range(len(wedge_start) - 1):
        for index in range(wedge_start[polygon + 1] - 1, wedge_start[polygon], -1):
            wedge, other = wedges[index], wedge_start[polygon]
            sees_all = wedge.ax == wedge.bx and wedge.ay == wedge.by
            while sees_all and wedge.sigma > 0 and is_needed[index] and other < index:
                distance = distance_via(wedges[other], position(wedge), wedge.sigma + slack, slack)[0]
                is_needed[index], other = distance == math.inf, other + 1


@kernel
def sample_field(
    field: FieldData, stack: Ints, extents: SnapExtents, points: Floats, polygons: Ints, live: Records, out: Records
) -> None:
    """Writes a reading for each point, in the level's frame.

    `polygons` has each point's index among the `live` polygons, or -1 to snap it. With no rows, all are snapped.
    """
    detail = field.detail
    for index in range(len(points)):
        point, polygon = point_to_z_up(row(points, index), detail.y_up), polygons[index] if len(polygons) else -1
        if 0 <= polygon < len(live):
            is_reachable = _read(field, live[polygon], point, out[index])
        else:
            triangle, point = snap(detail, stack, point, extents)
            is_reachable, other = False, -1
            while triangle >= 0:  # A point where two islands touch belongs to both.
                is_reachable = _read(field, detail.polygons[detail.owner[triangle]], point, out[index])
                triangle = other = -1 if is_reachable else next_touching(detail, point, other)
        if not is_reachable:
            write_unreachable(out[index])


@helper
def _read(field: FieldData, polygon: Record, point: Triple, reading: Record) -> bool:
    """Writes the reading at a point of a polygon. False if no goal is reachable from there."""
    key, at, slack = polygon.base * KEYS_PER_BASE + polygon.ordinal, xy(point), field.slack
    polygon_id = lower_bound(field.keys, key)
    if polygon_id == len(field.keys) or field.keys[polygon_id] != key:
        return False
    index, bend = _best_wedge(field, polygon_id, at)
    if index < 0:
        return False
    wedge, factor, y_up = field.wedges[index], field.cost_factors[polygon_id], field.detail.y_up
    source, to_bend = field.sources[wedge.source], norm(minus(bend, at))
    cost = factor * to_bend + cost_via(field.sources, wedge.source, bend, factor)
    if cost > field.max_cost:
        return False
    (x, y), z, waypoint_polygon, link = bend, math.nan, wedge.polygon, -1
    if to_bend <= _ARRIVED * slack or _enters_link(source, bend, slack):
        x, y = waypoint_of(source, bend)
        while source.parent >= 0 and source.link < 0:
            if norm(minus((x, y), at)) > _ARRIVED * slack and not _enters_link(
                field.sources[source.parent], (x, y), slack
            ):
                break
            source = field.sources[source.parent]
            x, y = waypoint_of(source, (x, y))
        z, waypoint_polygon, link = source.z, source.polygon, source.link
    waypoint = on_ground(field.detail, waypoint_polygon, (x, y, point[2])) if math.isnan(z) else (x, y, z)
    write_walk(reading, point_from_z_up(point, y_up), point_from_z_up(waypoint, y_up), cost, source.goal, y_up, slack)
    if link >= 0:
        end = link_end_of(source, (x, y))
        end = on_ground(field.detail, source.end_polygon, end) if source.end_polygon >= 0 else end
        write_link(reading, link, point_from_z_up(end, y_up))
    return True


@helper
def _enters_link(source: Record, point: Pair, slack: float) -> bool:
    """Whether a point is on the side of a wide link that this source stands for."""
    if not (source.is_refracted and source.link >= 0):
        return False
    return norm(minus(waypoint_of(source, point), point)) <= _ARRIVED * slack


@helper
def _best_wedge(field: FieldData, polygon_id: int, at: Pair) -> tuple[int, Pair]:
    """The wedge of the cheapest path from a point, or -1; and where that path bends first, or else the point."""
    limit, best, best_bend = math.inf, -1, at
    for index in range(field.wedge_start[polygon_id], field.wedge_start[polygon_id + 1]):
        if field.wedges[index].lowest >= limit:
            break
        distance, is_bent, bend = distance_via(field.wedges[index], at, limit, field.slack)
        if distance < math.inf:
            best, best_bend = index, bend if is_bent else at
            limit = distance + field.slack if is_bent else distance  # In a tie, a straight path wins.
    return best, best_bend
