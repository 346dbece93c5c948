"""`navbake stats`, with its tables for a terminal or as Markdown."""

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import navbake as nb
from navbake.commands.parsing import Parser, UsageError, add_mesh_argument
from navbake.commands.printing import coordinates, report, report_json
from navbake.commands.summary import summary_document, summary_lines, summary_rows
from navbake.support.formatting import decimal, percent, visible

SUMMARY = "Show the size, islands, links, areas and settings of a mesh or a grid."

_MAX_ROWS = 10
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#@:]")


class TextTable(NamedTuple):
    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument("--markdown", action="store_true", help="print Markdown, for a pull request")
    parser.add_argument("--all", action="store_true", help=f"list every row of each table, and not just {_MAX_ROWS}")


def run(options: Namespace) -> int:
    if options.json and options.markdown:
        raise UsageError("--json and --markdown are two forms of one report. Choose one.")
    surface = nb.load(options.mesh)
    if options.json:
        report_json(summary_document(surface))
        return 0

    from navbake.analysis.statistics import island_points, statistics

    figures, points = statistics(surface), island_points(surface).tolist()
    tables = [each if options.all else _shortened(each) for each in _tables(surface, points) if each.rows]
    links = f"{figures['links']:,}, of which {figures['unattached_links']:,} unattached" if figures["links"] else "0"
    counts = {name: f"{figures[name]:,}" for name in ("slivers", "obstacles", "areas")} | {"links": links}
    if options.markdown:
        overview = TextTable(("figure", "value"), list(summary_rows(surface, counts).items()))
        report(f"### {_markdown_text(options.mesh)}")
        report(*(line for table in (overview, *tables) for line in ("", *_markdown_table(table))))
    else:
        report(options.mesh, *summary_lines(surface, counts))
        report(*(line for table in tables for line in ("", *_plain_table(table))))
    return 0


def _tables(surface: "nb.NavMesh | nb.NavGrid", points: list[list[float]]) -> Iterator[TextTable]:
    stats = surface.stats()
    islands = [
        (str(island), decimal(area), percent(area / stats.area), coordinates(point))
        for island, (area, point) in enumerate(zip(stats.island_areas, points, strict=True))
    ]
    yield TextTable(("island", "area", "share", "at"), islands)
    links = sorted(surface.links.all(), key=lambda link: link.attached)  # Unattached first, so that they are shown.
    yield TextTable(("link", "state", "cost", "start", "end", "ways"), list(map(_link_row, links)))
    yield TextTable(("area", "state", "cost"), [(*_named(area), f"{area.cost:g}") for area in surface.areas.all()])
    yield TextTable(("obstacle", "state"), list(map(_named, surface.obstacles.all())))


def _named(handle: "nb.Obstacle | nb.Area | nb.Link") -> tuple[str, str]:
    return handle.name or "unnamed", "on" if handle.enabled else "off"


def _link_row(link: "nb.Link") -> tuple[str, ...]:
    name, state = _named(link)
    ends = coordinates(link.start), coordinates(link.end)
    directions = "both" if link.bidirectional else "one"
    return name, state if link.attached else f"{state}, unattached", f"{link.cost:g}", *ends, directions


def _shortened(table: TextTable) -> TextTable:
    rest = len(table.rows) - _MAX_ROWS
    if rest <= 1:
        return table
    return table._replace(rows=[*table.rows[:_MAX_ROWS], (f"{rest:,} more", *[""] * (len(table.columns) - 1))])


def _plain_table(table: TextTable) -> list[str]:
    rows = [[visible(cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _markdown_table(table: TextTable) -> list[str]:
    lines = ["| " + " | ".join(map(_markdown_text, row)) + " |" for row in (table.columns, *table.rows)]
    return [lines[0], "|" + "---|" * len(table.columns), *lines[1:]]


def _markdown_text(text: str) -> str:
    """It is shown as it is, and never as a link, a tag or the end of a cell."""
    return _MARKUP.sub(r"\\\g<0>", visible(text))
