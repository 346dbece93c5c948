"""Reads a finished field at many points."""

import math
from typing import NamedTuple

from navbake.arrays import Flags, Floats, Ints
from navbake.geometry.vectors import Pair, Triple, inner_point, level_point, minus, norm, plan, row
from navbake.jit import helper, kernel
from navbake.mesh.flowing.beams import cost_through, is_whole, reach, waypoint_of
from navbake.mesh.locate import on_ground, snap
from navbake.mesh.network import Ground
from navbake.mesh.window import Window
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.records import Record, Records

_REACHED = 4
"""In units of `near`: a waypoint this close is passed over. The search cannot tell which of two such comes first."""


class Chart(NamedTuple):
    """A finished field. It goes by public polygon ids, which a change that is undone leaves as they were."""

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
def read_chart(
    chart: Chart, ground: Ground, base: Ground, stack: Ints, window: Window, points: Floats, places: Ints, out: Records
) -> None:
    """`places` has each point's live polygon, or -1 to look it up. With no rows, it looks them all up."""
    for index in range(len(points)):
        point, place = inner_point(row(points, index), ground.y_up), places[index] if len(places) else -1
        if not 0 <= place < len(ground.polygons):
            triangle, point = snap(ground, stack, point, window)
            place = ground.owner[triangle] if triangle >= 0 else -1
        if place < 0 or not _read(chart, base, ground.polygons[place], point, out[index]):
            write_unreachable(out[index])


@helper
def _read(chart: Chart, base: Ground, piece: Record, point: Triple, reading: Record) -> bool:
    polygon, at, near = chart.first_piece[piece.base] + piece.ordinal, plan(point), chart.near
    if polygon >= len(chart.prices):
        return False
    index, bend = _best_beam(chart, polygon, at)
    if index < 0:
        return False
    source, price, to_bend = chart.sources[index], chart.prices[polygon], norm(minus(bend, at))
    goal, cost = source.goal, price * to_bend + cost_through(chart.sources, index, bend, price)
    if to_bend > _REACHED * near:
        waypoint, link = on_ground(base, piece.base, (bend[0], bend[1], point[2])), -1
    else:
        x, y = waypoint_of(source, bend)
        while source.parent >= 0 and source.link < 0 and norm(minus((x, y), at)) <= _REACHED * near:
            source = chart.sources[source.parent]
            x, y = waypoint_of(source, (x, y))
        link = source.link
        waypoint = on_ground(base, source.base_polygon, (x, y, point[2])) if math.isnan(source.z) else (x, y, source.z)
    write_walk(reading, level_point(point, base.y_up), level_point(waypoint, base.y_up), cost, goal, base.y_up, near)
    if link >= 0:
        write_link(reading, link, level_point((source.link_end[0], source.link_end[1], source.link_end[2]), base.y_up))
    return True


@helper
def _best_beam(chart: Chart, polygon: int, at: Pair) -> tuple[int, Pair]:
    """The source of the cheapest way from a point, or -1; and where that way bends first, or else the point."""
    limit, source, bend = math.inf, -1, at
    for index in range(chart.beam_start[polygon], chart.beam_start[polygon + 1]):
        beam = chart.beams[index]
        if beam.least >= limit:
            break
        length, is_bent, corner = reach(beam, at, limit, chart.near)
        if length < math.inf:
            source, bend = beam.source, corner if is_bent else at
            limit = length + chart.near if is_bent else length  # In a tie, a straight way is the plainer.
    return source, bend
