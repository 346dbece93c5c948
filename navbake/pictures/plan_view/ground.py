"""Draws the ground of one floor, of a mesh or a grid, and what lies beneath it."""

import numpy as np

from navbake.geometry.clip_box import chained, clip_segments, clip_to_box
from navbake.geometry.floors import FloorBand
from navbake.geometry.isolines import isolines
from navbake.pictures import palette
from navbake.pictures.drawing import NO_AREA, Drawing, DrawnCells, DrawnGround, unit_normals
from navbake.pictures.plan_view.canvas import Canvas, distinct
from navbake.pictures.plan_view.window import PanelWindow
from navbake.support.arrays import Floats

_LIGHT = np.array([-0.6, 0.8])
_SHADES = 6
_HEIGHT_BANDS = 16
_HATCH_PITCH = 9
_MANY_SHAPES = 50_000
_LEAST_RULED_CELL = 8
"""In pixels. Cells at least this large have lines between them."""
_STEEP = 0.26
"""A face whose unit normal has a smaller Z than this is drawn as a wall."""


def draw_beneath(
    canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand, heights: tuple[float, float]
) -> None:
    """The lower floors, and the level round this one. `heights` is the range of the floor's own ground."""
    if np.isfinite(floor.low):
        lower, _ = clip_to_box(drawing.ground.triangles, window.between(high=np.nextafter(floor.low, -np.inf)))
        canvas.fill(_coarse(window.pixels(lower)), palette.LOWER_FLOORS)
    headroom = drawing.headroom
    faces, _ = clip_to_box(drawing.level, window.between(heights[0] - headroom / 20, heights[1] + headroom / 4))
    rises = unit_normals(faces)[:, 2]
    floors = faces[(np.abs(rises) if drawing.two_sided else rises) >= _STEEP]
    canvas.fill(_coarse(window.pixels(floors)), palette.LEVEL_FLOOR)
    faces, _ = clip_to_box(drawing.level, window.between(heights[0] + headroom / 20, heights[1] + headroom / 4))
    walls = faces[np.abs(unit_normals(faces)[:, 2]) < _STEEP]
    canvas.lines(_coarse(_longest_sides(window.pixels(walls))), palette.LEVEL_WALL)


def draw_mesh(canvas: Canvas, window: PanelWindow, ground: DrawnGround, floor: FloorBand, colour: str) -> None:
    """Fills the triangles from the lowest up, shaded by slope. Those of one band and one tone are one shape."""
    triangles, source = clip_to_box(ground.triangles, window.between(floor.low, floor.high))
    if len(triangles):
        colours, base = ground.colour_table(colour)
        shades = np.round(np.tanh(1.5 * unit_normals(triangles)[:, :2] @ _LIGHT) * _SHADES).astype(np.int64)
        shades *= colour != "cost"  # A shade would pass for another band.
        heights = triangles[..., 2].mean(axis=1)
        bands = ((heights - heights.min()) * _HEIGHT_BANDS / (np.ptp(heights) or 1)).astype(np.int64)
        keys = (bands * len(colours) + base[source]) * (2 * _SHADES + 1) + shades
        order = np.argsort(keys, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            shade = shades[group[0]] / _SHADES
            towards = palette.PAPER if shade > 0 else palette.INK
            tone = palette.mixed(colours[base[source[group[0]]]], towards, abs(shade) * (0.5 if shade > 0 else 0.3))
            canvas.fill(window.pixels(triangles[group]), tone)
    if colour != "area":
        canvas.lines(_hatching(window.pixels(triangles[ground.areas[source] != NO_AREA])), palette.INK, 0.9, 0.35)
    portals = window.pixels(clip_segments(ground.portals, window.between(floor.low, floor.high))[0])
    if colour != "cost" and _coverage(portals, window) < 0.15:
        canvas.lines(portals, palette.PAPER, 0.6, 0.4)


def draw_outline(canvas: Canvas, window: PanelWindow, outline: Floats, floor: FloorBand) -> None:
    edges = window.pixels(clip_segments(outline, window.between(floor.low, floor.high))[0])
    coverage = _coverage(edges, window)
    if coverage < 0.4:  # Or they would hide all else.
        canvas.lines(edges, palette.INK, 1.3 if coverage < 0.06 else 0.6)


def _hatching(triangles: Floats) -> Floats:
    """The parts of evenly spaced diagonal lines that lie in these triangles, which are in pixels."""
    return isolines(triangles, triangles.sum(axis=2) / _HATCH_PITCH)[0]


def _coarse(shapes: Floats) -> Floats:
    """If there are very many shapes, rounds them to whole pixels, and drops the repeated and the degenerate."""
    if len(shapes) < _MANY_SHAPES:
        return shapes
    shapes = distinct(shapes, 1)
    return np.asarray(shapes[(shapes != np.roll(shapes, 1, axis=1)).any(axis=2).all(axis=1)])


def _longest_sides(triangles: Floats) -> Floats:
    """The longest side of each triangle, which is all that shows of a wall from above."""
    sides = chained(triangles, closed=True)
    return np.asarray(sides[np.arange(len(sides)), (np.diff(sides, axis=2) ** 2).sum(axis=(2, 3)).argmax(axis=1)])


def _coverage(segments: Floats, window: PanelWindow) -> float:
    """The fraction of the panel that these would cover, a pixel wide."""
    length = np.hypot(*(segments[:, 1] - segments[:, 0]).T).sum()
    return float(length / ((window.right - window.left) * (window.bottom - window.top)))


def draw_cells(canvas: Canvas, window: PanelWindow, ground: DrawnGround, cells: DrawnCells, colour: str) -> None:
    """Draws a grid as an image: a large map has more cells than the picture has pixels."""
    low, high = cells.box.clip(*window.box)
    if not (low < high).all():
        return
    colours, rows = ground.colour_table(colour)
    rows = rows.reshape(cells.costs.shape)
    (left, bottom), (right, top) = window.pixels(np.array([low, high])).tolist()
    pitch, (x, y) = cells.size * window.scale, window.pixels(np.array([cells.box[0, 0], cells.box[1, 1]]))
    if (low > cells.box[0]).any() or (high < cells.box[1]).any():  # The panel's edge cuts through cells.
        down, across = _cells_under(top - y, bottom - y, pitch), _cells_under(left - x, right - x, pitch)
        rows = rows.take(down, axis=0, mode="clip").take(across, axis=1, mode="clip")
    canvas.image(np.array(list(map(palette.channels, colours)), np.uint8)[rows], (left, top, right, bottom))
    if pitch >= _LEAST_RULED_CELL:
        xs, ys = (
            at + np.arange(np.ceil((a - at) / pitch), (b - at) / pitch) * pitch
            for at, a, b in ((x, left, right), (y, top, bottom))
        )
        lines = [((x, top), (x, bottom)) for x in xs] + [((left, y), (right, y)) for y in ys]
        canvas.lines(np.array(lines).reshape(-1, 2, 2), palette.PAPER, 0.7, 0.4)


def _cells_under(first: float, last: float, pitch: float) -> list[int]:
    """The cell under each half pixel between two distances from the grid's edge."""
    count = max(1, round(2 * (last - first)))
    return list(((first + (np.arange(count) + 0.5) * (last - first) / count) // pitch).astype(int).tolist())
