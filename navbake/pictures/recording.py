"""Draws a crowd's run as an animation."""

import io
import math
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from navbake.crowd.crowd import Crowd
from navbake.errors import FileError, SettingsError
from navbake.pictures import palette
from navbake.pictures.draw import drawing_of
from navbake.pictures.drawing import Drawing
from navbake.pictures.floors import Floor
from navbake.pictures.legend import Key
from navbake.pictures.look import Look
from navbake.pictures.plan_view.canvas import usual_font
from navbake.pictures.plan_view.footer import Footer
from navbake.pictures.plan_view.page_layout import draw_panel, lay_out
from navbake.pictures.plan_view.png import PngCanvas
from navbake.pictures.plan_view.window import Window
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
_MOST_RATE = 50
"""Viewers slow a GIF down whose frames are shorter than this allows."""
_ZOOM = 2
_MARGIN, _UNDER_PANELS = 20, 50
_POINTER = 0.25
"""An agent's line shows where it will be in this many seconds."""
_LAST_FRAME = 1.0


class _Still(NamedTuple):
    time: float
    drawing: Drawing
    discs: Floats
    """(n, 6): x, y, z, vx and vy in the inner frame, and the radius."""
    states: NDArray[np.str_]


class Recording:
    """A run of a crowd, from now on. Call `capture` after each step; it keeps about `rate` frames to a second."""

    def __init__(self, crowd: Crowd, rate: float = 15.0) -> None:
        if not isinstance(crowd, Crowd):
            raise SettingsError(f"crowd is {reprlib.repr(crowd)}; it must be a navbake.Crowd.")
        self._crowd, self._rate = crowd, checked_number("rate", rate)
        if self._rate > _MOST_RATE:
            raise SettingsError(f"rate is {self._rate:g}; a GIF shows at most {_MOST_RATE} frames a second.")
        self._revision, self._drawing = crowd.surface.revision, drawing_of(crowd.surface)
        self._stills = [self._still()]
        self._newest = self._stills[0]

    def capture(self) -> None:
        self._newest = self._still()
        if (self._newest.time - self._stills[-1].time) * self._rate >= 1 - 1e-6:
            self._stills.append(self._newest)

    def save(
        self, path: FilePath, *, width: int = 800, floor: int | None = None, region: ArrayLike | None = None
    ) -> None:
        """Writes a .gif that plays in real time, with agents coloured by state. The options are those of `draw`."""
        file = checked_path(path)
        if file.suffix.lower() != ".gif":
            raise FileError(f"Cannot write {path}: an animation's name must end in .gif.")
        stills = self._stills if self._newest is self._stills[-1] else [*self._stills, self._newest]
        # A GIF counts in hundredths of a second, so rounding each duration alone would drift.
        ticks = np.round(100 * np.array([*(still.time for still in stills), stills[-1].time + _LAST_FRAME]))
        frames = _frames(stills, Look("area", floor, region=region, width=width))
        durations = (10 * np.diff(ticks).clip(min=2)).tolist()
        next(frames).save(
            encoded := io.BytesIO(), "GIF", save_all=True, append_images=frames, duration=durations, loop=0
        )
        write_whole(file, [encoded.getvalue()])

    def __repr__(self) -> str:
        return f"<Recording of {self._newest.time - self._stills[0].time:g} s>"

    def _still(self) -> _Still:
        crowd = self._crowd
        if crowd.surface.revision != self._revision:
            self._revision, self._drawing = crowd.surface.revision, drawing_of(crowd.surface)
        ids, movers = crowd.ids, crowd.moving_obstacles
        bodies = np.concatenate([crowd._roster.bodies[ids], *(obstacle._body for obstacle in movers)])
        discs = np.column_stack([bodies[name] for name in ("x", "y", "z", "vx", "vy", "radius")])
        return _Still(crowd.time, self._drawing, discs, np.append(crowd.states[ids], ["obstacle"] * len(movers)))


def _frames(stills: list[_Still], look: Look) -> Iterator[Image.Image]:
    floors, shown = look.floors(stills[0].drawing)
    width, windows = lay_out(look.plan_box(stills[0].drawing), len(shown), look.width)
    panels = [(window, floors[index]) for window, index in zip(windows, shown, strict=True)]
    seen = set[Any]().union(*(still.states.tolist() for still in stills))
    keys = [Key("fill", colour, state.replace("_", " ")) for state, colour in _COLOURS.items() if state in seen]
    footer, drawn = Footer(keys, (), width - 2 * _MARGIN), None
    for still in stills:
        if still.drawing is not drawn:
            backdrop, drawn = _backdrop(still.drawing, panels, footer, width), still.drawing
            colours = backdrop.quantize(256)  # The legend holds each colour that an agent can have.
            backdrop = backdrop.resize((_ZOOM * backdrop.width, _ZOOM * backdrop.height), Image.Resampling.NEAREST)
        image = backdrop.copy()
        pen = ImageDraw.Draw(image)
        for window, floor in panels:
            _draw_discs(pen, still, window, floor)
        pen.text((_ZOOM * windows[0].left, _ZOOM * 8), f"{still.time:.1f} s", palette.INK, usual_font(_ZOOM * 14))
        yield image.reduce(_ZOOM).quantize(palette=colours, dither=Image.Dither.NONE)


def _backdrop(drawing: Drawing, panels: list[tuple[Window, Floor]], footer: Footer, width: int) -> Image.Image:
    footer_top = panels[-1][0].bottom + _UNDER_PANELS
    canvas = PngCanvas(width, math.ceil(footer_top + footer.height + _MARGIN / 2))
    for window, floor in panels:
        draw_panel(canvas, window, drawing, floor, "area", None)
    footer.draw(canvas, _MARGIN, footer_top)
    return canvas.flattened()


def _draw_discs(pen: ImageDraw.ImageDraw, still: _Still, window: Window, floor: Floor) -> None:
    is_shown = window.shows(still.discs) & (still.discs[:, 2] >= floor.low) & (still.discs[:, 2] < floor.high)
    discs = still.discs[is_shown]
    centres, tips = (_ZOOM * window.pixels(discs[:, :2] + ahead * discs[:, 3:5]) for ahead in (0, _POINTER))
    radii = _ZOOM * np.maximum(discs[:, 5] * window.scale, 1.5)
    for (x, y), radius, state in zip(centres.tolist(), radii.tolist(), still.states[is_shown], strict=True):
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), _COLOURS[state])
    for line in np.hstack([centres, tips]).tolist():
        pen.line(line, palette.INK, _ZOOM)
