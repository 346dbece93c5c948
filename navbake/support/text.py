"""Numbers, places and names as they appear in reports."""

import math
from collections.abc import Iterable


def decimal(value: float, step: float = 0.001) -> str:
    """Exact to about a step, however large: six significant digits would lose metres far from the origin."""
    text = f"{value:z.{max(0, math.ceil(-math.log10(step) - 1e-9))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.01 else f"{decimal(100 * share, 0.01)}%"


def place(point: Iterable[float]) -> str:
    return f"({', '.join(map(decimal, point))})"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def visible(text: str) -> str:
    """With an escape for each letter that cannot be printed. A terminal would obey some, and XML forbids most."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
