"""The colours of every picture, as "#rrggbb". Red, orange and violet are kept for what is drawn over the ground."""

import math

ISLANDS = ("#6db7e8", "#f2cf5b", "#7fd0a0", "#eda3c7", "#b5a6ee", "#c3d66b")
"""Those of the largest islands, which the legend names. No other island has one of them."""
SMALL_ISLANDS = ("#5fd0d3", "#f0b48a", "#8493cf", "#c9ab7c", "#4fa991", "#d9bfe0", "#c98aa4", "#93b06b", "#a9dfd6")
AREAS = (*ISLANDS[1:], *SMALL_ISLANDS)
PLAIN = "#b9cfe0"
PATHS = ("#e8590c", "#b0179b", "#6b4a12", "#a68500", "#ff5fa2")
MARKER = "#d81e3f"
OBSTACLE = "#b3372f"
LINK = "#7a2fd0"
JUMPS = {"drop": "#00808f", "jump": "#1c3fb0", "climb": "#3d7a00"}
"""Of generated links. They are cool colours, and the paths that cross them warm ones."""
SWITCHED_OFF = "#8a919c"

PAPER = "#ffffff"
PANEL = "#f7f8fa"
INK = "#1b2635"
FAINT_INK = "#667085"
LOWER_FLOORS = "#e6eaf0"
LEVEL_FLOOR = "#e9e6de"
LEVEL_WALL = "#8f897c"
BLOCKED = "#d3d7de"
UNDER_OBSTACLE = "#efd3d0"
UNREACHED = "#a9aeb7"
GOAL = "#c2185b"
_COSTS = ("#fdf6b8", "#b9e29a", "#62c0ae", "#4a90c2", "#6862b3")
"""From cheap to dear. Each is darker than the last, so that the order also shows in grey."""


def cycled(colours: tuple[str, ...], index: int) -> str:
    return colours[index % len(colours)]


def cost_shade(colour: str, fraction: float) -> str:
    """Darkens a cell's colour: `fraction` is 0 for the lowest cost, and 1 for the highest."""
    return mixed(colour, "#2b2a4a", 0.55 * fraction)


def cost_bands(count: int) -> list[str]:
    places = [(len(_COSTS) - 1) * band / max(count - 1, 1) for band in range(count)]
    return [mixed(_COSTS[int(place)], _COSTS[math.ceil(place)], place % 1) for place in places]


def channels(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def mixed(colour: str, other: str, fraction: float) -> str:
    """The colour, with this fraction of the other."""
    pairs = zip(channels(colour), channels(other), strict=True)
    return "#" + bytes(round(a + (b - a) * fraction) for a, b in pairs).hex()
