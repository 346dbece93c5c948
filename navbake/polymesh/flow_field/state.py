"""The working memory of a field's search, and the ways to add to it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, push
from navbake.geometry.vectors import Pair, Triple, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.flow_field.windows import BEAM, SOURCE
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import DENTS_IN_A_ROW, LIFTED_BAN
from navbake.support.arrays import Flags, Floats, Ints

NONE = -1

FRONT = layout(
    **dict.fromkeys(["low", "high", "foot", "gap", "lead", "price", "key"], "f8"),
    **dict.fromkeys(["source", "corner", "next", "is_waiting"], "i4"),
)
"""A piece of the wave, about to enter the polygon of `corner` by that corner's edge. `next` chains its rivals."""

SPOT = layout(cost="f8", bend="2f8", source="i4", next="i4", is_bent="?", is_waiting="?")
"""The cheapest way found from a corner, or from the far end of a link. `next` chains a polygon's link ends."""

_STATE = layout(near="f8", **dict.fromkeys(["sources", "fronts", "beams", "waiting", "is_full"], "i8"))


class Span(NamedTuple):
    """A stretch of an edge, as distances from its start. It is lit from a root that is `gap` behind `foot`."""

    low: float
    high: float
    foot: float
    gap: float
    lead: float
    """The cost at the root, in lengths of the ground that the light crosses."""


class Wave(NamedTuple):
    corners: HalfEdges
    polygons: Records
    prices: Floats
    """By zone. Banned ground has a steep price: the wave enters it, to lead units off, but never leaves."""
    bans: Flags
    state: Records
    """One record. Once it `is_full`, some array has run out of room, and the search must be run again."""
    sources: Records
    fronts: Records
    beams: Records
    heap: Heap
    """Holds fronts by their index, and spots by the complement of theirs."""
    spots: Records
    """One for each corner, then two for each link: its start and its end."""
    rivals: Ints
    """By corner, the newest front on its edge."""
    stops: Ints
    """By polygon, the spot of its first link end."""
    lit_by: Ints
    """By polygon, the last source that lit all of it."""
    queue: Ints


def new_wave(mesh: QueryMesh, prices: Floats, links: int, room: int) -> Wave:
    corners, polygons, bans = mesh.edges, mesh.detail.polygons, prices == math.inf
    state, spots = np.zeros(1, _STATE), np.zeros(len(corners) + 2 * links, SPOT)
    state["near"], spots["cost"] = mesh.detail.tolerance + DENTS_IN_A_ROW * mesh.concavity, math.inf
    steep = LIFTED_BAN * prices[~bans].max(initial=1.0)
    growing = (np.empty(room, kind) for kind in (SOURCE, FRONT, BEAM, ENTRY))
    marks = (np.full(len(each), NONE, np.int32) for each in (corners, polygons, polygons, polygons))
    return Wave._make((corners, polygons, np.where(bans, steep, prices), bans, state, *growing, spots, *marks))


@helper
def length_at(span: Span, at: float) -> float:
    return span.lead + norm((at - span.foot, span.gap))


@helper
def least_length(span: Span) -> float:
    return length_at(span, min(max(span.foot, span.low), span.high))


@helper
def span_of(front: Record) -> Span:
    return Span(front.low, front.high, front.foot, front.gap, front.lead)


@helper
def edge_of(corners: HalfEdges, corner: int) -> tuple[Pair, Pair, float]:
    """The start of a corner's edge, its unit direction, and its length."""
    start = position(corners[corner])
    x, y = minus(position(corners[corners[corner].next]), start)
    length = norm((x, y))
    return start, (x / length, y / length), length


@helper
def point_at(start: Pair, heading: Pair, distance: float) -> Pair:
    return start[0] + distance * heading[0], start[1] + distance * heading[1]


@helper
def price_in(wave: Wave, polygon: int) -> float:
    return float(wave.prices[wave.polygons[polygon].zone])


@helper
def charge_in(wave: Wave, polygon: int) -> float:
    """The price that is reported. As on a path, walking off banned ground is charged as plain ground."""
    return 1.0 if wave.bans[wave.polygons[polygon].zone] else price_in(wave, polygon)


@helper
def may_pass(wave: Wave, polygon: int, onward: int) -> bool:
    zone = wave.polygons[polygon].zone
    return bool(not wave.bans[zone] or zone == wave.polygons[onward].zone)


@helper
def next_row(state: Record, used: int, room: int) -> int:
    """The row to write next. With no room it is the last one again, and the search is given up."""
    state.is_full |= used >= room
    return min(used, room - 1)


@helper
def enqueue(wave: Wave, key: float, item: int) -> None:
    state = wave.state[0]
    size = next_row(state, state.waiting, len(wave.heap))
    push(wave.heap, size, key, item)
    state.waiting = size + 1


@helper
def add_source(wave: Wave, parent: int, point: Triple, polygon: int, cost: float) -> int:
    """Adds a point from which the way goes straight on to its parent."""
    state = wave.state[0]
    index = next_row(state, state.sources, len(wave.sources))
    source, state.sources = wave.sources[index], index + 1
    source.x, source.y, source.z = point
    source.on_border, source.polygon, source.parent, source.link = False, polygon, parent, NONE
    source.goal = wave.sources[parent].goal if parent >= 0 else NONE
    source.cost = cost
    return index
