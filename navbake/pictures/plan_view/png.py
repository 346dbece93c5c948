"""A canvas that makes a PNG. It supersamples, because Pillow does not antialias."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from navbake.pictures.palette import PAPER, channels
from navbake.pictures.plan_view.canvas import Anchor, Canvas, Font, Pixels, distinct, usual_font
from navbake.support.arrays import Floats

_MOST_SAMPLES = 100e6
_FALLBACK_FONTS = "DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "arial.ttf", "msyh.ttc"
_ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}


class PngCanvas(Canvas):
    def __init__(self, width: int, height: int) -> None:
        super().__init__(width, height)
        self._zoom = int(np.clip(np.sqrt(_MOST_SAMPLES / (width * height)), 1, 3))
        self._image = Image.new("RGB", (width * self._zoom, height * self._zoom), PAPER)
        self._pen = ImageDraw.Draw(self._image)

    def fill(self, polygons: Floats, colour: str, opacity: float = 1.0) -> None:
        with self._pen_for(polygons, colour, opacity, 0) as (pen, rows, ink):
            for row in rows:
                pen.polygon(row, ink)

    def lines(self, segments: Floats, colour: str, width: float = 1.0, opacity: float = 1.0) -> None:
        thickness = max(1, round(width * self._zoom))
        half = (thickness - 1) / 2
        with self._pen_for(segments, colour, opacity, thickness) as (pen, rows, ink):
            for row in rows:
                pen.line(row, ink, thickness)
            if width > 1.5:
                for x, y in {(row[end], row[end + 1]) for row in rows for end in (0, 2)}:
                    pen.ellipse((x - half, y - half, x + half, y + half), ink)

    def discs(self, centres: Floats, radius: float, colour: str) -> None:
        half = max(0, radius * self._zoom - 0.5)
        for x, y in (centres * self._zoom).tolist():
            self._pen.ellipse((x - half, y - half, x + half, y + half), colour)

    def image(self, pixels: Pixels, box: Sequence[float]) -> None:
        left, top, right, bottom = (round(side * self._zoom) for side in box)
        size = max(1, right - left), max(1, bottom - top)
        method = Image.Resampling.NEAREST if size[0] >= pixels.shape[1] else Image.Resampling.BOX
        self._image.paste(Image.fromarray(pixels).resize(size, method), (left, top))

    def text(
        self, x: float, y: float, text: str, colour: str, size: float, anchor: Anchor = "start", halo: str | None = None
    ) -> None:
        font, text = _font_for(text, size * self._zoom)
        at, outline = (x * self._zoom, y * self._zoom), 2 * self._zoom if halo else 0
        self._pen.text(at, text, colour, font, _ANCHORS[anchor], stroke_width=outline, stroke_fill=halo)

    def flattened(self) -> Image.Image:
        return self._image.reduce(self._zoom)

    def encoded(self) -> bytes:
        self.flattened().save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    @contextmanager
    def _pen_for(
        self, shapes: Floats, colour: str, opacity: float, margin: int
    ) -> Iterator[tuple[ImageDraw.ImageDraw, list[list[int]], int | tuple[int, int, int]]]:
        """Yields a pen, the shapes as flat rows of samples, and an ink. Translucent shapes are drawn to a mask."""
        samples = distinct(shapes * self._zoom - 0.5, 1).astype(np.int64)
        width = 2 * samples.shape[1]
        if opacity == 1 or not len(samples):
            yield self._pen, samples.reshape(-1, width).tolist(), channels(colour)
            return
        low, high = samples.min(axis=(0, 1)) - margin, samples.max(axis=(0, 1)) + margin + 1
        mask = Image.new("L", tuple((high - low).tolist()))
        yield ImageDraw.Draw(mask), (samples - low).reshape(-1, width).tolist(), round(255 * opacity)
        self._image.paste(colour, tuple(low.tolist()), mask)


def _font_for(text: str, size: float) -> tuple[Font, str]:
    """The font that has most of the letters, and the text with an escape for each that it lacks."""
    font, lacking = usual_font(size), {letter for letter in text if not letter.isascii()}
    unusual = lacking.copy()
    for other in _fallback_fonts(size) if unusual else []:
        blank = _glyph(other, "\U0010ffff")
        if len(missing := {letter for letter in unusual if _glyph(other, letter) == blank}) < len(lacking):
            font, lacking = other, missing
    return font, "".join(ascii(letter)[1:-1] if letter in lacking else letter for letter in text)


def _glyph(font: Font, letter: str) -> bytes:
    image = Image.new("L", (64, 64))
    ImageDraw.Draw(image).text((0, 0), letter, 255, font)
    return image.tobytes()


@cache
def _fallback_fonts(size: float) -> list[Font]:
    fonts: list[Font] = []
    for name in _FALLBACK_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, 0.92 * size))
    return fonts
