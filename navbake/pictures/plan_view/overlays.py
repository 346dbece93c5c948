"""Draws what lies on one floor: contours of cost, patches, obstacles, links, paths and markers."""

import numpy as np

from navbake.geometry.clip_box import chained, clip_segments, clip_to_box
from navbake.geometry.floors import FLOOR_TOLERANCE, FloorBand
from navbake.geometry.vectors_numpy import TINY
from navbake.pictures import palette
from navbake.pictures.drawing import Drawing, DrawnLink
from navbake.pictures.plan_view.canvas import Canvas, dashed, text_width
from navbake.pictures.plan_view.window import PanelWindow
from navbake.support.arrays import Floats
from navbake.support.formatting import visible
from navbake.surface.solids import Solid

_NAME_SIZE = 11
_MOST_NAMES = 60


def draw_contours(canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand) -> None:
    """With the cost of each, and the goals."""
    if cost_map := drawing.ground.cost_map:
        segments, source = clip_segments(cost_map.contours, window.between(floor.low, floor.high))
        canvas.lines(window.pixels(segments), palette.INK, 0.8, 0.55)
        places = cost_map.label_places(window.pixels(segments), cost_map.levels[source])
        _draw_names(canvas, window, [(text, at, palette.INK) for text, at in places])
        heights = cost_map.goals[:, 2] + drawing.headroom * FLOOR_TOLERANCE
        here = window.pixels(
            cost_map.goals[(heights >= floor.low) & (heights < floor.high) & window.shows(cost_map.goals)]
        )
        canvas.discs(here, 6.5, palette.PAPER)
        canvas.discs(here, 5, palette.GOAL)


def draw_patches(canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand) -> None:
    for patch in drawing.patches:
        pixels = window.pixels(clip_to_box(patch.triangles, window.between(floor.low, floor.high))[0])
        canvas.fill(pixels, patch.colour)
        canvas.lines(chained(pixels, closed=True).reshape(-1, 2, 2), patch.colour, 1.5)


def draw_obstacles_and_links(
    canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand, ground_heights: tuple[float, float]
) -> None:
    """Their names are written too, where they fit."""
    lowest = ground_heights[0] if np.isfinite(floor.low) else floor.low
    obstacles = [solid for solid in drawing.obstacles if solid.top > lowest and solid.bottom < floor.high]
    names = [(solid.name, _draw_obstacle(canvas, window, solid), palette.OBSTACLE) for solid in obstacles]
    for jumps in drawing.jumps:
        heights = jumps.segments[..., 2].mean(axis=2) + drawing.headroom * FLOOR_TOLERANCE
        _draw_jumps(
            canvas,
            window,
            jumps.segments[((heights >= floor.low) & (heights < floor.high)).any(axis=1)],
            palette.JUMPS[jumps.kind],
        )
    for link in drawing.links:
        heights = link.ends[:, 2] + drawing.headroom * FLOOR_TOLERANCE
        if (here := (heights >= floor.low) & (heights < floor.high)).any():
            names.append((link.name, _draw_link(canvas, window, link, here.tolist()), link.colour))
    _draw_names(canvas, window, [(visible(name), at, colour) for name, at, colour in names if name and at is not None])


def draw_paths(canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand) -> None:
    """A path is faint where it is on other floors. It starts at a ring, and ends at a dot."""
    width = 3.0 if len(drawing.paths) <= len(palette.PATHS) else 1.5
    for index, colour in enumerate(palette.PATHS[: len(drawing.paths)]):
        polylines = [path.points for path in drawing.paths[index :: len(palette.PATHS)]]
        segments = np.concatenate([chained(points) for points in polylines])
        if np.isfinite(floor[:2]).any():
            canvas.lines(window.pixels(clip_segments(segments, window.between())[0]), colour, width / 2, 0.3)
        here = window.pixels(clip_segments(segments, window.between(floor.low, floor.high))[0])
        canvas.lines(here, palette.PAPER, width + 1.5)
        canvas.lines(here, colour, width)
        for end, middle in ((slice(-1, None), colour), (slice(1), palette.PAPER)):
            ends = np.concatenate([points[end] for points in polylines])
            ends = window.pixels(ends[(ends[:, 2] >= floor.low) & (ends[:, 2] < floor.high) & window.shows(ends)])
            for radius, tone in ((2.2, palette.PAPER), (1.8, colour), (1.0, middle)):
                canvas.discs(ends, radius * width, tone)


def draw_markers(canvas: Canvas, window: PanelWindow, drawing: Drawing, floor: FloorBand) -> None:
    """Each marker's numbered badge is offset, so that it hides neither its point nor another badge."""
    tolerance, taken = drawing.headroom * FLOOR_TOLERANCE, np.empty((0, 2))
    turns = np.radians([-60, -120, 0, 180, 60, 120])
    offsets = np.concatenate([radius * np.column_stack([np.cos(turns), np.sin(turns)]) for radius in (24, 46)])
    inside = (window.left + 11, window.top + 11), (window.right - 11, window.bottom - 11)
    for number, marker in enumerate(drawing.markers, 1):
        if floor.low <= marker.at[2] + tolerance < floor.high and window.shows(marker.at):
            at = window.pixels(marker.at)
            candidates = (at + offsets).clip(*inside)
            clearance = np.linalg.norm(candidates[:, None] - np.vstack([taken, at]), axis=2).min(axis=1)
            badge = candidates[clearance.clip(max=22).argmax()]
            taken = np.vstack([taken, at, badge])
            canvas.discs(at[None], 4.5, palette.PAPER)
            canvas.lines(np.array([[at, badge]]), marker.colour, 1.5)
            canvas.discs(at[None], 3, marker.colour)
            draw_badge(canvas, badge, number, marker.colour)


