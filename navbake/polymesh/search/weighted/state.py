"""What the parts of a journey's search share: its places, its marks on the network, and its state."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Triple
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.nodes import START, UNBOUNDED, Views, add_view, has_room
from navbake.support.arrays import Floats, Ints

LINK_END, GOAL, ON_BORDER, BORDER_VERTEX = range(4)

PLACE = layout(x="f8", y="f8", z="f8", best="f8", toll="f8", slack="f8", kind="i4", polygon="i4", next="i4")
"""A point where a walk may end or start anew. `best` is the least cost that it has been reached at.

Places 2i and 2i + 1 are the ends of link i, and `toll` is the cost of going from one to the other. The goals follow,
then points on cost borders. `next` is another link end or goal in the same region; `polygon` is -1 for one not in use.
"""

REGION = layout(listed="i8", reached="i8", head="i4")
"""Marks on a polygon or an island. `head` is its first place. Each holds only for the number that it carries."""

NOTE = layout(edge_noted="i8", vertex_noted="i8", rivals_noted="i8", first="i4", last="i4", vertex="i4", rival="i4")
"""Marks on a corner: the places along its edge, the place at its vertex or -1, and the last cone through its edge."""

SPAN = layout(low="f8", high="f8", foot="f8", gap="f8", walked="f8", next="i8")
"""For each cone, in lengths along its edge: the part that it sees, and the `foot` of its root, which is `gap` away.
`walked` is the root's cost as a length at the price here. `next` is an earlier cone through the same edge, or -1."""

STATE = layout(
    **dict.fromkeys(["number", "views", "places", "first_goal", "last_goal", "knots", "groups", "lifted"], "i8"),
    **dict.fromkeys(["start_x", "start_y", "goal_x", "goal_y", "tolerance", "slack"], "f8"),
    **dict.fromkeys(["cheapest", "least_rate", "by_shortcut", "spacing", "step"], "f8"),
    by_polygon="?",
    is_full="?",
)
"""`views`, `places` and `knots` count what is in use. `lifted` is the banned zone that the start is in, or -1. The rest
is explained where it is set."""

FROM_START = -1
"""As the `root` of a view. Lower values stand for places; see `place_at_root`."""


class Board(NamedTuple):
    corners: HalfEdges
    polygons: Records
    zones: Floats
    """The price of each zone: a copy, in which a ban may be lifted."""
    views: Views
    spans: Records
    places: Records
    regions: Records
    notes: Records
    queue: Ints
    state: Records


def fitted_board(old: Board | None, mesh: QueryMesh, zones: Floats, views: Views, stops: int) -> Board:
    """A board for this network and this many link ends and goals, in the old one's memory where that is enough."""
    detail = mesh.detail
    regions = max(len(detail.polygons), len(detail.labels))
    sizes = len(views), stops + len(views) // 4, regions, len(mesh.edges), regions, 1
    kinds = SPAN, PLACE, REGION, NOTE, np.dtype(np.int32), STATE
    arrays = list(old[-len(sizes) :]) if old else [np.zeros(0, kind) for kind in kinds]
    for index, size in enumerate(sizes):
        if len(arrays[index]) < size:
            arrays[index] = np.zeros(max(size, 2 * len(arrays[index])), kinds[index])
    return Board(mesh.edges, detail.polygons, zones.copy(), views, *arrays)


@helper
def price_at(board: Board, corner: int) -> float:
    """The price of a corner's polygon."""
    price: float = board.zones[board.polygons[board.corners[corner].polygon].zone]
    return price


@helper
def place_at_root(root: int) -> int:
    """The place that a view's `root` stands for, and the other way round. It is below 0 for the start or a corner."""
    return -2 - root


@helper
def set_place(places: Records, index: int, kind: int, polygon: int, point: Triple) -> None:
    place = places[index]
    place.x, place.y, place.z = point
    place.kind, place.polygon, place.best, place.toll, place.slack = kind, polygon, math.inf, math.inf, -1.0


@helper
def offer(board: Board, parent: int, index: int, corner: int, cost: float) -> None:
    """If this is the cheapest way yet to a place, adds a root there, in the polygon of `corner`."""
    state, place = board.state[0], board.places[index]
    if cost < place.best - state.tolerance and has_room(board.views, state.views):
        place.best, view = cost, board.views[state.views]
        state.views = add_view(board.views, state.views, parent, START, corner, UNBOUNDED, UNBOUNDED)
        view.root_x, view.root_y, view.walked, view.root = place.x, place.y, cost, place_at_root(index)
