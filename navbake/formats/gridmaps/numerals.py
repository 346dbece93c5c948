"""Reads numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Collection

from navbake.errors import LevelError

_SPACES = " \u00a0\u202f'\u2019"
_OTHER = {".": ",", ",": "."}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?", re.ASCII
    )
    for mark, other in _OTHER.items()
}
_NOT_FINITE = re.compile(r"[+-]?(inf|infinity|nan)", re.IGNORECASE | re.ASCII)


def number_in(text: str, mark: str) -> float | None:
    text = text.replace("\u2212", "-")
    if _NUMBERS[mark].fullmatch(text):
        return float(re.sub(f"[{_OTHER[mark]}{_SPACES}]", "", text).replace(mark, "."))
    return float(text) if _NOT_FINITE.fullmatch(text) else None


def decimal_mark(texts: Collection[str], separator: str) -> str:
    """The mark that the numbers themselves prove. Where they could be read in two ways, it raises."""
    proofs, doubtful = {}, ""
    for text in texts:
        if "," in text or "." in text:
            marks = [mark for mark in _OTHER if number_in(text, mark) is not None]
            if len(marks) == 1:
                proofs[marks[0]] = text
            elif marks and ("," in text or separator == ";"):  # Semicolons come from lands where 1.250 is over 1000.
                doubtful = text
    if len(proofs) == 2:
        raise LevelError(f"it has both {proofs['.']!r} and {proofs[',']!r}. Write all numbers with one decimal mark.")
    if doubtful and not proofs:
        raise LevelError(
            f"{doubtful!r} may have a decimal mark or a mark for thousands. Say which the decimal mark is, with "
            "decimal= (--decimal)."
        )
    return next(iter(proofs), ".")
