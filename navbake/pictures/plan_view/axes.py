"""The rules, figures and scale bar that let a reader take coordinates from a panel."""

import math
from typing import NamedTuple

import numpy as np

from navbake.pictures.clip import chained
from navbake.pictures.palette import FAINT_INK, INK
from navbake.pictures.plan_view.canvas import Canvas, text_width
from navbake.pictures.plan_view.window import Window
from navbake.pictures.words import round_step, units
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.support.text import decimal

_SIZE = 12
_TICK = 4


class Ticks(NamedTuple):
    step: float
    xs: Floats
    ys: Floats
    """Both in the inner frame."""


def figure_width(box: Floats) -> float:
    """Room for the longest figure that an axis of this plan box can have."""
    step = round_step(float(np.ptp(box, axis=0).max()) / 40)
    return text_width(decimal(-math.ceil(np.abs(box).max()) - step, step), _SIZE)


def draw_axes(canvas: Canvas, window: Window, up: Up) -> None:
    left, top, right, bottom = window.left, window.top, window.right, window.bottom
    for rule in _rules(window):  # One by one, a PNG blends only the pixels under them.
        canvas.lines(rule[None], INK, 0.7, 0.12)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    canvas.lines(chained(corners, closed=True), FAINT_INK)
    ticks, (xs, ys) = _ticks(window), _tick_pixels(window)
    marks = [((x, bottom), (x, bottom + _TICK)) for x in xs] + [((left - _TICK, y), (left, y)) for y in ys]
    canvas.lines(np.array(marks).reshape(-1, 2, 2), FAINT_INK)
    for x, value in zip(xs, ticks.xs, strict=True):
        canvas.text(x, bottom + 14, decimal(value, ticks.step), FAINT_INK, _SIZE, "middle")
    for y, value in zip(ys, -ticks.ys if up == "y" else ticks.ys, strict=True):
        if y > top + 22:  # The name of the axis is there.
            canvas.text(left - 8, y, decimal(value, ticks.step), FAINT_INK, _SIZE, "end")
    canvas.text(right, bottom + 31, "x", INK, _SIZE + 2, "end")
    canvas.text(left - 8, top + 6, "z" if up == "y" else "y", INK, _SIZE + 2, "end")
    _draw_scale_bar(canvas, left, bottom + 32, ticks.step * window.scale, units(ticks.step))


def _draw_scale_bar(canvas: Canvas, left: float, y: float, length: float, text: str) -> None:
    ends = left, left + length
    canvas.lines(np.array([[(x, y) for x in ends], *([(x, y - 3), (x, y + 3)] for x in ends)]), INK, 1.4)
    canvas.text(left + length + 6, y, text, INK, _SIZE)


def _ticks(window: Window) -> Ticks:
    step = round_step(max(44, figure_width(window.box) + 12) / window.scale)
    xs, ys = (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step for low, high in window.box.T)
    return Ticks(step, xs, ys)


def _tick_pixels(window: Window) -> tuple[Floats, Floats]:
    _, xs, ys = _ticks(window)
    return window.pixels(np.column_stack([xs, xs]))[:, 0], window.pixels(np.column_stack([ys, ys]))[:, 1]


def _rules(window: Window) -> Floats:
    xs, ys = _tick_pixels(window)
    upright = [((x, window.top), (x, window.bottom)) for x in xs]
    return np.array(upright + [((window.left, y), (window.right, y)) for y in ys]).reshape(-1, 2, 2)
