"""The interval search of `navbake.polymesh.search.polyanya`, with more roots: link ends, and places on cost borders.

A view never crosses a border, so all of it has one price, and its `walked` is a cost. `weighted` is None where all
ground has one price, which leaves the code for borders uncompiled.
"""

import math

from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import minus, norm, position
from navbake.jit import helper
from navbake.polymesh.half_edges import ANY_RANK, clockwise, counter_clockwise
from navbake.polymesh.search.nodes import (
    CONE,
    RIGHT_TURN,
    START,
    UNBOUNDED,
    Aim,
    add_view,
    has_room,
    look_across,
    root_of,
    sees,
)
from navbake.polymesh.search.polyanya import (
    NO_WAY,
    OUT_OF_ROOM,
    Arrivals,
    distance_outside,
    is_circling,
    is_new_arrival,
    touches,
)
from navbake.polymesh.search.weighted.dominance import is_outdone
from navbake.polymesh.search.weighted.heuristic import least_cost
from navbake.polymesh.search.weighted.reachability import first_stop
from navbake.polymesh.search.weighted.state import FROM_START, GOAL, ON_BORDER, Board, offer, place_at_root, price_at
from navbake.polymesh.search.weighted.steiner_points import is_near_route, offer_crossings, offer_way_out
from navbake.support.arrays import Floats


@helper
def explore(board: Board, heap: Heap, arrivals: Arrivals, knots: Floats, corner: int, weighted: bool | None) -> int:
    """From the start, in the polygon of `corner`: the root at the cheapest goal, or OUT_OF_ROOM, or NO_WAY."""
    state, views = board.state[0], board.views
    first = views[0]
    first.root_x, first.root_y, first.walked, first.root = state.start_x, state.start_y, 0.0, FROM_START
    add_view(views, 0, 0, START, corner, UNBOUNDED, UNBOUNDED)
    first.parent, state.views, state.places, state.is_full = -1, 1, state.last_goal, False
    index = waiting = 0
    while True:
        opened = state.views
        _open(board, index)
        fresh = state.views
        for slot in range(opened - 1, fresh):
            seen = slot if slot >= opened else index
            _offer_stops(board, seen)
            if weighted is not None:
                offer_crossings(board, knots, seen)
            _look(board, seen)
        index = fresh
        while index < state.views:
            if _goes_on(board, arrivals, knots, index):
                if state.views == fresh + 1 and views[index].kind == CONE:
                    break  # With one way on there is nothing to choose.
                push(heap, waiting, least_cost(board, index), index)
                waiting += 1
            elif weighted is not None and views[index].kind == CONE:
                offer_way_out(board, knots, index)
            index += 1
        if state.is_full or not has_room(views, state.views):
            return NO_WAY if is_circling(views, state.views - 1, len(board.corners)) else OUT_OF_ROOM
        while index == state.views or _is_beaten(board, arrivals, index):
            if waiting == 0:
                return NO_WAY
            index = pop(heap, waiting)
            waiting -= 1
        place = place_at_root(views[index].root)
        if place >= 0 and board.places[place].kind == GOAL:
            return index


@helper
def _goes_on(board: Board, arrivals: Arrivals, knots: Floats, index: int) -> bool:
    """Whether a new view is worth a place in the queue. A turn gets its price here."""
    state, view = board.state[0], board.views[index]
    if view.kind == START:
        return True
    parent = board.views[view.parent]
    price = price_at(board, parent.corner)
    if view.kind == CONE:
        return price_at(board, view.corner) == price
    if not is_near_route(board, knots, root_of(view)):
        return False
    view.walked = parent.walked + price * norm(minus(root_of(view), root_of(parent)))
    return is_new_arrival(board.corners, view, arrivals, state.number, state.tolerance)


