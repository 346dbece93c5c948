"""`navbake stats`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import navbake as nb
from navbake.commands.parsing import Parser, add_mesh_argument, import_options
from navbake.commands.printing import coordinates, report, report_json
from navbake.commands.summary import summary_lines, summary_rows
from navbake.commands.tables import MAX_ROWS, TextTable, add_markdown_argument, check_one_form, markdown_text
from navbake.support.formatting import decimal, percent

if TYPE_CHECKING:
    from navbake.surface.feature_rows import FeatureRow

SUMMARY = "Show the size, islands, links, areas and settings of a mesh or a grid."


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    add_markdown_argument(parser)
    parser.add_argument("--all", action="store_true", help=f"list every row of each table, and not just {MAX_ROWS}")


def run(options: Namespace) -> int:
    check_one_form(options)

    from navbake.loading.saved_stats import saved_stats

    given = import_options(options)
    stats = (not given and saved_stats(options.mesh)) or nb.load(options.mesh, **given).stats()
    if options.json:
        report_json(asdict(stats))
        return 0
    tables = [each if options.all else each.shortened() for each in _tables(stats) if each.rows]
    links = f"{len(stats.links):,}, of which {stats.unattached_links:,} unattached" if stats.links else "0"
    counts = {"slivers": stats.slivers, "obstacles": len(stats.obstacles), "areas": len(stats.areas)}
    own_rows = {name: f"{count:,}" for name, count in counts.items()} | {"links": links}
    if options.markdown:
        overview = TextTable(("figure", "value"), list(summary_rows(stats, own_rows).items()))
        report(f"### {markdown_text(options.mesh)}")
        report(*(line for table in (overview, *tables) for line in ("", *table.markdown())))
    else:
        report(options.mesh, *summary_lines(stats, own_rows))
        report(*(line for table in tables for line in ("", *table.plain())))
    return 0


def _tables(stats: "nb.Stats") -> Iterator[TextTable]:
    islands = [
        (str(island), decimal(area), percent(area / stats.area), coordinates(point))
        for island, (area, point) in enumerate(zip(stats.island_areas, stats.island_points, strict=True))
    ]
    yield TextTable(("island", "area", "share", "at"), islands)
    links = sorted(stats.links, key=lambda link: link["attached"])  # Unattached first, so that they are shown.
    yield TextTable(("link", "state", "cost", "start", "end", "ways"), list(map(_link_row, links)))
    yield TextTable(("area", "state", "cost"), [(*_named(area), f"{area['cost']:g}") for area in stats.areas])
    yield TextTable(("obstacle", "state"), list(map(_named, stats.obstacles)))
    yield TextTable(("geometry", "state"), list(map(_named, stats.geometry)))


def _named(feature: "FeatureRow") -> tuple[str, str]:
    return feature["name"] or "unnamed", "on" if feature["enabled"] else "off"


def _link_row(link: "FeatureRow") -> tuple[str, ...]:
    name, state = _named(link)
    ends = (
        " to ".join(map(coordinates, end if isinstance(end[0], list) else [end]))
        for end in (link["start"], link["end"])
    )
    directions = "both" if link["bidirectional"] else "one"
    return name, state if link["attached"] else f"{state}, unattached", f"{link['cost']:g}", *ends, directions
