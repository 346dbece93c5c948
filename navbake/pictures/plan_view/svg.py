"""A canvas that makes an SVG."""

import base64
import html
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from navbake.pictures.palette import PAPER
from navbake.pictures.plan_view.canvas import Anchor, Canvas, Pixels, distinct
from navbake.support.arrays import Floats

_GRAIN = 0.01
_SHAPES_IN_A_PATH = 20_000
"""XML readers refuse very long attributes."""


class SvgCanvas(Canvas):
    def __init__(self, width: int, height: int) -> None:
        super().__init__(width, height)
        self._elements = [f'<rect width="{width}" height="{height}" fill="{PAPER}"/>']

    def fill(self, polygons: Floats, colour: str, opacity: float = 1.0) -> None:
        x, y = (polygons - polygons[:, :1]).transpose(2, 0, 1)
        turned = (x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(axis=1) < 0  # Opposite windings would cancel.
        # The thin stroke closes the seams that antialiasing leaves between neighbours.
        paint = f'fill="{colour}" stroke="{colour}" stroke-width=".4"'
        self._paths(np.where(turned[:, None, None], polygons[:, ::-1], polygons), "z", paint, opacity)

    def lines(self, segments: Floats, colour: str, width: float = 1.0, opacity: float = 1.0) -> None:
        self._paths(segments, "", f'fill="none" stroke="{colour}" stroke-width="{width:g}"', opacity)

    def discs(self, centres: Floats, radius: float, colour: str) -> None:
        for x, y in centres.tolist():
            self._elements.append(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius:g}" fill="{colour}"/>')

    def image(self, pixels: Pixels, box: Sequence[float]) -> None:
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        left, top, right, bottom = box
        self._elements.append(
            f'<image x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" height="{bottom - top:.2f}" '
            'preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" '
            f'href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
        )

    def text(
        self, x: float, y: float, text: str, colour: str, size: float, anchor: Anchor = "start", halo: str | None = None
    ) -> None:
        outline = f' stroke="{halo}" stroke-width="4" paint-order="stroke"' if halo else ""
        self._elements.append(
            f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size:g}" text-anchor="{anchor}" '
            f'fill="{colour}"{outline}>{html.escape(text, quote=False)}</text>'
        )

    def encoded(self) -> bytes:
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{self.height}" '
            f'viewBox="0 0 {self.width} {self.height}" font-family="Helvetica, Arial, sans-serif" '
            'stroke-linecap="round" stroke-linejoin="round">'
        )
        return "\n".join([head, *self._elements, "</svg>\n"]).encode()

    def _paths(self, shapes: Floats, close: str, paint: str, opacity: float) -> None:
        if not len(shapes):
            return
        corners = distinct(shapes, _GRAIN if len(shapes) < _SHAPES_IN_A_PATH else 10 * _GRAIN)
        # Relative coordinates take fewer digits than absolute ones.
        rows = np.diff(corners, axis=1, prepend=0).round(2).reshape(len(corners), -1) + 0.0
        pattern = "M%.7g %.7gl" + " ".join(["%.7g"] * (rows.shape[1] - 2)) + close
        self._elements.append(f"<g {paint}>" if opacity == 1 else f'<g {paint} opacity="{opacity:g}">')
        for first in range(0, len(rows), _SHAPES_IN_A_PATH):
            some = rows[first : first + _SHAPES_IN_A_PATH]
            steps = pattern * len(some) % tuple(some.ravel().tolist())
            self._elements.append(f'<path d="{steps.replace(" -", "-")}"/>')
        self._elements.append("</g>")
