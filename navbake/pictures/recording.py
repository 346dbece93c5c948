"""Draws a crowd's run as an animated GIF, seen from above."""

import io
import math
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from navbake.crowd.crowd import Crowd, simulation_of
from navbake.errors import FileError, SettingsError
from navbake.geometry.floors import FloorBand
from navbake.pictures import palette
from navbake.pictures.draw import drawing_of
from navbake.pictures.drawing import Drawing
from navbake.pictures.extent import shown_box, shown_floors
from navbake.pictures.legend import Key
from navbake.pictures.options import PictureOptions
from navbake.pictures.plan_view.canvas import usual_font
from navbake.pictures.plan_view.footer import Footer
from navbake.pictures.plan_view.page_layout import MARGIN, UNDER_PANEL, draw_panel, lay_out
from navbake.pictures.plan_view.png import PngCanvas
from navbake.pictures.plan_view.window import PanelWindow
from navbake.settings import checked_number
from navbake.support.arrays import Floats
from navbake.support.atomic_write import FilePath, checked_path, write_whole

_COLOURS = {
    "moving": "#1c4fd6",
    "arrived": "#0b7a4b",
    "blocked": palette.MARKER,
    "waiting": "#e8a20c",
    "on_link": palette.LINK,
    "idle": palette.SWITCHED_OFF,
    "off_surface": palette.INK,
    "obstacle": "#6b4a12",
}
_MAX_RATE = 50
"""Frames a second. Viewers slow down a GIF that has more."""
_ZOOM = 2
"""Frames are drawn this many times too large and then reduced, to smooth the discs."""
_VELOCITY_SECONDS = 0.25
"""An agent's line shows where it will be in this many seconds."""
_LAST_FRAME_SECONDS = 1.0


class _CrowdSnapshot(NamedTuple):
    time: float
    drawing: Drawing
    discs: Floats
    """(n, 6): x, y, z, vx and vy in the Z-up frame, and the radius. Agents come first, then moving obstacles."""
    states: NDArray[np.str_]


class Recording:
    """Records a crowd from now on. Call `capture` after each step; it keeps about `rate` frames a second."""

    def __init__(self, crowd: Crowd, rate: float = 15.0) -> None:
        if not isinstance(crowd, Crowd):
            raise SettingsError(f"crowd is {reprlib.repr(crowd)}; it must be a navbake.Crowd.")
        self._crowd, self._rate = crowd, checked_number("rate", rate)
        if self._rate > _MAX_RATE:
            raise SettingsError(f"rate is {self._rate:g}; a GIF shows at most {_MAX_RATE} frames a second.")
        self._revision, self._drawing = crowd.surface.revision, drawing_of(crowd.surface)
        self._snapshots = [self._snapshot()]
        self._newest = self._snapshots[0]

    def capture(self) -> None:
        self._newest = self._snapshot()
        if (self._newest.time - self._snapshots[-1].time) * self._rate >= 1 - 1e-6:
            self._snapshots.append(self._newest)

    def save(
        self, path: FilePath, *, width: int = 800, floor: int | None = None, region: ArrayLike | None = None
    ) -> None:
        """Writes a .gif that plays in real time, with agents coloured by state. The options are those of `draw`."""
        file = checked_path(path)
        if file.suffix.lower() != ".gif":
            raise FileError(f"Cannot write {path}: an animation's name must end in .gif.")
        snapshots = self._snapshots if self._newest is self._snapshots[-1] else [*self._snapshots, self._newest]
        # A GIF counts in hundredths of a second, so rounding each duration alone would drift.
        ticks = np.round(100 * np.array([*(each.time for each in snapshots), snapshots[-1].time + _LAST_FRAME_SECONDS]))
        frames = _frames(snapshots, PictureOptions("area", floor, region=region, width=width))
        durations = (10 * np.diff(ticks).clip(min=2)).tolist()
        encoded = io.BytesIO()
        next(frames).save(encoded, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
        write_whole(file, [encoded.getvalue()])

    def __repr__(self) -> str:
        return f"<Recording of {self._newest.time - self._snapshots[0].time:g} s>"

    def _snapshot(self) -> _CrowdSnapshot:
        crowd = self._crowd
        if crowd.surface.revision != self._revision:
            self._revision, self._drawing = crowd.surface.revision, drawing_of(crowd.surface)
        states = np.append(crowd.states[crowd.ids], ["obstacle"] * len(crowd.moving_obstacles))
        return _CrowdSnapshot(crowd.time, self._drawing, simulation_of(crowd).snapshot(), states)


def _frames(snapshots: list[_CrowdSnapshot], look: PictureOptions) -> Iterator[Image.Image]:
    """An image for each snapshot. The backdrop is drawn again only when the surface has changed."""
    floors, shown = shown_floors(snapshots[0].drawing, look)
    width, windows = lay_out(shown_box(snapshots[0].drawing, look), len(shown), look.width)
    panels = [(window, floors[index]) for window, index in zip(windows, shown, strict=True)]
    seen = set[Any]().union(*(snapshot.states.tolist() for snapshot in snapshots))
    keys = [Key("fill", colour, state.replace("_", " ")) for state, colour in _COLOURS.items() if state in seen]
    footer, drawn = Footer(keys, (), width - 2 * MARGIN), None
    for snapshot in snapshots:
        if snapshot.drawing is not drawn:
            backdrop, drawn = _backdrop(snapshot.drawing, panels, footer, width), snapshot.drawing
            colours = backdrop.quantize(256)  # The legend puts every agent colour into this palette.
            backdrop = backdrop.resize((_ZOOM * backdrop.width, _ZOOM * backdrop.height), Image.Resampling.NEAREST)
        image = backdrop.copy()
        pen = ImageDraw.Draw(image)
        for window, floor in panels:
            _draw_discs(pen, snapshot, window, floor)
        pen.text((_ZOOM * windows[0].left, _ZOOM * 8), f"{snapshot.time:.1f} s", palette.INK, usual_font(_ZOOM * 14))
        yield image.reduce(_ZOOM).quantize(palette=colours, dither=Image.Dither.NONE)


def _backdrop(drawing: Drawing, panels: list[tuple[PanelWindow, FloorBand]], footer: Footer, width: int) -> Image.Image:
    footer_top = panels[-1][0].bottom + UNDER_PANEL
    canvas = PngCanvas(width, math.ceil(footer_top + footer.height + MARGIN / 2))
    for window, floor in panels:
        draw_panel(canvas, window, drawing, floor, "area", None)
    footer.draw(canvas, MARGIN, footer_top)
    return canvas.flattened()


def _draw_discs(pen: ImageDraw.ImageDraw, snapshot: _CrowdSnapshot, window: PanelWindow, floor: FloorBand) -> None:
    is_shown = window.shows(snapshot.discs) & (snapshot.discs[:, 2] >= floor.low) & (snapshot.discs[:, 2] < floor.high)
    discs = snapshot.discs[is_shown]
    centres, tips = (_ZOOM * window.pixels(discs[:, :2] + ahead * discs[:, 3:5]) for ahead in (0, _VELOCITY_SECONDS))
    radii = _ZOOM * np.maximum(discs[:, 5] * window.scale, 1.5)
    for (x, y), radius, state in zip(centres.tolist(), radii.tolist(), snapshot.states[is_shown], strict=True):
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), _COLOURS[state])
    for line in np.hstack([centres, tips]).tolist():
        pen.line(line, palette.INK, _ZOOM)
