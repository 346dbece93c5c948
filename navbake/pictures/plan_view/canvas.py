"""What a picture is drawn on. Positions are in pixels, from the top left corner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ImageFont

from navbake.support.arrays import Floats

Anchor = Literal["start", "middle", "end"]
Pixels = NDArray[np.uint8]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class Canvas(ABC):
    """Colours are "#rrggbb". Text must be printable."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height

    @abstractmethod
    def fill(self, polygons: Floats, colour: str, opacity: float = 1.0) -> None:
        """(n, corners, 2), as one shape: no seam shows between them, and an overlap is no darker."""

    @abstractmethod
    def lines(self, segments: Floats, colour: str, width: float = 1.0, opacity: float = 1.0) -> None:
        """(n, 2, 2), with round ends."""

    @abstractmethod
    def discs(self, centres: Floats, radius: float, colour: str) -> None: ...

    @abstractmethod
    def image(self, pixels: Pixels, box: Sequence[float]) -> None:
        """Stretches (rows, columns, 3) over left, top, right and bottom, and keeps its squares sharp."""

    @abstractmethod
    def text(
        self, x: float, y: float, text: str, colour: str, size: float, anchor: Anchor = "start", halo: str | None = None
    ) -> None:
        """`y` is the middle of the line."""

    @abstractmethod
    def encoded(self) -> bytes: ...

    def rectangle(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.fill(np.array([[(left, top), (right, top), (right, bottom), (left, bottom)]]), colour)


@cache
def usual_font(size: float) -> Font:
    """Pillow's own, so that a picture is the same on every machine."""
    return ImageFont.load_default(size)


def text_width(text: str, size: float) -> float:
    """In pixels, with some to spare, since the viewer of an SVG chooses the font."""
    plain = text.encode("ascii", "ignore").decode()
    return size * (1.06 * usual_font(64).getlength(plain) / 64 + len(text) - len(plain))


def dashed(segments: Floats, dash: float = 5.0) -> Floats:
    """Splits segments into dashes of about this many pixels, with a dash at both ends."""
    run = segments[:, 1] - segments[:, 0]
    counts = np.round(np.hypot(*run.T) / (2 * dash)).astype(np.int64) + 1
    source = np.repeat(np.arange(len(segments)), counts)
    nth = np.arange(len(source)) - np.searchsorted(source, source)
    t = (2 * nth[:, None] + np.array([0, 1])) / (2 * counts[source, None] - 1)
    return np.asarray(segments[source, :1] + t[..., None] * run[source, None])


def distinct(shapes: Floats, grain: float) -> Floats:
    """Rounds corners to multiples of `grain`, and drops repeats. A large level has many shapes to a pixel."""
    rounded = np.round(shapes / grain).astype(np.int32).reshape(len(shapes), 2 * shapes.shape[1])
    rows = np.ascontiguousarray(rounded).view(f"V{rounded.shape[1] * 4}").ravel()
    return np.asarray(rounded[np.sort(np.unique(rows, return_index=True)[1])].reshape(-1, *shapes.shape[1:]) * grain)
