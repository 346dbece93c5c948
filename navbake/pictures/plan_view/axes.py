"""Draws a panel's grid lines, ticks, labels and scale bar."""

import math

import numpy as np

from navbake.geometry.clip_box import chained
from navbake.pictures.legend import round_step, units
from navbake.pictures.palette import FAINT_INK, INK
from navbake.pictures.plan_view.canvas import Canvas, text_width
from navbake.pictures.plan_view.window import PanelWindow
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.support.formatting import decimal

_SIZE = 12
_TICK = 4


def label_width(box: Floats) -> float:
    """In pixels, the widest tick label that a panel of this 2D box can have."""
    step = round_step(float(np.ptp(box, axis=0).max()) / 40)
    return text_width(decimal(-math.ceil(np.abs(box).max()) - step, step), _SIZE)


def draw_axes(canvas: Canvas, window: PanelWindow, up: Up) -> None:
    left, top, right, bottom = window.left, window.top, window.right, window.bottom
    step = round_step(max(44, label_width(window.box) + 12) / window.scale)
    x_ticks, y_ticks = (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step for low, high in window.box.T)
    xs, ys = (window.pixels(np.column_stack([each, each]))[:, axis] for axis, each in enumerate((x_ticks, y_ticks)))
    # Grid lines go one by one, so that a PNG blends only the pixels under each.
    for line in [((x, top), (x, bottom)) for x in xs] + [((left, y), (right, y)) for y in ys]:
        canvas.lines(np.array([line]), INK, 0.7, 0.12)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    canvas.lines(chained(corners, closed=True), FAINT_INK)
    marks = [((x, bottom), (x, bottom + _TICK)) for x in xs] + [((left - _TICK, y), (left, y)) for y in ys]
    canvas.lines(np.array(marks).reshape(-1, 2, 2), FAINT_INK)
    for x, value in zip(xs, x_ticks, strict=True):
        canvas.text(x, bottom + 14, decimal(value, step), FAINT_INK, _SIZE, "middle")
    for y, value in zip(ys, -y_ticks if up == "y" else y_ticks, strict=True):
        if y > top + 22:  # The name of the axis is there.
            canvas.text(left - 8, y, decimal(value, step), FAINT_INK, _SIZE, "end")
    canvas.text(right, bottom + 31, "x", INK, _SIZE + 2, "end")
    canvas.text(left - 8, top + 6, "z" if up == "y" else "y", INK, _SIZE + 2, "end")
    _draw_scale_bar(canvas, left, bottom + 32, step * window.scale, units(step))


def _draw_scale_bar(canvas: Canvas, left: float, y: float, length: float, text: str) -> None:
    ends = left, left + length
    canvas.lines(np.array([[(x, y) for x in ends], *([(x, y - 3), (x, y + 3)] for x in ends)]), INK, 1.4)
    canvas.text(left + length + 6, y, text, INK, _SIZE)
