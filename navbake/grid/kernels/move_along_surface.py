"""Kernels that move and sight many bodies on a grid, whose walls no bake has drawn back.

Each takes the strides that have one set of terms, and leaves the others.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import lerp
from navbake.grid.kernels.arrays import Board, Spot, gap
from navbake.grid.kernels.line_of_sight import nearest_in_cell, price_at, survey
from navbake.grid.kernels.raycast import slide_to
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import WALL_SEARCH_FACTOR
from navbake.support.arrays import Ints

_PUSHES = 3
_HALVINGS = 7
_GRAZE = 0.98
"""A line is in sight if it keeps this share of the margin, or else a body on a wall could see nowhere along it."""


class Site(NamedTuple):
    """A grid on one set of terms, and where it lies in the inner frame."""

    terms: int
    board: Board
    unbanned: Board
    """For a body that stands on banned ground."""
    x: float
    y: float
    """The point at spot (0, 0)."""
    cell_x: float
    cell_y: float
    """From one column and one row to the next. The second is negative where Y is up."""


@kernel
def walk_all(site: Site, strides: Records) -> None:
    for index in range(len(strides)):
        stride = strides[index]
        if stride.filter != site.terms or stride.location < 0 or (stride.dx == 0 and stride.dy == 0):
            continue
        start, end = _ends(site, stride)
        board = site.board if price_at(site.board, start) < math.inf else site.unbanned
        length, margin = gap(start, end), stride.margin / site.cell_x
        if stride.wall_range / site.cell_x <= margin + length:
            margin = _nearest_wall(board, start, margin)[0]
            end = _pushed_out(board, end, margin)
            end = slide_to(board, start, lerp(start, end, min(1.0, length / gap(start, end)) if end != start else 0.0))
            if _nearest_wall(board, end, margin)[0] < margin - board.skin or gap(start, end) > length + board.skin:
                continue
            end = nearest_in_cell(end, int(end[0]), int(end[1]), board.skin)
        stride.x, stride.y = site.x + end[0] * site.cell_x, site.y + end[1] * site.cell_y


@kernel
def look_all(site: Site, strides: Records) -> None:
    for index in range(len(strides)):
        stride = strides[index]
        if stride.filter != site.terms:
            continue
        start, end = _ends(site, stride)
        board = site.board if price_at(site.board, start) < math.inf else site.unbanned
        radius = _GRAZE * _nearest_wall(board, start, stride.margin / site.cell_x)[0]
        body = Board(board.prices, board.width, board.height, board.sides, radius, board.skin, board.is_wide)
        cost = survey(body, start, end)[0]
        is_clear = cost <= gap(start, end) * (1 + 1e-9) if stride.avoids_costs else cost < math.inf
        stride.fraction = 1.0 if is_clear else 0.0
        for halving in range(0 if is_clear or stride.avoids_costs else _HALVINGS):
            tried = stride.fraction + 0.5 ** (halving + 1)
            if survey(body, start, lerp(start, end, tried))[0] < math.inf:
                stride.fraction = tried


@kernel
def list_walls(site: Site, strides: Records, counts: Ints, out: Records) -> int:
    """For `records.collect`. It counts each one's walls, and leaves the distance to the nearest in `share`."""
    listed = 0
    for index in range(len(strides)):
        stride = strides[index]
        if stride.filter != site.terms:
            continue
        spot = _ends(site, stride)[0]
        board = site.board if price_at(site.board, spot) < math.inf else site.unbanned
        reach, before = stride.wall_range / site.cell_x, listed
        nearest = _nearest_wall(board, spot, WALL_SEARCH_FACTOR * reach)[0]
        if nearest <= reach:
            for axis in range(2):
                listed = _list_sides(site, board, spot, reach, axis, out, listed)
        stride.fraction, counts[index] = nearest * site.cell_x, listed - before
    return listed


@helper
def _ends(site: Site, stride: Record) -> tuple[Spot, Spot]:
    start = (stride.x - site.x) / site.cell_x, (stride.y - site.y) / site.cell_y
    end = start[0] + stride.dx / site.cell_x, start[1] + stride.dy / site.cell_y
    return start, end


@helper
def _nearest_wall(board: Board, spot: Spot, reach: float) -> tuple[float, Spot]:
    """The distance to the nearest closed cell, up to the reach, and the nearest point of that cell."""
    best = spot
    for y in range(int(max(spot[1] - reach, 0.0)), int(min(spot[1] + reach, board.height - 1.0)) + 1):
        for x in range(int(max(spot[0] - reach, 0.0)), int(min(spot[0] + reach, board.width - 1.0)) + 1):
            if board.prices[y * board.width + x] == math.inf:
                wall = nearest_in_cell(spot, x, y, 0.0)
                if gap(spot, wall) < reach:
                    best, reach = wall, gap(spot, wall)
    return reach, best


@helper
def _pushed_out(board: Board, spot: Spot, margin: float) -> Spot:
    for _ in range(_PUSHES):
        distance, wall = _nearest_wall(board, spot, margin)
        if distance == 0 or distance >= margin:
            break
        spot = lerp(wall, spot, margin / distance)
    return spot


@helper
def _list_sides(site: Site, board: Board, spot: Spot, reach: float, axis: int, out: Records, listed: int) -> int:
    """Lists the runs of cell sides that lie along an axis and face the spot."""
    at, across = spot[axis], spot[1 - axis]
    length, lines = (board.width, board.height) if axis == 0 else (board.height, board.width)
    step, line_step = (1, board.width) if axis == 0 else (board.width, 1)
    first, end = int(max(at - reach, 0.0)), int(min(at + reach, length - 1.0)) + 1
    for line in range(int(max(across - reach, 0.0)) + 1, int(min(across + reach, lines - 1.0)) + 1):
        near, far = (line, line - 1) if line <= across else (line - 1, line)
        run = -1
        for cell in range(first, end + 1):
            is_wall = cell < end and board.prices[far * line_step + cell * step] == math.inf
            is_wall = is_wall and board.prices[near * line_step + cell * step] < math.inf
            if run >= 0 and not is_wall:
                _write_wall(site, axis, run - at, cell - at, line - across, out[min(listed, len(out) - 1)])
                listed += 1
            run = -1 if not is_wall else run if run >= 0 else cell
    return listed


@helper
def _write_wall(site: Site, axis: int, low: float, high: float, across: float, wall: Record) -> None:
    a, b = ((low, across), (high, across)) if axis == 0 else ((across, low), (across, high))
    a, b = (a[0] * site.cell_x, a[1] * site.cell_y), (b[0] * site.cell_x, b[1] * site.cell_y)
    if a[0] * b[1] < a[1] * b[0]:  # The body must be to its left.
        a, b = b, a
    wall.ax, wall.ay, wall.bx, wall.by = a[0], a[1], b[0], b[1]
