"""The colours of every picture, as "#rrggbb". Red, orange and violet are kept for what is drawn over the ground."""

import numpy as np

from navbake.pictures.drawing import NO_AREA, Cells, Ground, Jump
from navbake.support.arrays import Longs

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
INK = "#1b2635"
FAINT_INK = "#667085"
LOWER_FLOORS = "#e6eaf0"
LEVEL_FLOOR = "#e9e6de"
LEVEL_WALL = "#8f897c"
BLOCKED = "#d3d7de"
TAKEN = "#efd3d0"

_COST_SHADES = 12


def cycled(colours: tuple[str, ...], index: int) -> str:
    return colours[index % len(colours)]


def table(ground: Ground, colour: str) -> tuple[list[str], Longs]:
    """The colours of a way of colouring, and which of them each piece of ground has."""
    islands, areas = ground.islands.astype(np.int64), ground.areas.astype(np.int64)
    if colour == "area":
        colours, rows = [PLAIN, *AREAS], np.where(areas == NO_AREA, 0, 1 + areas % len(AREAS))
    elif colour == "island":
        small = len(ISLANDS) + (islands - len(ISLANDS)) % len(SMALL_ISLANDS)
        colours, rows = [*ISLANDS, *SMALL_ISLANDS], np.where(islands < len(ISLANDS), islands, small)
    else:
        colours, rows = [PLAIN], np.zeros_like(islands)
    return _with_costs(ground.cells, colours, rows) if ground.cells else (colours, rows)


def dearer(colour: str, share: float) -> str:
    """From the cheapest cell at 0 to the dearest at 1."""
    return mixed(colour, "#2b2a4a", 0.55 * share)


def link_colour(jump: Jump) -> str:
    return SWITCHED_OFF if not jump.enabled else LINK if jump.attached else MARKER


def _with_costs(cells: Cells, colours: list[str], rows: Longs) -> tuple[list[str], Longs]:
    is_open, shades = np.isfinite(cells.costs.ravel()), np.zeros_like(rows)
    logs = np.log(cells.costs.ravel()[is_open])
    if len(logs) and (spread := np.ptp(logs)):
        shades[is_open] = np.ceil((logs - logs.min()) / spread * _COST_SHADES - 1e-9)
    shaded = [dearer(colour, shade / _COST_SHADES) for colour in colours for shade in range(_COST_SHADES + 1)]
    return [BLOCKED, TAKEN, *shaded], np.where(is_open, 2 + rows * (_COST_SHADES + 1) + shades, cells.taken.ravel())


def channels(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def mixed(colour: str, other: str, share: float) -> str:
    """With this share of the other."""
    return "#" + bytes(round(a + (b - a) * share) for a, b in zip(channels(colour), channels(other), strict=True)).hex()
