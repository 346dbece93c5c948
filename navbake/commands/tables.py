"""Tables, for a terminal or as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from navbake.support.formatting import visible

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#@:]")


class TextTable(NamedTuple):
    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def plain_table(table: TextTable) -> list[str]:
    rows = [[visible(cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def markdown_table(table: TextTable) -> list[str]:
    lines = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in (table.columns, *table.rows)]
    return [lines[0], "|" + "---|" * len(table.columns), *lines[1:]]


def markdown_text(text: str) -> str:
    """It is shown as it is, and never as a link, a tag or the end of a cell."""
    return _MARKUP.sub(r"\\\g<0>", visible(text))
