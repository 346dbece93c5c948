"""Reads a finished field at many points."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, Triple, minus, norm, point_from_z_up, point_to_z_up, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.flow_field.windows import cost_through, is_whole, reach, waypoint_of
from navbake.polymesh.nearest import on_ground, snap
from navbake.polymesh.query_mesh import DetailMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.support.arrays import Flags, Floats, Ints

_REACHED = 4
"""In units of `near`: a waypoint this close is passed over. The search cannot tell which of two such comes first."""


class FieldData(NamedTuple):
    """A finished field. It goes by public polygon ids, which a change that is undone leaves as they were."""

    detail: DetailMesh
    """As it was in the search. Sources and beams have its polygon ids."""
    sources: Records
    beams: Records
    """By polygon, and then by their least cost."""
    beam_start: Ints
    """(polygons + 1,)."""
    first_piece: Ints
    """By base polygon, the id of its first piece."""
    prices: Floats
    """By polygon, as they are charged."""
    near: float


@kernel
def mark_needed(beams: Records, beam_start: Ints, near: float, is_needed: Flags) -> None:
    """Clears the flag of each whole beam whose source another beam reaches as cheaply: that one can stand in for it."""
    for polygon in range(len(beam_start) - 1):
        for index in range(beam_start[polygon + 1] - 1, beam_start[polygon], -1):
            beam, other = beams[index], beam_start[polygon]
            while is_whole(beam) and beam.lead > 0 and is_needed[index] and other < index:
                is_needed[index] = reach(beams[other], (beam.x, beam.y), beam.lead + near, near)[0] == math.inf
                other += 1


@kernel
def sample_field(
    chart: FieldData, stack: Ints, extents: SnapExtents, points: Floats, places: Ints, live: Records, readings: Records
) -> None:
    """`places` has each point's index among the `live` polygons, or -1 to look it up; or it has no rows."""
    detail = chart.detail
    for index in range(len(points)):
        point, place = point_to_z_up(row(points, index), detail.y_up), places[index] if len(places) else -1
        if 0 <= place < len(live):
            is_read = _read(chart, live[place], point, readings[index])
        else:
            triangle, point = snap(detail, stack, point, extents)
            is_read = triangle >= 0 and _read(chart, detail.polygons[detail.owner[triangle]], point, readings[index])
        if not is_read:
            write_unreachable(readings[index])


@helper
def _read(chart: FieldData, piece: Record, point: Triple, reading: Record) -> bool:
    polygon, at, near = chart.first_piece[piece.base] + piece.ordinal, xy(point), chart.near
    if polygon >= len(chart.prices):
        return False
    index, bend = _best_beam(chart, polygon, at)
    if index < 0:
        return False
    beam, price, y_up = chart.beams[index], chart.prices[polygon], chart.detail.y_up
    source, to_bend = chart.sources[beam.source], norm(minus(bend, at))
    cost = price * to_bend + cost_through(chart.sources, beam.source, bend, price)
    (x, y), z, under, link = bend, math.nan, beam.polygon, -1
    if to_bend <= _REACHED * near:
        x, y = waypoint_of(source, bend)
        while source.parent >= 0 and source.link < 0 and norm(minus((x, y), at)) <= _REACHED * near:
            source = chart.sources[source.parent]
            x, y = waypoint_of(source, (x, y))
        z, under, link = source.z, source.polygon, source.link
    waypoint = on_ground(chart.detail, under, (x, y, point[2])) if math.isnan(z) else (x, y, z)
    write_walk(reading, point_from_z_up(point, y_up), point_from_z_up(waypoint, y_up), cost, source.goal, y_up, near)
    if link >= 0:
        write_link(reading, link, point_from_z_up((source.link_end[0], source.link_end[1], source.link_end[2]), y_up))
    return True


@helper
def _best_beam(chart: FieldData, polygon: int, at: Pair) -> tuple[int, Pair]:
    """The beam of the cheapest way from a point, or -1; and where that way bends first, or else the point."""
    limit, best, bend = math.inf, -1, at
    for index in range(chart.beam_start[polygon], chart.beam_start[polygon + 1]):
        beam = chart.beams[index]
        if beam.least >= limit:
            break
        length, is_bent, corner = reach(beam, at, limit, chart.near)
        if length < math.inf:
            best, bend = index, corner if is_bent else at
            limit = length + chart.near if is_bent else length  # In a tie, a straight way is the plainer.
    return best, bend
