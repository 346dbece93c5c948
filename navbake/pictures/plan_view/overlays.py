"""Draws what lies on one floor: patches, obstacles, links, paths and markers."""

import numpy as np

from navbake.pictures import palette
from navbake.pictures.clip import chained, clip_segments, clip_triangles
from navbake.pictures.drawing import Drawing, Jump
from navbake.pictures.floors import SUNK, Floor
from navbake.pictures.plan_view.canvas import Canvas, dashed, text_width
from navbake.pictures.plan_view.window import Window
from navbake.support.arrays import Floats
from navbake.support.text import visible
from navbake.surface.solids import Solid

_NAME_SIZE = 11
_MOST_NAMES = 60


def draw_stains(canvas: Canvas, window: Window, drawing: Drawing, floor: Floor) -> None:
    for stain in drawing.stains:
        pixels = window.pixels(clip_triangles(stain.triangles, window.between(floor.low, floor.high))[0])
        canvas.fill(pixels, stain.colour)
        canvas.lines(np.stack([pixels, np.roll(pixels, 1, axis=1)], axis=2).reshape(-1, 2, 2), stain.colour, 1.5)


def draw_features(canvas: Canvas, window: Window, drawing: Drawing, floor: Floor, span: tuple[float, float]) -> None:
    """Obstacles and links, with their names where there is room."""
    lowest = span[0] if np.isfinite(floor.low) else floor.low
    solids = [solid for solid in drawing.solids if solid.top > lowest and solid.bottom < floor.high]
    names = [(solid.name, _draw_solid(canvas, window, solid), palette.OBSTACLE) for solid in solids]
    for jump in drawing.jumps:
        heights = jump.ends[:, 2] + drawing.headroom * SUNK
        if (here := (heights >= floor.low) & (heights < floor.high)).any():
            names.append((jump.name, _draw_jump(canvas, window, jump, here.tolist()), palette.link_colour(jump)))
    _draw_names(canvas, window, [(visible(name), at, colour) for name, at, colour in names if name and at is not None])


def draw_trails(canvas: Canvas, window: Window, drawing: Drawing, floor: Floor) -> None:
    """A path is faint where it is on other floors. It starts at a ring, and ends at a dot."""
    width = 3.0 if len(drawing.trails) <= len(palette.PATHS) else 1.5
    for index, colour in enumerate(palette.PATHS[: len(drawing.trails)]):
        trails = [trail.points for trail in drawing.trails[index :: len(palette.PATHS)]]
        segments = np.concatenate([chained(points) for points in trails])
        if np.isfinite(floor[:2]).any():
            canvas.lines(window.pixels(clip_segments(segments, window.between())[0]), colour, width / 2, 0.3)
        here = window.pixels(clip_segments(segments, window.between(floor.low, floor.high))[0])
        canvas.lines(here, palette.PAPER, width + 1.5)
        canvas.lines(here, colour, width)
        for end, middle in ((slice(-1, None), colour), (slice(1), palette.PAPER)):
            ends = np.concatenate([points[end] for points in trails])
            ends = window.pixels(ends[(ends[:, 2] >= floor.low) & (ends[:, 2] < floor.high) & window.shows(ends)])
            for radius, tone in ((2.2, palette.PAPER), (1.8, colour), (1.0, middle)):
                canvas.discs(ends, radius * width, tone)


def draw_pins(canvas: Canvas, window: Window, drawing: Drawing, floor: Floor) -> None:
    """Each number stands a little way off, so that it hides neither its place nor another number."""
    slack, taken = drawing.headroom * SUNK, np.empty((0, 2))
    turns = np.radians([-60, -120, 0, 180, 60, 120])
    offsets = np.concatenate([reach * np.column_stack([np.cos(turns), np.sin(turns)]) for reach in (24, 46)])
    for number, pin in enumerate(drawing.pins, 1):
        if floor.low <= pin.at[2] + slack < floor.high and window.shows(pin.at):
            at = window.pixels(pin.at)
            spots = (at + offsets).clip((window.left + 11, window.top + 11), (window.right - 11, window.bottom - 11))
            room = np.linalg.norm(spots[:, None] - np.vstack([taken, at]), axis=2).min(axis=1)
            spot = spots[room.clip(max=22).argmax()]
            taken = np.vstack([taken, at, spot])
            canvas.discs(at[None], 4.5, palette.PAPER)
            canvas.lines(np.array([[at, spot]]), pin.colour, 1.5)
            canvas.discs(at[None], 3, pin.colour)
            draw_badge(canvas, spot, number, pin.colour)


def draw_badge(canvas: Canvas, at: Floats, number: int, colour: str) -> None:
    canvas.discs(at[None], 11, palette.PAPER)
    canvas.discs(at[None], 9.5, colour)
    canvas.text(at[0], at[1], str(number), palette.PAPER, 12 if number < 100 else 9, "middle")


def _draw_solid(canvas: Canvas, window: Window, solid: Solid) -> Floats | None:
    """Returns where its name goes, if it is in view."""
    top = window.pixels(clip_triangles(solid.cap(), window.box)[0])
    edges = np.concatenate([chained(ring, closed=True) for ring in solid.rings])
    edges = window.pixels(clip_segments(edges, window.box)[0])
    if solid.enabled:
        canvas.fill(top, palette.OBSTACLE, 0.45)
        canvas.lines(edges, palette.OBSTACLE, 1.3)
    else:
        canvas.lines(dashed(edges, 3), palette.OBSTACLE, 1.0)
    return np.array([(top[..., 0].min() + top[..., 0].max()) / 2, top[..., 1].max() + 10]) if len(top) else None


def _draw_jump(canvas: Canvas, window: Window, jump: Jump, here: list[bool]) -> Floats | None:
    """An end on another floor is a ring."""
    line = window.pixels(clip_segments(jump.ends[None], window.between())[0])
    if not len(line):
        return None
    colour = palette.link_colour(jump)
    canvas.lines(line, palette.PAPER, 3.5, 0.7)
    canvas.lines(line if jump.enabled and jump.attached else dashed(line, 4), colour, 2)
    run = line[0, 1] - line[0, 0]
    if not jump.two_way and (length := float(np.hypot(*run))) > 12:
        ahead, aside = run / length, run[::-1] * (1, -1) / length
        head = np.array([6 * ahead, 5 * aside - 5 * ahead, -5 * aside - 5 * ahead])
        canvas.fill((line[0].mean(axis=0) + head)[None], colour)
    for end, is_here in sorted(zip(jump.ends, here, strict=True), key=lambda pair: pair[1]):
        if window.shows(end):
            canvas.discs(window.pixels(end[None]), 4, colour)
            canvas.discs(window.pixels(end[None]), 2.4, colour if is_here else palette.PAPER)
    return np.asarray(line[0].mean(axis=0) + np.array([0, 15]))


def _draw_names(canvas: Canvas, window: Window, names: list[tuple[str, Floats, str]]) -> None:
    taken: list[tuple[float, float, float]] = []
    for name, (x, y), colour in names:
        half = text_width(name, _NAME_SIZE) / 2
        x, y = min(max(x, window.left + half), window.right - half), min(y, window.bottom - _NAME_SIZE)
        is_free = all(abs(x - a) > half + reach or abs(y - b) > _NAME_SIZE + 2 for a, b, reach in taken)
        if is_free and x - half >= window.left and len(taken) < _MOST_NAMES:
            taken.append((x, y, half))
            canvas.text(x, y, name, colour, _NAME_SIZE, "middle", palette.PAPER)
