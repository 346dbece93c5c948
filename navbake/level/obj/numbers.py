"""Parses the numbers of `v` and `f` statements."""

import re

import numpy as np

from navbake.errors import LevelError
from navbake.level.obj.tokenize import StatementBlock
from navbake.support.arrays import Flags, Floats, Longs
from navbake.support.text_files import quoted

_MAX_DIGITS = 18
_STRAY_COMMA = re.compile(rb"(?<!\d),|,(?!\d)")
# A comma cannot separate thousands unless it has exactly three digits after it, and 1 to 999 before it.
_SURELY_DECIMAL = re.compile(rb",(?!\d{3}\s)|(?<!\d)0,|\d{4},")


class DecimalCommas:
    """Reads commas in coordinates as decimal points. `check` raises at the end, if the file leaves that in doubt."""

    def __init__(self) -> None:
        self._first_error: LevelError | None = None
        self._has_points = self._surely_decimal = False

    def as_points(self, block: StatementBlock, statements: Flags, text: bytes) -> bytes:
        self._has_points |= b"." in text
        if b"," not in text:
            return text
        self._surely_decimal |= bool(_SURELY_DECIMAL.search(text))
        self._first_error = self._first_error or block.error(
            next(index for index in np.flatnonzero(statements).tolist() if b"," in block.statement(index)),
            "these commas are ambiguous: they may be decimal commas, or separate thousands or values. "
            "Write numbers with decimal points, and spaces between them.",
        )
        if _STRAY_COMMA.search(text):
            raise self._first_error
        return text.replace(b",", b".")

    def check(self) -> None:
        if self._first_error and (self._has_points or not self._surely_decimal):
            raise self._first_error


def positions(block: StatementBlock, statements: Flags, commas: DecimalCommas) -> Floats:
    """x, y and z of each statement. A weight or a colour may follow them."""
    indices = np.flatnonzero(statements)
    if not len(indices):
        return np.empty((0, 3))
    counts = block.value_counts[indices]
    if counts.min() < 3:
        short = int(indices[np.argmax(counts < 3)])
        cause = "Commas cannot stand for the spaces." if b"," in block.statement(short) else "Is the file cut off?"
        raise block.error(short, f"a vertex needs three numbers with spaces between them. {cause}")
    is_value_byte = np.repeat(block.value_words(statements), np.diff(block.word_starts, append=len(block.data)))
    text = commas.as_points(block, statements, block.data[block.word_starts[0] :][is_value_byte].tobytes())
    words = text.replace(b"_", b"?").split()  # float() would read 1_0 as 10.
    try:
        numbers = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        bad = next(position for position, word in enumerate(words) if not _is_number(word))
        word = block.word_starts[block.value_words(statements)][bad]
        shown = quoted(block.text[word:].split(None, 1)[0])
        advice = "Write it with one decimal point and no commas." if "," in shown else "Mend it, or export again."
        raise block.error(block.statement_at(word), f"{shown} is not a number. {advice}") from None
    points = numbers[(np.cumsum(counts) - counts)[:, None] + np.arange(3)]
    if not np.isfinite(points).all():
        first = int(indices[np.argmin(np.isfinite(points).all(axis=1))])
        raise block.error(first, "a coordinate cannot be NaN or infinite. Mend that vertex, and export again.")
    return points


def vertex_numbers(block: StatementBlock, statements: Flags) -> Longs:
    """Each face corner's vertex number, as written: from 1, or negative. Texture and normal indices are skipped."""
    short = statements & (block.value_counts < 3)
    if short.any():
        raise block.error(int(np.argmax(short)), "a face needs three corners or more. Is the file cut off?")
    starts = block.word_starts[block.value_words(statements)]
    signs = block.data[starts]
    cursor = starts + ((signs == ord("-")) | (signs == ord("+")))
    numbers = np.zeros(len(starts), np.int64)
    for _ in range(_MAX_DIGITS):
        digits = block.data[cursor] - np.uint8(ord("0"))
        more = digits < 10
        if not more.any():
            break
        numbers = np.where(more, numbers * 10 + digits, numbers)
        cursor += more
    is_valid = (numbers > 0) & (block.is_space[cursor] | (block.data[cursor] == ord("/")))
    if not is_valid.all():
        word = int(starts[np.argmin(is_valid)])
        raise block.error(
            block.statement_at(word),
            f"{quoted(block.text[word:].split(None, 1)[0])} is not a vertex index. "
            "Indices are whole numbers that count from 1, or back from -1.",
        )
    _check_no_letters(block, statements)
    return np.where(signs == ord("-"), -numbers, numbers)


def _check_no_letters(block: StatementBlock, is_face: Flags) -> None:
    """A letter after a slash would go unnoticed, and may be the next statement, joined on by a lost line end."""
    is_letter = block.data > ord("9")
    is_letter[block.starts] = is_letter[block.starts[~is_face] + 1] = False  # Skips keywords, for speed.
    owners = np.searchsorted(block.starts, np.flatnonzero(is_letter), side="right") - 1
    if is_face[owners].any():
        raise block.error(int(owners[np.argmax(is_face[owners])]), "a face holds only indices. Is a line end missing?")


def _is_number(word: bytes) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
