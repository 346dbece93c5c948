"""Tables of text, for a terminal or as Markdown."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import NamedTuple

from navbake.commands.parsing import Parser, UsageError
from navbake.support.formatting import visible

MAX_ROWS = 10
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#@:]")


class TextTable(NamedTuple):
    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]

    def shortened(self) -> "TextTable":
        rest = len(self.rows) - MAX_ROWS
        if rest <= 1:
            return self
        return self._replace(rows=[*self.rows[:MAX_ROWS], (f"{rest:,} more", *[""] * (len(self.columns) - 1))])

    def plain(self) -> list[str]:
        rows = [[visible(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    def markdown(self) -> list[str]:
        lines = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in (self.columns, *self.rows)]
        return [lines[0], "|" + "---|" * len(self.columns), *lines[1:]]


def markdown_text(text: str) -> str:
    """It is shown as it is, and never as a link, a tag or the end of a cell."""
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def add_markdown_argument(parser: Parser) -> None:
    parser.add_argument("--markdown", action="store_true", help="print Markdown, for a pull request")


def check_one_form(options: Namespace) -> None:
    if options.json and options.markdown:
        raise UsageError("--json and --markdown are two forms of one report. Choose one.")