@helper
def _is_beaten(board: Board, arrivals: Arrivals, index: int) -> bool:
    """Whether the view's root has since been reached more cheaply, or all that it looks through has."""
    view, place = board.views[index], place_at_root(board.views[index].root)
    if view.root >= 0 and view.walked > arrivals[board.corners[view.root].vertex_id].walked + board.state[0].tolerance:
        return True
    if place >= 0 and view.walked > board.places[place].best:
        return True
    return bool(view.kind == CONE and is_outdone(board, index))


@helper
def _open(board: Board, index: int) -> None:
    """Adds a view for each further polygon that a new root sees all of."""
    corners, views, state = board.corners, board.views, board.state[0]
    kind, corner, place = views[index].kind, views[index].corner, place_at_root(views[index].root)
    if kind == START:
        if place < 0 or board.places[place].kind != ON_BORDER:  # No cheapest route bounces off a border.
            _spread(board, index)
    elif kind != CONE:
        price = price_at(board, corner)
        while has_room(views, state.views):
            corner = clockwise(corners, corner) if kind == RIGHT_TURN else counter_clockwise(corners, corner)
            if corner < 0 or price_at(board, corner) != price:
                return
            index, state.views = state.views, add_view(views, state.views, index, kind, corner, UNBOUNDED, UNBOUNDED)


@helper
def _spread(board: Board, root: int) -> None:
    corners, views, state = board.corners, board.views, board.state[0]
    point, first = root_of(views[root]), state.views
    reach, slot = state.tolerance + distance_outside(corners, views[root].corner, point), first - 1
    while slot < state.views:
        index = slot if slot >= first else root
        corner = views[index].corner
        while has_room(views, state.views):
            twin = corners[corner].twin
            if twin >= 0 and touches(corners, corner, point, reach) and price_at(board, twin) < math.inf:
                is_new = corners[views[root].corner].polygon != corners[twin].polygon
                for known in range(first, state.views):
                    is_new &= corners[views[known].corner].polygon != corners[twin].polygon
                if is_new:
                    state.views = add_view(views, state.views, index, START, twin, UNBOUNDED, UNBOUNDED)
            corner = corners[corner].next
            if corner == views[index].corner:
                break
        slot += 1


@helper
def _look(board: Board, index: int) -> None:
    """Adds what a view leads to at the edges of its polygon. Dead ends count: one may hold a link or a road."""
    corners, views, state = board.corners, board.views, board.state[0]
    view, aim = views[index], Aim(ANY_RANK, state.slack)
    corner = view.corner
    if view.kind != START:
        if has_room(views, state.views):
            last = corner if view.kind == CONE else corners[corner].previous
            state.views = look_across(corners, views, state.views, index, corners[corner].next, last, aim)
        return
    reach = state.tolerance + distance_outside(corners, corner, root_of(view))
    while has_room(views, state.views):
        following = corners[corner].next
        if not touches(corners, corner, root_of(view), reach):
            state.views = look_across(corners, views, state.views, index, corner, following, aim)
        corner = following
        if corner == view.corner:
            return


@helper
def _offer_stops(board: Board, index: int) -> None:
    """Offers each goal that a view sees, and the far end of each link."""
    state, view, places = board.state[0], board.views[index], board.places
    price, stop = price_at(board, view.corner), first_stop(board, board.corners[view.corner].polygon)
    while stop >= 0:
        place = places[stop]
        cost = view.walked + price * norm(minus(position(place), root_of(view)))
        if cost < place.best:
            if place.slack < 0:
                place.slack = 2 * (state.slack + distance_outside(board.corners, view.corner, position(place)))
            if sees(view, position(place), place.slack):
                if place.kind == GOAL:
                    offer(board, index, stop, view.corner, cost)
                elif cost < place.best - state.tolerance:
                    place.best, beyond = cost, board.polygons[places[stop ^ 1].polygon].corner
                    if price_at(board, beyond) < math.inf:
                        offer(board, index, stop ^ 1, beyond, cost + place.toll)
        stop = place.next
