"""Numbers, places and names as they appear in reports."""

from collections.abc import Iterable


def decimal(value: float) -> str:
    """To a thousandth, however large: six significant digits would lose metres far from the origin."""
    return f"{value:z.3f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.01 else f"{100 * share:.2f}".rstrip("0").rstrip(".") + "%"


def place(point: Iterable[float]) -> str:
    return f"({', '.join(map(decimal, point))})"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def visible(text: str) -> str:
    """With an escape for each letter that cannot be printed. A terminal would obey some, and XML forbids most."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
