"""CSV as people and spreadsheets save it, with a cost in each cell."""

import csv
import io
import re
import reprlib
from collections import Counter
from pathlib import Path

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.costs import Tariff, as_key
from navbake.formats.gridmaps.numerals import decimal_mark, number_in
from navbake.formats.gridmaps.raw_grid import MOST_CELLS, Kind, Layer, Sheet, check_size
from navbake.support.text_files import plain_text, quoted, read_file

Rows = list[list[str]]

_TRUTHS = {"true": 1.0, "false": 0.0}
_SHORTEST_NUMBERING = 4
_ADVICE = "They count from 1, and each holds its cost, or 0 if closed. Leave out headings by skip_rows= (--skip-rows). "


def read_table(
    path: Path,
    tariff: Tariff,
    *,
    decimal: str | None = None,
    skip_rows: int | None = None,
    skip_columns: int | None = None,
) -> Sheet:
    if decimal not in (None, ".", ","):
        raise SettingsError(f"decimal is {reprlib.repr(decimal)}; it must be '.' or ','.")
    top, left = _checked_skip("skip_rows", skip_rows), _checked_skip("skip_columns", skip_columns)
    rows, separator = _rows(_text(path), top)
    rows = _squared([row[left:] for row in rows], top, keeps_blanks="" in tariff.keys)
    if skip_rows is None:
        _refuse_numbering(rows[0], "row")
    if skip_columns is None:
        _refuse_numbering([row[0] for row in rows], "column")

    code_of: dict[str, int] = {}
    codes = np.array([[code_of.setdefault(text, len(code_of)) for text in row] for row in rows], np.int32)
    mark, named = decimal or decimal_mark(code_of, separator), tariff.costs.keys()
    kinds = [_kind(text, mark, text in named) for text in code_of]
    return Sheet(kinds, [Layer(codes)], counted_from=(left + 1, top + 1), advice=_ADVICE)


def _checked_skip(name: str, count: object) -> int:
    if count is not None and (not isinstance(count, int | np.integer) or isinstance(count, bool) or count < 0):
        raise SettingsError(f"{name} is {reprlib.repr(count)}; it must be a whole number, 0 or more.")
    return int(count or 0)


def _text(path: Path) -> str:
    content = read_file(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LevelError("it is a workbook, not text. Save its sheet as CSV.")
    text = plain_text(content)
    if "\0" in text:
        raise LevelError("it is not text. Save it again, as CSV.")
    if sum(map(text.count, ",;\t|\n")) > 2 * MOST_CELLS or text.count(" ") > 4 * MOST_CELLS:
        raise LevelError(f"it is past the limit of {MOST_CELLS:,} cells. Crop it, or use larger cells.")
    return text.replace("\u200b", "")


def _rows(text: str, skipped: int) -> tuple[Rows, str]:
    """The cells of each line after those that are skipped, and what parts them."""
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's own line.
    text = "\n".join(text[declared.end() if declared else 0 :].split("\n")[skipped:])
    bare = re.sub(r'"[^"]*"|[ \t]+$|(?<=[,;])[ \t]+', "", text, flags=re.MULTILINE) if not declared else ""
    separator = declared[1] if declared else next((mark for mark in ";\t|," if mark in bare), " ")
    if separator == " ":
        text = "\n".join(line.strip() for line in text.split("\n"))
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in reader], separator
    except (csv.Error, ValueError) as error:
        raise LevelError(f"it is not valid CSV ({error}). Look for a quote that is not closed.") from None


def _squared(rows: Rows, skipped: int, keeps_blanks: bool) -> Rows:
    """Without empty lines, and unless blank cells mean something, without those below and beside the table."""
    numbered = {line: row for line, row in enumerate(rows, skipped + 1) if len(row) > 1 or any(row)}
    if not keeps_blanks:
        while numbered and not any(numbered[next(reversed(numbered))]):
            numbered.popitem()
        for row in numbered.values():
            while row and not row[-1]:
                row.pop()
    widths = Counter(map(len, numbered.values()))
    width = max(widths, default=0) if keeps_blanks else max(widths, key=lambda each: (widths[each], each), default=0)
    check_size(width, len(numbered), "the table")
    for line, row in numbered.items():
        if len(row) != width and not keeps_blanks:
            raise LevelError(
                f"row {line} ({quoted(' '.join(row[:20]))}) has {len(row)} cells, where most have {width}. Mend it, "
                "leave out a title by skip_rows= (--skip-rows), or close blank cells by blocked=[''] (--blocked '')."
            )
    return [row + [""] * (width - len(row)) for row in numbered.values()]


def _refuse_numbering(cells: list[str], what: str) -> None:
    """Such headings would pass for costs."""
    counted = [str(number) for number in range(len(cells) + 1)]
    if len(cells) >= _SHORTEST_NUMBERING and cells in (counted[:-1], counted[1:]):
        raise LevelError(
            f"its first {what} counts up from {cells[0]}, as headings do. Give skip_{what}s=1 (--skip-{what}s 1) to "
            "leave it out, or 0 to take it for costs."
        )


def _kind(text: str, mark: str, is_named: bool) -> Kind:
    number = _TRUTHS.get(text.lower(), number_in(text, mark))
    if number is None:
        return Kind(quoted(text) if text else "a blank cell", (as_key(text),), terrain=text if is_named else "")
    return Kind(quoted(text), (as_key(number),), number, is_blocked=number == 0)
