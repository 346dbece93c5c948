"""Lays out a whole picture: its heading, a panel for each floor, and the legend."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from navbake.errors import SettingsError
from navbake.pictures import palette
from navbake.pictures.clip import clip_triangles
from navbake.pictures.drawing import Drawing
from navbake.pictures.floors import Floor
from navbake.pictures.legend import Key, ground_keys, other_keys
from navbake.pictures.look import Look
from navbake.pictures.plan_view import overlays, terrain
from navbake.pictures.plan_view.axes import draw_axes, figure_width
from navbake.pictures.plan_view.canvas import Canvas, text_width
from navbake.pictures.plan_view.footer import Footer, wrapped
from navbake.pictures.plan_view.tiles import draw_cells
from navbake.pictures.plan_view.window import Window
from navbake.pictures.words import summary
from navbake.support.arrays import Floats
from navbake.support.text import decimal, visible

AnyCanvas = TypeVar("AnyCanvas", bound=Canvas)

_MARGIN = 20
_CAPTION = 30
_UNDER_PANEL = 50
_LEAST_PANEL = 280
_LEAST_WIDTH = 560
_SCREEN = 1400, 1000
_MOST_PIXELS = 200e6


def draw_sheet(drawing: Drawing, look: Look, kind: type[AnyCanvas]) -> AnyCanvas:
    floors, shown = look.floors(drawing)
    width, windows = lay_out(_not_too_thin(look.plan_box(drawing)), len(shown), look.width)
    heading = [(line, 20, palette.INK) for line in wrapped(visible(drawing.title), 20, width - 2 * _MARGIN)]
    heading += [(line, 13, palette.FAINT_INK) for line in wrapped(summary(drawing), 13, width - 2 * _MARGIN)]
    baselines = _MARGIN - 8 + np.cumsum([size + 6 for _, size, _ in heading])
    windows = [replace(window, top=window.top + float(baselines[-1]) + 12) for window in windows]
    footer = Footer(_keys(drawing, look, [floors[index] for index in shown]), drawing.pins, width - 2 * _MARGIN)
    footer_top = windows[-1].bottom + _UNDER_PANEL
    height = math.ceil(footer_top + footer.height + _MARGIN / 2)
    if width * height > _MOST_PIXELS:
        raise SettingsError(f"The picture would be {width} by {height} pixels. Give a smaller width, or one floor.")

    canvas = kind(width, height)
    for (line, size, colour), y in zip(heading, baselines, strict=True):
        canvas.text(_MARGIN, y - size / 2, line, colour, size)
    for index, window in zip(shown, windows, strict=True):
        span = _span(drawing, floors[index])
        draw_panel(canvas, window, drawing, floors[index], look.colour, span)
        name = f"Floor {index + 1} of {len(floors)}" if len(floors) > 1 else "From above"
        _draw_caption(canvas, window, name, _details(drawing, floors[index], span))
    footer.draw(canvas, _MARGIN, footer_top)
    return canvas


def draw_panel(
    canvas: Canvas, window: Window, drawing: Drawing, floor: Floor, colour: str, span: tuple[float, float] | None
) -> None:
    """`span` is the heights of the floor's ground, if it has any."""
    span = span or (max(floor.low, drawing.box[0, 2]), min(floor.high, drawing.box[1, 2]))
    canvas.rectangle(window.left, window.top, window.right, window.bottom, palette.PANEL)
    terrain.draw_beneath(canvas, window, drawing, floor, span)
    if not drawing.ground.cells:
        terrain.draw_ground(canvas, window, drawing.ground, floor, colour)
    elif floor.low <= drawing.ground.triangles[0, 0, 2] <= floor.high:
        draw_cells(canvas, window, drawing.ground, drawing.ground.cells, colour)
    overlays.draw_stains(canvas, window, drawing, floor)
    terrain.draw_outline(canvas, window, drawing.ground.outline, floor)
    draw_axes(canvas, window, drawing.up)
    overlays.draw_trails(canvas, window, drawing, floor)
    overlays.draw_features(canvas, window, drawing, floor, span)
    overlays.draw_pins(canvas, window, drawing, floor)


def lay_out(box: Floats, count: int, width: int | None) -> tuple[int, list[Window]]:
    """The width of the sheet, and panels of one scale, in as many columns as best suit a screen."""
    gutter, (across, down) = figure_width(box) + 12, np.ptp(box, axis=0).tolist()
    wide, tall = (side * (width / _SCREEN[0] if width else min(3, count**0.37)) for side in _SCREEN)

    def scale_with(columns: int) -> float:
        room = (wide - _MARGIN) / columns - gutter - _MARGIN
        if columns > 1 and room < _LEAST_PANEL:
            return 0.0
        return float(min(room / across, max(tall / math.ceil(count / columns), _LEAST_PANEL) / down))

    columns = max(range(1, count + 1), key=scale_with)
    scale = scale_with(columns)
    snug = _MARGIN + columns * (gutter + max(scale * across, _LEAST_PANEL) + _MARGIN)
    width = width or max(_LEAST_WIDTH, round(snug))
    pitch = (width - _MARGIN) / columns
    scale = min((pitch - gutter - _MARGIN) / across, 1.5 * scale)  # Better a tall sheet than an empty side.
    rise = _CAPTION + scale * down + _UNDER_PANEL
    places = [(_MARGIN + gutter + pitch * (nth % columns), _CAPTION + rise * (nth // columns)) for nth in range(count)]
    return width, [Window(box, left, top, scale) for left, top in places]


def _not_too_thin(box: Floats) -> Floats:
    sides = np.ptp(box, axis=0)
    return np.asarray(box + np.array([[-0.5], [0.5]]) * (sides.max() / 8 - sides).clip(min=0))


def _span(drawing: Drawing, floor: Floor) -> tuple[float, float] | None:
    heights = drawing.floor_triangles()[..., 2:]
    heights, _ = clip_triangles(heights, np.array([[floor.low], [floor.high]]))
    return (float(heights.min()), float(heights.max())) if len(heights) else None


def _details(drawing: Drawing, floor: Floor, span: tuple[float, float] | None) -> str:
    if span is None:
        return "no ground" + (f" from {drawing.up} = {floor.low:g} to {floor.high:g}" if floor.low > -math.inf else "")
    low, high = (decimal(height, drawing.headroom / 100) for height in span)
    heights = f"{drawing.up} = {low}" + ("" if low == high else f" to {high}")
    return f"{heights}; {math.ceil(100 * floor.hidden)}% is under other ground" if floor.hidden else heights


def _draw_caption(canvas: Canvas, window: Window, name: str, details: str) -> None:
    canvas.text(window.left, window.top - 13, name, palette.INK, 14)
    canvas.text(window.left + text_width(name, 14) + 8, window.top - 13, details, palette.FAINT_INK, 12)


def _keys(drawing: Drawing, look: Look, floors: list[Floor]) -> list[Key]:
    keys = [*ground_keys(drawing, look.colour), *other_keys(drawing)]
    if floors[-1].low > drawing.box[0, 2]:
        keys.append(Key("fill", palette.LOWER_FLOORS, "lower floors"))
    return keys + [Key("fill", palette.LEVEL_FLOOR, "level")] * bool(len(drawing.level))
