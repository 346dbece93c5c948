"""Reads CSV with a cost in each cell, as people and spreadsheets save it: with a decimal point or a decimal comma."""

import csv
import io
import re
import reprlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.costs import CostOptions, as_key
from navbake.formats.gridmaps.raw_grid import MAX_CELLS, CellType, RawGrid, RawLayer, check_size
from navbake.settings import checked_count
from navbake.support.text_files import plain_text, quoted, read_file

Rows = list[list[str]]

_BOOLEANS = {"true": 1.0, "false": 0.0}
_MIN_HEADING_RUN = 4
_ADVICE = "They count from 1, and each holds its cost, or 0 if closed. Leave out headings by skip_rows= (--skip-rows). "
_SPACES = " \u00a0\u202f'\u2019"
_THOUSANDS_MARK = {".": ",", ",": "."}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group}{_SPACES}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?", re.ASCII
    )
    for mark, group in _THOUSANDS_MARK.items()
}
_NOT_FINITE = re.compile(r"[+-]?(inf|infinity|nan)", re.IGNORECASE | re.ASCII)


def read_csv(
    path: Path,
    cost_options: CostOptions,
    *,
    decimal: str | None = None,
    skip_rows: int | None = None,
    skip_columns: int | None = None,
) -> RawGrid:
    if decimal not in (None, ".", ","):
        raise SettingsError(f"decimal is {reprlib.repr(decimal)}; it must be '.' or ','.")
    top, left = (
        checked_count("skip_rows", 0 if skip_rows is None else skip_rows),
        checked_count("skip_columns", 0 if skip_columns is None else skip_columns),
    )
    rows, separator = _rows(_text(path), top)
    rows = _rectangular([row[left:] for row in rows], top, keep_blanks="" in cost_options.keys)
    if skip_rows is None:
        _check_not_headings(rows[0], "row")
    if skip_columns is None:
        _check_not_headings([row[0] for row in rows], "column")

    index_of: dict[str, int] = {}
    type_indices = np.array([[index_of.setdefault(text, len(index_of)) for text in row] for row in rows], np.int32)
    mark, keys = decimal or _decimal_mark(index_of, separator), cost_options.costs.keys()
    cell_types = [_cell_type(text, mark, text in keys) for text in index_of]
    return RawGrid(cell_types, [RawLayer(type_indices)], first_cell_shown=(left + 1, top + 1), advice=_ADVICE)


def _text(path: Path) -> str:
    content = read_file(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LevelError("it is a workbook, not text. Save its sheet as CSV.")
    text = plain_text(content)
    if "\0" in text:
        raise LevelError("it is not text. Save it again, as CSV.")
    if sum(map(text.count, ",;\t|\n")) > 2 * MAX_CELLS or text.count(" ") > 4 * MAX_CELLS:
        raise LevelError(f"it is past the limit of {MAX_CELLS:,} cells. Crop it, or use larger cells.")
    return text.replace("\u200b", "")


def _rows(text: str, skipped: int) -> tuple[Rows, str]:
    """The cells of each line after the first `skipped`, and the separator that was found."""
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's way to declare the separator.
    text = "\n".join(text[declared.end() if declared else 0 :].split("\n")[skipped:])
    unquoted = re.sub(r'"[^"]*"|[ \t]+$|(?<=[,;])[ \t]+', "", text, flags=re.MULTILINE) if not declared else ""
    separator = declared[1] if declared else next((mark for mark in ";\t|," if mark in unquoted), " ")
    if separator == " ":
        text = "\n".join(line.strip() for line in text.split("\n"))
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in reader], separator
    except (csv.Error, ValueError) as error:
        raise LevelError(f"it is not valid CSV ({error}). Look for a quote that is not closed.") from None


def _rectangular(rows: Rows, skipped: int, keep_blanks: bool) -> Rows:
    """Rows of one width. Drops empty lines and, unless `keep_blanks`, blank cells below and right of the table."""
    numbered = {line: row for line, row in enumerate(rows, skipped + 1) if len(row) > 1 or any(row)}
    if not keep_blanks:
        while numbered and not any(numbered[next(reversed(numbered))]):
            numbered.popitem()
        for row in numbered.values():
            while row and not row[-1]:
                row.pop()
    widths = Counter(map(len, numbered.values()))
    width = max(widths, default=0) if keep_blanks else max(widths, key=lambda each: (widths[each], each), default=0)
    check_size(width, len(numbered), "the table")
    for line, row in numbered.items():
        if len(row) != width and not keep_blanks:
            raise LevelError(
                f"row {line} ({quoted(' '.join(row[:20]))}) has {len(row)} cells, where most have {width}. Mend it, "
                "leave out a title by skip_rows= (--skip-rows), or close blank cells by blocked=[''] (--blocked '')."
            )
    return [row + [""] * (width - len(row)) for row in numbered.values()]


def _check_not_headings(cells: list[str], axis: str) -> None:
    """Refuses a first row or column that counts 0, 1, 2... or 1, 2, 3...: such headings would be read as costs."""
    counted = [str(number) for number in range(len(cells) + 1)]
    if len(cells) >= _MIN_HEADING_RUN and cells in (counted[:-1], counted[1:]):
        raise LevelError(
            f"its first {axis} counts up from {cells[0]}, as headings do. Give skip_{axis}s=1 (--skip-{axis}s 1) to "
            "leave it out, or 0 to take it for costs."
        )


def _cell_type(text: str, mark: str, is_terrain: bool) -> CellType:
    number = _BOOLEANS.get(text.lower(), _number_in(text, mark))
    if number is None:
        return CellType(quoted(text) if text else "a blank cell", (as_key(text),), terrain=text if is_terrain else "")
    return CellType(quoted(text), (as_key(number),), number, is_blocked=number == 0)


def _number_in(text: str, mark: str) -> float | None:
    text = text.replace("\u2212", "-")
    if _NUMBERS[mark].fullmatch(text):
        return float(re.sub(f"[{_THOUSANDS_MARK[mark]}{_SPACES}]", "", text).replace(mark, "."))
    return float(text) if _NOT_FINITE.fullmatch(text) else None


def _decimal_mark(texts: Collection[str], separator: str) -> str:
    """Infers the decimal mark from numbers that can be read in only one way. Raises if it stays ambiguous."""
    seen, ambiguous = {}, ""
    for text in texts:
        if "," in text or "." in text:
            marks = [mark for mark in _THOUSANDS_MARK if _number_in(text, mark) is not None]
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
