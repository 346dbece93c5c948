"""Turns a flow field into bands of cost on the ground of a drawing, with contours between them."""

import math

import numpy as np

from navbake.geometry.clip_numpy import clip_triangles
from navbake.geometry.isolines import isolines, spread
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.pictures.drawing import NO_BAND, CostMap, DrawnCells, DrawnGround
from navbake.pictures.legend import round_step
from navbake.support.arrays import Floats, Longs
from navbake.surface.flow_field import FlowField

_MOST_BANDS = 14
_SQUARES = 4000
"""A mesh is sampled about as finely as this many squares would cover it."""
_MOST_TRIANGLES = 100_000
_INSET = 1e-4
"""How far a sample is moved from its corner towards the middle, as a fraction, to be on its own side of a border."""


def with_cost_map(ground: DrawnGround, field: FlowField) -> DrawnGround:
    """The caller holds the surface's lock."""
    goals = to_z_up(field.goals, field.surface.up)
    return _on_cells(ground, ground.cells, field, goals) if ground.cells else _on_mesh(ground, field, goals)


def _on_mesh(ground: DrawnGround, field: FlowField, goals: Floats) -> DrawnGround:
    """Cost is taken as linear over small triangles, which are then cut along the contours."""
    triangles, source = _subdivided(ground.triangles)
    samples = triangles + _INSET * (triangles.mean(axis=1, keepdims=True) - triangles)
    costs = _costs_at(field, samples)
    is_reached = np.isfinite(costs).all(axis=1)
    step = _step(costs[is_reached])
    reached, steps = triangles[is_reached], costs[is_reached] / step
    row, band = spread(np.floor(steps.min(axis=1)), np.floor(steps.max(axis=1)))
    above = steps[row] - band[:, None]
    pieces, piece_row = clip_triangles(reached[row], np.array([above, 1 - above]))
    source = np.concatenate([source[is_reached][row[piece_row]], source[~is_reached]])
    bands = np.concatenate([band[piece_row], np.full(np.count_nonzero(~is_reached), NO_BAND)])
    return ground._replace(
        triangles=np.concatenate([pieces, triangles[~is_reached]]),
        islands=ground.islands[source],
        areas=ground.areas[source],
        cost_map=CostMap(step, bands, *isolines(reached, steps), goals),
    )


def _on_cells(ground: DrawnGround, cells: DrawnCells, field: FlowField, goals: Floats) -> DrawnGround:
    """A cell has the band of its centre, and the contours run between the centres."""
    corner = np.array([cells.box[0, 0], cells.box[1, 1], ground.triangles[0, 0, 2]])

    def centres(rows: Longs, columns: Longs) -> Floats:
        return np.asarray(corner + np.stack([columns + 0.5, -0.5 - rows, 0 * rows], axis=-1) * cells.size)

    costs, is_open = np.full(cells.costs.shape, math.inf), np.isfinite(cells.costs)
    costs[is_open] = _costs_at(field, centres(*np.nonzero(is_open)))
    step = _step(costs[np.isfinite(costs)])
    bands = np.where(np.isfinite(costs), np.floor(costs / step), NO_BAND).astype(np.int8)
    squares = np.array([bands[:-1, :-1], bands[1:, :-1], bands[1:, 1:], bands[:-1, 1:]])
    rows, columns = np.nonzero((squares != NO_BAND).all(axis=0) & (squares != squares[0]).any(axis=0))
    down = (rows[:, None] + (0, 1, 1, 0, 1, 0)).reshape(-1, 3)  # The corners of two triangles for each square.
    across = (columns[:, None] + (0, 0, 1, 0, 1, 1)).reshape(-1, 3)
    contours = isolines(centres(down, across), costs[down, across] / step)
    return ground._replace(cost_map=CostMap(step, bands.ravel().astype(np.int64), *contours, goals))


def _costs_at(field: FlowField, points: Floats) -> Floats:
    return field.costs(from_z_up(points, field.surface.up).reshape(-1, 3)).reshape(points.shape[:-1])


def _step(costs: Floats) -> float:
    return round_step(float(costs.max(initial=0)) / (_MOST_BANDS - 1) or 1.0)


def _subdivided(triangles: Floats) -> tuple[Floats, Longs]:
    """Halves the longest side of each triangle until all are short. Also returns the source of each."""
    source = np.arange(len(triangles))
    most_squared = np.abs(doubled_areas(triangles)).sum() / _SQUARES
    while True:
        squared = ((np.roll(triangles, -1, axis=1) - triangles)[..., :2] ** 2).sum(axis=2)
        is_long = squared.max(axis=1) > most_squared
        if not is_long.any() or len(triangles) + is_long.sum() > _MOST_TRIANGLES:
            return triangles, source
        order = (squared[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[is_long], order[..., None], axis=1).transpose(1, 0, 2)
        halves = np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)
        triangles = np.concatenate([triangles[~is_long], *halves])
        source = np.concatenate([source[~is_long], source[is_long], source[is_long]])
