"""The colours of every picture, as "#rrggbb". Red, orange and violet are kept for what is drawn over the ground."""

import numpy as np

from navbake.arrays import Ints, Longs
from navbake.pictures.drawing import NO_AREA

ISLANDS = ("#6db7e8", "#f2cf5b", "#7fd0a0", "#eda3c7", "#b5a6ee", "#c3d66b")
"""Those of the largest, which the legend names. No other island has one of them."""
SMALL_ISLANDS = ("#5fd0d3", "#f0b48a", "#8493cf", "#c9ab7c", "#4fa991", "#d9bfe0", "#c98aa4", "#93b06b", "#a9dfd6")
AREAS = (*ISLANDS[1:], *SMALL_ISLANDS)
PLAIN = "#b9cfe0"
PATHS = ("#e8590c", "#1c4fd6", "#0b7a4b", "#a61e7a", "#6b4a12")
MARKER = "#d81e3f"
OBSTACLE = "#b3372f"
LINK = "#7a2fd0"
SWITCHED_OFF = "#8a919c"

PAPER = "#ffffff"
PANEL = "#f7f8fa"
RULE = "#e4e7ec"
INK = "#1b2635"
FAINT_INK = "#667085"
LOWER_FLOORS = "#e6eaf0"
LEVEL_FLOOR = "#dcdfe4"
LEVEL_WALL = "#8d95a1"


def cycled(colours: tuple[str, ...], index: int) -> str:
    return colours[index % len(colours)]


def table(colour: str, islands: Ints, areas: Ints) -> tuple[list[str], Longs]:
    """The colours of a way of colouring, and which of them each piece of ground has."""
    if colour == "area":
        return [PLAIN, *AREAS], np.where(areas == NO_AREA, 0, 1 + areas.astype(np.int64) % len(AREAS))
    if colour == "island":
        small = len(ISLANDS) + (islands.astype(np.int64) - len(ISLANDS)) % len(SMALL_ISLANDS)
        return [*ISLANDS, *SMALL_ISLANDS], np.where(islands < len(ISLANDS), islands, small)
    return [PLAIN], np.zeros(islands.shape, np.int64)


def channels(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def mixed(colour: str, other: str, share: float) -> str:
    """With this share of the other."""
    return "#" + bytes(round(a + (b - a) * share) for a, b in zip(channels(colour), channels(other), strict=True)).hex()
