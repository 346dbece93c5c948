"""The numbers of `v` and `f` statements."""

import re

import numpy as np

from navbake.errors import LevelError
from navbake.level.obj.block import Block
from navbake.support.arrays import Flags, Floats, Longs
from navbake.support.text_files import quoted

_MOST_DIGITS = 18
_STRAY_COMMA = re.compile(rb"(?<!\d),|,(?!\d)")
# With other than three digits after it, or no group of thousands before it, a comma can only be a decimal one.
_SURELY_DECIMAL = re.compile(rb",(?!\d{3}\s)|(?<!\d)0,|\d{4},")


class Commas:
    """Whether commas in coordinates can be taken for decimal points. Only the whole file can tell."""

    def __init__(self) -> None:
        self._first: LevelError | None = None
        self._has_points = self._surely_decimal = False

    def as_points(self, block: Block, statements: Flags, text: bytes) -> bytes:
        self._has_points |= b"." in text
        if b"," not in text:
            return text
        self._surely_decimal |= bool(_SURELY_DECIMAL.search(text))
        self._first = self._first or block.fault(
            next(index for index in np.flatnonzero(statements).tolist() if b"," in block.statement(index)),
            "these commas are ambiguous: they may be decimal commas, or separate thousands or values. "
            "Write numbers with decimal points, and spaces between them.",
        )
        if _STRAY_COMMA.search(text):
            raise self._first
        return text.replace(b",", b".")

    def check(self) -> None:
        if self._first and (self._has_points or not self._surely_decimal):
            raise self._first


def positions(block: Block, statements: Flags, commas: Commas) -> Floats:
    """x, y and z of each statement. A weight or a colour may follow them."""
    indices = np.flatnonzero(statements)
    if not len(indices):
        return np.empty((0, 3))
    counts = block.value_counts[indices]
    if counts.min() < 3:
        short = int(indices[np.argmax(counts < 3)])
        cause = "Commas cannot stand for the spaces." if b"," in block.statement(short) else "Is the file cut off?"
        raise block.fault(short, f"a vertex needs three numbers with spaces between them. {cause}")
    wanted = np.repeat(block.values(statements), np.diff(block.word_starts, append=len(block.data)))
    text = commas.as_points(block, statements, block.data[block.word_starts[0] :][wanted].tobytes())
    words = text.replace(b"_", b"?").split()  # float() would read 1_0 as 10.
    try:
        numbers = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        bad = next(position for position, word in enumerate(words) if not _is_number(word))
        word = block.word_starts[block.values(statements)][bad]
        shown = quoted(block.text[word:].split(None, 1)[0])
        advice = "Write it with one decimal point and no commas." if "," in shown else "Mend it, or export again."
        raise block.fault(block.statement_at(word), f"{shown} is not a number. {advice}") from None
    points = numbers[(np.cumsum(counts) - counts)[:, None] + np.arange(3)]
    if not np.isfinite(points).all():
        first = int(indices[np.argmin(np.isfinite(points).all(axis=1))])
        raise block.fault(first, "a coordinate cannot be NaN or infinite. Mend that vertex, and export again.")
    return points


def corner_numbers(block: Block, statements: Flags) -> Longs:
    """The vertex number of each corner, as written. What follows a slash is for textures and normals."""
    short = statements & (block.value_counts < 3)
    if short.any():
        raise block.fault(int(np.argmax(short)), "a face needs three corners or more. Is the file cut off?")
    starts = block.word_starts[block.values(statements)]
    signs = block.data[starts]
    cursor = starts + ((signs == ord("-")) | (signs == ord("+")))
    numbers = np.zeros(len(starts), np.int64)
    for _ in range(_MOST_DIGITS):
        digits = block.data[cursor] - np.uint8(ord("0"))
        more = digits < 10
        if not more.any():
            break
        numbers = np.where(more, numbers * 10 + digits, numbers)
        cursor += more
    usable = (numbers > 0) & (block.is_space[cursor] | (block.data[cursor] == ord("/")))
    if not usable.all():
        word = int(starts[np.argmin(usable)])
        raise block.fault(
            block.statement_at(word),
            f"{quoted(block.text[word:].split(None, 1)[0])} is not a vertex index. "
            "Indices are whole numbers that count from 1, or back from -1.",
        )
    _check_no_letters(block, statements)
    return np.where(signs == ord("-"), -numbers, numbers)


def _check_no_letters(block: Block, faces: Flags) -> None:
    """After a slash, they would hide a statement that has lost the line end before it."""
    is_letter = block.data > ord("9")
    is_letter[block.starts] = is_letter[block.starts[~faces] + 1] = False  # Keywords, to save time.
    holders = np.searchsorted(block.starts, np.flatnonzero(is_letter), side="right") - 1
    if faces[holders].any():
        raise block.fault(int(holders[np.argmax(faces[holders])]), "a face holds only indices. Is a line end missing?")


def _is_number(word: bytes) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
