"""The queries that walk straight on a grid. Points are checked, (3,), and answered as pairs or not."""

import math

import numpy as np

from navbake.grid.filtered_grid import View
from navbake.grid.kernels import raycast as walking
from navbake.grid.kernels.arrays import NO_NODE, Spot
from navbake.queries.hit import Ray
from navbake.support.arrays import Floats


def cast_ray(view: View, start: Floats, end: Floats, snap: float | None, in_pairs: bool) -> Ray:
    frame, first = view.frame, _standing(view, start, snap)
    if first is None:
        point = start[frame.plan] if in_pairs else start
        return Ray(False, point, np.zeros_like(point), 0.0)
    last = _target(view, end)
    arrives, stop, normal = walking.cast_ray(view.board, first, last)
    fraction = 1.0 if arrives else math.dist(first, stop) / math.dist(first, last)
    point, facing = frame.unmoved(frame.pairs(np.array(stop)), end[frame.plan]), np.array(normal)
    clear = arrives and bool(view.level_with(end[None], snap)[0])
    if not in_pairs:
        point, facing = frame.lifted(point), frame.lifted(facing, 0.0)
    return Ray(clear, point, facing, fraction)


def slide(view: View, start: Floats, end: Floats, snap: float | None, in_pairs: bool) -> Floats | None:
    """None if the start is off the surface."""
    frame, first = view.frame, _standing(view, start, snap)
    if first is None:
        return None
    pair = frame.unmoved(
        frame.pairs(np.array(walking.slide_to(view.board, first, _target(view, end)))), end[frame.plan]
    )
    return pair if in_pairs else frame.lifted(pair)


def wall_distance(view: View, point: Floats, snap: float | None) -> float:
    spot = _standing(view, point, snap)
    distance = 0.0 if spot is None else walking.wall_distance(view.board, spot)
    return distance * view.frame.cell_size if distance > 2 * view.board.skin else 0.0


def _standing(view: View, point: Floats, snap: float | None) -> Spot | None:
    spots, nodes = view.standing(point[None], snap)
    return None if nodes[0] == NO_NODE else (float(spots[0, 0]), float(spots[0, 1]))


def _target(view: View, end: Floats) -> Spot:
    """An end on the very edge of the ground moves into it, as a start does."""
    x, y = view.closest(view.frame.spots(end[None, view.frame.plan]), 0.0).spots[0].tolist()
    return x, y
