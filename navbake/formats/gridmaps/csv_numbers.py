"""Reads numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Collection

from navbake.errors import LevelError

_SPACES = " \u00a0\u202f'\u2019"
_THOUSANDS_MARK = {".": ",", ",": "."}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group}{_SPACES}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?", re.ASCII
    )
    for mark, group in _THOUSANDS_MARK.items()
}
_NOT_FINITE = re.compile(r"[+-]?(inf|infinity|nan)", re.IGNORECASE | re.ASCII)


def number_in(text: str, mark: str) -> float | None:
    text = text.replace("\u2212", "-")
    if _NUMBERS[mark].fullmatch(text):
        return float(re.sub(f"[{_THOUSANDS_MARK[mark]}{_SPACES}]", "", text).replace(mark, "."))
    return float(text) if _NOT_FINITE.fullmatch(text) else None


def decimal_mark(texts: Collection[str], separator: str) -> str:
    """Infers the decimal mark from numbers that can be read in only one way. Raises if it stays ambiguous."""
    seen, ambiguous = {}, ""
    for text in texts:
        if "," in text or "." in text:
            marks = [mark for mark in _THOUSANDS_MARK if number_in(text, mark) is not None]
            if len(marks) == 1:
                seen[marks[0]] = text
            elif marks and ("," in text or separator == ";"):  # Where CSV has semicolons, 1.250 may be 1250.
                ambiguous = text
    if len(seen) == 2:
        raise LevelError(f"it has both {seen['.']!r} and {seen[',']!r}. Write all numbers with one decimal mark.")
    if ambiguous and not seen:
        raise LevelError(
            f"{ambiguous!r} may have a decimal mark or a mark for thousands. Say which the decimal mark is, with "
            "decimal= (--decimal)."
        )
    return next(iter(seen), ".")
