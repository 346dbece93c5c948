"""Draws one floor of a mesh, and what lies beneath it."""

import numpy as np

from navbake.pictures import palette
from navbake.pictures.clip import clip_segments, clip_triangles
from navbake.pictures.drawing import NO_AREA, Drawing, Ground, unit_normals
from navbake.pictures.floors import Floor
from navbake.pictures.plan_view.canvas import Canvas, distinct
from navbake.pictures.plan_view.window import Window
from navbake.support.arrays import Floats, Longs

_LIGHT = np.array([-0.6, 0.8])
_SHADES = 6
_LAYERS = 16
_HATCH = 9
_MANY = 50_000
_STEEP = 0.26
"""A face whose unit normal rises less than this is a wall."""


def draw_beneath(canvas: Canvas, window: Window, drawing: Drawing, floor: Floor, span: tuple[float, float]) -> None:
    """The lower floors, and the level round this one. `span` is the heights of the floor's own ground."""
    lower, _ = clip_triangles(drawing.ground.triangles, window.between(high=np.nextafter(floor.low, -np.inf)))
    if np.isfinite(floor.low):
        canvas.fill(_coarse(window.pixels(lower)), palette.LOWER_FLOORS)
    room = drawing.headroom
    faces, _ = clip_triangles(drawing.level, window.between(span[0] - room / 20, span[1] + room / 4))
    rises = unit_normals(faces)[:, 2]
    floors = faces[(np.abs(rises) if drawing.two_sided else rises) >= _STEEP]
    canvas.fill(_coarse(window.pixels(floors)), palette.LEVEL_FLOOR)
    faces, _ = clip_triangles(drawing.level, window.between(span[0] + room / 20, span[1] + room / 4))
    walls = faces[np.abs(unit_normals(faces)[:, 2]) < _STEEP]
    canvas.lines(_coarse(_longest_sides(window.pixels(walls))), palette.LEVEL_WALL)


def draw_ground(canvas: Canvas, window: Window, ground: Ground, floor: Floor, colour: str) -> None:
    triangles, source = clip_triangles(ground.triangles, window.between(floor.low, floor.high))
    if len(triangles):
        colours, base = palette.table(ground, colour)
        shades = np.round(np.tanh(1.5 * unit_normals(triangles)[:, :2] @ _LIGHT) * _SHADES).astype(np.int64)
        heights = triangles[..., 2].mean(axis=1)
        layers = ((heights - heights.min()) * _LAYERS / (np.ptp(heights) or 1)).astype(np.int64)
        keys = (layers * len(colours) + base[source]) * (2 * _SHADES + 1) + shades
        order = np.argsort(keys, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            shade = shades[group[0]] / _SHADES
            towards = palette.PAPER if shade > 0 else palette.INK
            tone = palette.mixed(colours[base[source[group[0]]]], towards, abs(shade) * (0.5 if shade > 0 else 0.3))
            canvas.fill(window.pixels(triangles[group]), tone)
    if colour != "area":
        canvas.lines(_hatching(window.pixels(triangles[ground.areas[source] != NO_AREA])), palette.INK, 0.9, 0.35)
    seams = window.pixels(clip_segments(ground.seams, window.between(floor.low, floor.high))[0])
    if _coverage(seams, window) < 0.15:
        canvas.lines(seams, palette.PAPER, 0.6, 0.4)


def draw_outline(canvas: Canvas, window: Window, outline: Floats, floor: Floor) -> None:
    edges = window.pixels(clip_segments(outline, window.between(floor.low, floor.high))[0])
    coverage = _coverage(edges, window)
    if coverage < 0.4:  # Or they would hide all else.
        canvas.lines(edges, palette.INK, 1.3 if coverage < 0.06 else 0.6)


def _hatching(triangles: Floats) -> Floats:
    """The parts of evenly spaced diagonal lines that lie in these triangles, which are in pixels."""
    triangles = np.take_along_axis(triangles, triangles.sum(axis=2).argsort(axis=1)[..., None], axis=1)
    across = triangles.sum(axis=2) / _HATCH
    first = np.floor(across[:, 0]) + 1
    source = np.repeat(np.arange(len(across)), (np.floor(across[:, 2]) + 1 - first).astype(np.int64))
    line = first[source] + np.arange(len(source)) - np.searchsorted(source, source)

    def crossing(start: Longs | int, end: Longs | int) -> Floats:
        share = (line - across[source, start]) / (across[source, end] - across[source, start])
        return np.asarray(triangles[source, start] * (1 - share[:, None]) + triangles[source, end] * share[:, None])

    short = (line > across[source, 1]).astype(np.int64)
    return np.stack([crossing(0, 2), crossing(short, short + 1)], axis=1)


def _coarse(shapes: Floats) -> Floats:
    """A backdrop of very many shapes need only be right to a pixel, and then most are repeats or dots."""
    if len(shapes) < _MANY:
        return shapes
    shapes = distinct(shapes, 1)
    return np.asarray(shapes[(shapes != np.roll(shapes, 1, axis=1)).any(axis=2).all(axis=1)])


def _longest_sides(triangles: Floats) -> Floats:
    """From above, a wall's triangle is a line."""
    sides = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)
    return np.asarray(sides[np.arange(len(sides)), (np.diff(sides, axis=2) ** 2).sum(axis=(2, 3)).argmax(axis=1)])


def _coverage(segments: Floats, window: Window) -> float:
    """The share of the panel that these would cover, a pixel wide."""
    length = np.hypot(*(segments[:, 1] - segments[:, 0]).T).sum()
    return float(length / ((window.right - window.left) * (window.bottom - window.top)))
