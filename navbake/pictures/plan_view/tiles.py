"""Draws the cells of a grid, as an image: a large map has more of them than the picture has pixels."""

import numpy as np

from navbake.pictures import palette
from navbake.pictures.drawing import Cells, Ground
from navbake.pictures.plan_view.canvas import Canvas
from navbake.pictures.plan_view.window import Window

_RULED_CELL = 8
"""Pixels. Cells at least this large have lines between them."""


def draw_cells(canvas: Canvas, window: Window, ground: Ground, cells: Cells, colour: str) -> None:
    low, high = cells.box.clip(*window.box)
    if not (low < high).all():
        return
    colours, rows = palette.table(ground, colour)
    rows = rows.reshape(cells.costs.shape)
    (left, bottom), (right, top) = window.pixels(np.array([low, high])).tolist()
    pitch, (x, y) = cells.size * window.scale, window.pixels(np.array([cells.box[0, 0], cells.box[1, 1]]))
    if (low > cells.box[0]).any() or (high < cells.box[1]).any():  # The panel's edge cuts through cells.
        down, across = _sampled(top - y, bottom - y, pitch), _sampled(left - x, right - x, pitch)
        rows = rows.take(down, axis=0, mode="clip").take(across, axis=1, mode="clip")
    canvas.image(np.array(list(map(palette.channels, colours)), np.uint8)[rows], (left, top, right, bottom))
    if pitch >= _RULED_CELL:
        xs, ys = (
            at + np.arange(np.ceil((a - at) / pitch), (b - at) / pitch) * pitch
            for at, a, b in ((x, left, right), (y, top, bottom))
        )
        rules = [((x, top), (x, bottom)) for x in xs] + [((left, y), (right, y)) for y in ys]
        canvas.lines(np.array(rules).reshape(-1, 2, 2), palette.PAPER, 0.7, 0.4)


def _sampled(first: float, last: float, pitch: float) -> list[int]:
    """The cell under each half pixel between two distances from the grid's edge."""
    count = max(1, round(2 * (last - first)))
    return list(((first + (np.arange(count) + 0.5) * (last - first) / count) // pitch).astype(int).tolist())
