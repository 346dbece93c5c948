"""`navbake stats`."""

from argparse import Namespace
from collections.abc import Iterator

import navbake as nb
from navbake.commands.parsing import Parser, UsageError, add_mesh_argument
from navbake.commands.printing import coordinates, report, report_json
from navbake.commands.summary import summary_document, summary_lines, summary_rows
from navbake.commands.tables import TextTable, markdown_table, markdown_text, plain_table
from navbake.support.formatting import decimal, percent

SUMMARY = "Show the size, islands, links, areas and settings of a mesh or a grid."

_MAX_ROWS = 10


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
        report(f"### {markdown_text(options.mesh)}")
        report(*(line for table in (overview, *tables) for line in ("", *markdown_table(table))))
    else:
        report(options.mesh, *summary_lines(surface, counts))
        report(*(line for table in tables for line in ("", *plain_table(table))))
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
