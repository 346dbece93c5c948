"""Reads a picture as a person would: by its captions, and the labels on its axes."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor

import navbake as nb

SVG = "{http://www.w3.org/2000/svg}"


@dataclass
class Panel:
    caption: str
    details: str
    axes: tuple[str, str]
    across: np.ndarray
    down: np.ndarray
    """Rows of a tick's value and its pixel."""

    def pixel(self, a, b):
        """Of a plan pair."""
        return np.array([_between(self.across, a), _between(self.down, b)])


@dataclass
class Picture:
    root: ElementTree.Element
    image: Image.Image
    panels: list[Panel]

    @property
    def texts(self):
        return [text.text for text in self.root.iter(f"{SVG}text")]

    def colour(self, a, b, panel=0):
        """Apart from any thin line that crosses there."""
        return np.median(self.near(a, b, panel, 2), axis=0)

    def near(self, a, b, panel=0, radius=3):
        """The colours within some pixels."""
        x, y = self.panels[panel].pixel(a, b).astype(int).tolist()
        return np.array(self.image.crop((x - radius, y - radius, x + radius + 1, y + radius + 1))).reshape(-1, 3)


def drawn(folder, surface, width=640, **options):
    """The two formats share a layout, so the SVG's tick labels tell where to look in the PNG."""
    for suffix in ("svg", "png"):
        nb.draw(surface, folder / f"picture.{suffix}", width=width, **options)
    root = ElementTree.parse(folder / "picture.svg").getroot()
    with Image.open(folder / "picture.png") as image:
        assert image.size == (int(root.get("width")), int(root.get("height")))
        return Picture(root, image.convert("RGB"), panels_of(root))


def panels_of(root):
    texts, panels, ticks, names = list(root.iter(f"{SVG}text")), [], {"middle": [], "end": []}, []
    for index, text in enumerate(texts):
        anchor = text.get("text-anchor")
        if re.fullmatch(r"-?[\d.]+", text.text) and not names:
            pixel = float(text.get("x")) if anchor == "middle" else float(text.get("y")) - 0.35 * 12
            ticks[anchor].append((float(text.text), pixel))
        elif text.text in ("x", "y", "z"):
            names.append(text.text)
        elif re.fullmatch(r"From above|Floor \d+ of \d+", text.text):
            panels.append(Panel(text.text, texts[index + 1].text, tuple(names), *map(np.array, ticks.values())))
            ticks, names = {"middle": [], "end": []}, []
    return panels


def is_like(colours, wanted, tolerance=8):
    """Whether any of the colours is."""
    return bool((np.abs(np.atleast_2d(colours)[:, :3] - ImageColor.getrgb(wanted)).max(axis=1) <= tolerance).any())


def _between(ticks, value):
    (first, start), (last, end) = ticks[0], ticks[-1]
    return start + (value - first) * (end - start) / (last - first)