def draw_badge(canvas: Canvas, at: Floats, number: int, colour: str) -> None:
    canvas.discs(at[None], 11, palette.PAPER)
    canvas.discs(at[None], 9.5, colour)
    canvas.text(at[0], at[1], str(number), palette.PAPER, 12 if number < 100 else 9, "middle")


def _draw_obstacle(canvas: Canvas, window: PanelWindow, solid: Solid) -> Floats | None:
    """Returns where its name goes, if it is in view."""
    top = window.pixels(clip_to_box(solid.cap(), window.box)[0])
    edges = np.concatenate([chained(ring, closed=True) for ring in solid.rings])
    edges = window.pixels(clip_segments(edges, window.box)[0])
    if solid.enabled:
        canvas.fill(top, palette.OBSTACLE, 0.45)
        canvas.lines(edges, palette.OBSTACLE, 1.3)
    else:
        canvas.lines(dashed(edges, 3), palette.OBSTACLE, 1.0)
    return np.array([(top[..., 0].min() + top[..., 0].max()) / 2, top[..., 1].max() + 10]) if len(top) else None


def _draw_link(canvas: Canvas, window: PanelWindow, link: DrawnLink, here: list[bool]) -> Floats | None:
    """Returns where its name goes. `here` tells which ends are on this floor; any other is drawn as a ring."""
    line, colour = window.pixels(clip_segments(link.ends[None], window.between())[0]), link.colour
    if len(link.wide_ends):
        canvas.lines(window.pixels(clip_segments(link.wide_ends, window.between())[0]), colour, 3, 0.7)
    if not len(line):
        return None
    canvas.lines(line, palette.PAPER, 3.5, 0.7)
    canvas.lines(line if link.enabled and link.attached else dashed(line, 4), colour, 2)
    run = line[0, 1] - line[0, 0]
    if not link.bidirectional and (length := float(np.hypot(*run))) > 12:
        ahead, aside = run / length, run[::-1] * (1, -1) / length
        head = np.array([6 * ahead, 5 * aside - 5 * ahead, -5 * aside - 5 * ahead])
        canvas.fill((line[0].mean(axis=0) + head)[None], colour)
    for end, is_here in sorted(zip(link.ends, here, strict=True), key=lambda pair: pair[1]):
        if window.shows(end):
            canvas.discs(window.pixels(end[None]), 4, colour)
            canvas.discs(window.pixels(end[None]), 2.4, colour if is_here else palette.PAPER)
    return np.asarray(line[0].mean(axis=0) + np.array([0, 15]))


def _draw_jumps(canvas: Canvas, window: PanelWindow, segments: Floats, colour: str) -> None:
    """Each is a tinted band, with an arrow through its middle. That bows to one side, so that two ways both show."""
    corners = segments.reshape(-1, 4, 3)
    bands = np.concatenate([corners[:, [0, 1, 3]], corners[:, [0, 3, 2]]])
    canvas.fill(window.pixels(clip_to_box(bands, window.between())[0]), colour, 0.16)
    canvas.lines(window.pixels(clip_segments(segments[:, 0], window.between())[0]), colour, 1.5, 0.8)
    ends = segments.mean(axis=2)
    start, end = window.pixels(ends[window.shows(ends[:, 0]) & window.shows(ends[:, 1])]).transpose(1, 0, 2)
    run, t = end - start, np.linspace(0, 1, 7)[:, None, None]
    arcs = (start + t * run + t * (1 - t) * run[:, ::-1] * (-0.9, 0.9)).transpose(1, 0, 2)
    canvas.lines(np.stack([arcs[:, :-1], arcs[:, 1:]], axis=2).reshape(-1, 2, 2), colour, 1.2)
    ahead, lengths = arcs[:, -1] - arcs[:, -2], np.linalg.norm(run, axis=1, keepdims=True)
    ahead *= np.minimum(0.5 * lengths, 8) / np.maximum(np.linalg.norm(ahead, axis=1, keepdims=True), TINY)
    aside = ahead[:, ::-1] * (0.45, -0.45)
    canvas.fill(np.stack([end, end - ahead + aside, end - ahead - aside], axis=1), colour)


def _draw_names(canvas: Canvas, window: PanelWindow, names: list[tuple[str, Floats, str]]) -> None:
    """Skips each name that would overlap an earlier one."""
    taken: list[tuple[float, float, float]] = []
    for name, (x, y), colour in names:
        half = text_width(name, _NAME_SIZE) / 2
        x, y = min(max(x, window.left + half), window.right - half), min(y, window.bottom - _NAME_SIZE)
        is_free = all(abs(x - a) > half + other or abs(y - b) > _NAME_SIZE + 2 for a, b, other in taken)
        if is_free and x - half >= window.left and len(taken) < _MOST_NAMES:
            taken.append((x, y, half))
            canvas.text(x, y, name, colour, _NAME_SIZE, "middle", palette.PAPER)
