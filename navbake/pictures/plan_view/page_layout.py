"""Lays out a whole picture: its heading, a panel for each floor, and the legend."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.clip_box import clip_to_box
from navbake.geometry.floors import FloorBand
from navbake.pictures import palette
from navbake.pictures.drawing import Drawing
from navbake.pictures.extent import shown_box, shown_floors
from navbake.pictures.legend import Key, ground_keys, other_keys, summary
from navbake.pictures.options import PictureOptions
from navbake.pictures.plan_view import ground, overlays
from navbake.pictures.plan_view.axes import draw_axes, label_width
from navbake.pictures.plan_view.canvas import Canvas, text_width
from navbake.pictures.plan_view.footer import Footer, wrapped
from navbake.pictures.plan_view.window import PanelWindow
from navbake.support.arrays import Floats
from navbake.support.formatting import decimal, visible

AnyCanvas = TypeVar("AnyCanvas", bound=Canvas)

MARGIN = 20
_CAPTION = 30
UNDER_PANEL = 50
_LEAST_PANEL = 280
_LEAST_WIDTH = 560
_SCREEN = 1400, 1000
_MOST_PIXELS = 200e6


def draw_page(drawing: Drawing, options: PictureOptions, canvas_class: type[AnyCanvas]) -> AnyCanvas:
    floors, shown = shown_floors(drawing, options)
    width, windows = lay_out(_not_too_thin(shown_box(drawing, options)), len(shown), options.width)
    heading = [(line, 20, palette.INK) for line in wrapped(visible(drawing.title), 20, width - 2 * MARGIN)]
    heading += [(line, 13, palette.FAINT_INK) for line in wrapped(summary(drawing), 13, width - 2 * MARGIN)]
    baselines = MARGIN - 8 + np.cumsum([size + 6 for _, size, _ in heading])
    windows = [replace(window, top=window.top + float(baselines[-1]) + 12) for window in windows]
    footer = Footer(_keys(drawing, options, [floors[index] for index in shown]), drawing.markers, width - 2 * MARGIN)
    footer_top = windows[-1].bottom + UNDER_PANEL
    height = math.ceil(footer_top + footer.height + MARGIN / 2)
    if width * height > _MOST_PIXELS:
        raise SettingsError(f"The picture would be {width} by {height} pixels. Give a smaller width, or one floor.")

    canvas = canvas_class(width, height)
    for (line, size, colour), y in zip(heading, baselines, strict=True):
        canvas.text(MARGIN, y - size / 2, line, colour, size)
    for index, window in zip(shown, windows, strict=True):
        heights = _ground_heights(drawing, floors[index])
        draw_panel(canvas, window, drawing, floors[index], drawing.ground.colouring(options.colour), heights)
        name = f"Floor {index + 1} of {len(floors)}" if len(floors) > 1 else "From above"
        _draw_caption(canvas, window, name, _details(drawing, floors[index], heights))
    footer.draw(canvas, MARGIN, footer_top)
    return canvas


def draw_panel(
    canvas: Canvas,
    window: PanelWindow,
    drawing: Drawing,
    floor: FloorBand,
    colour: str,
    heights: tuple[float, float] | None,
) -> None:
    """`heights` is the lowest and highest height of the floor's ground, if it has any."""
    heights = heights or (max(floor.low, drawing.box[0, 2]), min(floor.high, drawing.box[1, 2]))
    canvas.rectangle(window.left, window.top, window.right, window.bottom, palette.PANEL)
    ground.draw_beneath(canvas, window, drawing, floor, heights)
    if not drawing.ground.cells:
        ground.draw_mesh(canvas, window, drawing.ground, floor, colour)
    elif floor.low <= drawing.ground.triangles[0, 0, 2] <= floor.high:
        ground.draw_cells(canvas, window, drawing.ground, drawing.ground.cells, colour)
    overlays.draw_patches(canvas, window, drawing, floor)
    ground.draw_outline(canvas, window, drawing.ground.outline, floor)
    overlays.draw_contours(canvas, window, drawing, floor)
    draw_axes(canvas, window, drawing.up)
    overlays.draw_paths(canvas, window, drawing, floor)
    overlays.draw_obstacles_and_links(canvas, window, drawing, floor, heights)
    overlays.draw_markers(canvas, window, drawing, floor)


def lay_out(box: Floats, count: int, width: int | None) -> tuple[int, list[PanelWindow]]:
    """The page's width, and `count` panels of one scale, in the number of columns that best fills a screen."""
    gutter, (across, down) = label_width(box) + 12, np.ptp(box, axis=0).tolist()
    wide, tall = (side * (width / _SCREEN[0] if width else min(3, count**0.37)) for side in _SCREEN)

    def scale_with(columns: int) -> float:
        available = (wide - MARGIN) / columns - gutter - MARGIN
        if columns > 1 and available < _LEAST_PANEL:
            return 0.0
        return float(min(available / across, max(tall / math.ceil(count / columns), _LEAST_PANEL) / down))

    columns = max(range(1, count + 1), key=lambda each: (scale_with(each), -math.ceil(count / each)))
    scale = scale_with(columns)
    snug = MARGIN + columns * (gutter + max(scale * across, _LEAST_PANEL) + MARGIN)
    width = width or max(_LEAST_WIDTH, round(snug))
    pitch = (width - MARGIN) / columns
    scale = min((pitch - gutter - MARGIN) / across, 1.5 * scale)  # Fill the width, even if the page gets taller.
    row_height = _CAPTION + scale * down + UNDER_PANEL
    corners = [
        (MARGIN + gutter + pitch * (nth % columns), _CAPTION + row_height * (nth // columns)) for nth in range(count)
    ]
    return width, [PanelWindow(box, left, top, scale) for left, top in corners]


def _not_too_thin(box: Floats) -> Floats:
    sides = np.ptp(box, axis=0)
    return np.asarray(box + np.array([[-0.5], [0.5]]) * (sides.max() / 8 - sides).clip(min=0))


def _ground_heights(drawing: Drawing, floor: FloorBand) -> tuple[float, float] | None:
    heights = drawing.floor_triangles()[..., 2:]
    heights, _ = clip_to_box(heights, np.array([[floor.low], [floor.high]]))
    return (float(heights.min()), float(heights.max())) if len(heights) else None


def _details(drawing: Drawing, floor: FloorBand, heights: tuple[float, float] | None) -> str:
    if heights is None:
        return "no ground" + (f" from {drawing.up} = {floor.low:g} to {floor.high:g}" if floor.low > -math.inf else "")
    low, high = (decimal(height, drawing.headroom / 100) for height in heights)
    text = f"{drawing.up} = {low}" + ("" if low == high else f" to {high}")
    return f"{text}; {math.ceil(100 * floor.hidden)}% is under other ground" if floor.hidden else text


def _draw_caption(canvas: Canvas, window: PanelWindow, name: str, details: str) -> None:
    canvas.text(window.left, window.top - 13, name, palette.INK, 14)
    canvas.text(window.left + text_width(name, 14) + 8, window.top - 13, details, palette.FAINT_INK, 12)


def _keys(drawing: Drawing, options: PictureOptions, floors: list[FloorBand]) -> list[Key]:
    keys = [*ground_keys(drawing, drawing.ground.colouring(options.colour)), *other_keys(drawing)]
    if floors[-1].low > drawing.box[0, 2]:
        keys.append(Key("fill", palette.LOWER_FLOORS, "lower floors"))
    return keys + [Key("fill", palette.LEVEL_FLOOR, "level")] * bool(len(drawing.level))
