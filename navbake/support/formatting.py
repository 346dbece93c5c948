"""Formats numbers, points and names for messages and reports."""

import itertools
import math
from collections.abc import Iterable, Sequence


def decimal(value: float, step: float = 0.001) -> str:
    """Fixed-point text, exact to about `step`. The `g` format would drop digits from large values."""
    text = f"{value:z.{max(0, math.ceil(-math.log10(step) - 1e-9))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2g}%" if fraction < 0.01 else f"{decimal(100 * fraction, 0.01)}%"


def point_text(point: Iterable[float]) -> str:
    return f"({', '.join(map(decimal, point))})"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def first_of(words: Iterable[str], total: int, most: int) -> str:
    """The first few of `total` words, as in "a, b and 7 more"."""
    shown = list(itertools.islice(words, most))
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def visible(text: str) -> str:
    """Escapes unprintable characters: a terminal would act on some of them, and XML forbids most."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted_names(names: Sequence[str], most: int | None = None) -> str:
    return first_of(map(repr, names), len(names), most or len(names))
