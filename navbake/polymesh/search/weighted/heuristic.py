"""What the rest of a journey must cost at least."""

import math

from navbake.geometry.vectors import minus, norm, origin_distance, position
from navbake.jit import helper
from navbake.polymesh.search.nodes import CONE, least_length, root_of
from navbake.polymesh.search.weighted.state import Board, price_at


@helper
def weigh_shortcuts(board: Board) -> None:
    """A shortcut is a link that costs less than any walk between its ends could.

    Notes the `least_rate` at which any distance is covered, and the least cost `by_shortcut` from one to a goal.
    """
    state, places = board.state[0], board.places
    state.least_rate, state.by_shortcut = state.cheapest, math.inf
    for index in range(state.first_goal):
        toll, end = places[index].toll, position(places[index ^ 1])
        span = norm(minus(end, position(places[index])))
        if toll < state.cheapest * span:
            state.least_rate = min(state.least_rate, toll / span)
            for goal in range(state.first_goal, state.last_goal):
                if places[goal].polygon >= 0:
                    onward = state.cheapest * norm(minus(position(places[goal]), end))
                    state.by_shortcut = min(state.by_shortcut, toll + onward)


@helper
def least_cost(board: Board, index: int) -> float:
    """No journey through this view is cheaper."""
    state, corners, view = board.state[0], board.corners, board.views[index]
    length, ahead, price = math.inf, 0.0, price_at(board, view.corner)
    for goal in range(state.first_goal, state.last_goal):
        if board.places[goal].polygon >= 0:
            length = min(length, least_length(corners, view, position(board.places[goal]), 2 * state.slack))
    if view.kind == CONE and price > state.least_rate:  # The way to the cone's edge is paid in full.
        entry, root = corners[view.corner], root_of(view)
        ahead = origin_distance(minus(position(entry), root), minus(position(corners[entry.next]), root))
    beyond = max(length - view.walked - ahead, 0.0)
    rest = max(state.least_rate * beyond, min(state.cheapest * beyond, state.by_shortcut))
    return float(view.walked + price * ahead + rest)
