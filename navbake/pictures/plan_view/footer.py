"""The legend, and the text of each marker, under the panels."""

from collections.abc import Iterator

import numpy as np

from navbake.pictures.legend import Key
from navbake.pictures.markers import Marker
from navbake.pictures.palette import INK
from navbake.pictures.plan_view.canvas import Canvas, dashed, text_width
from navbake.pictures.plan_view.overlays import draw_badge
from navbake.support.formatting import visible

_SIZE = 13
_ROW = 22
_SIGN = 28
_GAP = 18


class Footer:
    """It is laid out first, since the canvas must be made tall enough for it."""

    def __init__(self, keys: list[Key], markers: tuple[Marker, ...], width: float) -> None:
        self._keys: list[tuple[float, float, Key]] = []
        self._lines: list[tuple[float, float, str]] = []
        self._badges: list[tuple[float, int, str]] = []
        x, y = 0.0, _ROW / 2
        for key in keys:
            indent = 0 if key.sign == "none" else _SIGN
            for nth, line in enumerate(wrapped(key.text, _SIZE, width - _SIGN)):
                length = indent + text_width(line, _SIZE)
                if x and (nth or x + length > width):
                    x, y = 0.0, y + _ROW
                self._keys += [] if nth else [(x, y, key)]
                self._lines.append((x + indent, y, line))
                x += length + _GAP
        for number, marker in enumerate(markers, 1):
            if marker.text:
                y += 5
                self._badges.append((y + _ROW, number, marker.colour))
                for nth, line in enumerate(wrapped(visible(marker.text), _SIZE, width - _SIGN)):
                    y += _ROW - 4 * bool(nth)
                    self._lines.append((_SIGN, y, line))
        self.height = y + _ROW / 2

    def draw(self, canvas: Canvas, left: float, top: float) -> None:
        for x, y, key in self._keys:
            line = np.array([[(left + x + 1, top + y), (left + x + 20, top + y)]])
            if key.sign == "fill":
                canvas.rectangle(left + x, top + y - 6, left + x + 21, top + y + 6, key.colour)
            elif key.sign == "hatch":
                stroke = np.array([(left + x, top + y + 5), (left + x + 10, top + y - 5)])
                canvas.lines(stroke + np.array([(0, 0), (6, 0), (12, 0)])[:, None], key.colour)
            elif key.sign == "dot":
                canvas.discs(line.mean(axis=1), 5, key.colour)
            elif key.sign != "none":
                canvas.lines(line if key.sign == "line" else dashed(line, 4), key.colour, 2)
        for y, number, colour in self._badges:
            draw_badge(canvas, np.array([left + 10, top + y]), number, colour)
        for x, y, text in self._lines:
            canvas.text(left + x, top + y, text, INK, _SIZE)


def wrapped(text: str, size: float, width: float) -> Iterator[str]:
    """Breaks at spaces, and within a word that is too long for a line."""
    start, used = 0, 0.0
    for index, letter in enumerate(text):
        used += text_width(letter, size)
        if used > width and index > start:
            space = text.rfind(" ", start + 1, index + 1)
            yield text[start : space if space > 0 else index]
            start = space + 1 if space > 0 else index
            used = text_width(text[start : index + 1], size)
    if start < len(text):
        yield text[start:]
