"""`navbake diff`."""

from argparse import Namespace
from typing import Any

import navbake as nb
from navbake.commands.early_checks import check_files
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, number
from navbake.commands.printing import report, report_either
from navbake.commands.tables import TextTable, add_markdown_argument, check_one_form, markdown_text
from navbake.formats.exporters import picture_format
from navbake.settings import checked_number
from navbake.support.formatting import decimal, percent

SUMMARY = "Show the ground gained and lost between two meshes, and what else changed."


def add_arguments(parser: Parser) -> None:
    parser.add_argument("old", metavar="OLD", help="a .nav file, or any other that navbake reads as a mesh")
    parser.add_argument("new", metavar="NEW", help="likewise")
    parser.add_argument("-o", "--output", metavar="OUT.png", help="also draw it, as .png, .svg or .html")
    add_markdown_argument(parser)
    parser.add_argument("--fail-on-change", action="store_true", help="exit with status 1 if anything changed")
    for flag, meaning in [
        ("--min-width", "a narrower strip is no change (default: radius / 20)"),
        ("--height-tolerance", "ground that moved up or down by less is no change (default: from the meshes)"),
    ]:
        parser.add_argument(flag, type=number, metavar="N", help=meaning)


def run(options: Namespace) -> int:
    check_one_form(options)
    given = {name: getattr(options, name) for name in ("min_width", "height_tolerance")}
    tolerances = {name: checked_number(name, value) for name, value in given.items() if value is not None}
    if options.output is not None:
        picture_format(options.output)
        options.guard.declare(options.output, [options.old, options.new])
    check_files(options.old, options.new)
    old, new = options.guard.load(options.old), options.guard.load(options.new)
    change = nb.diff(old, new, **tolerances)
    if options.output is not None:
        with writing_output():
            change.draw(options.output)
    heading = f"From {options.old} to {options.new}: {change.summary()}."
    notes = ["They were baked from different triangles."] if change.source_changed else []
    notes.append(
        f"Strips under {decimal(change.min_width)} wide and heights within {decimal(change.height_tolerance)} "
        "are not counted."
    )
    if options.markdown:
        report(*_markdown(change, f"From {options.old} to {options.new}", notes))
    else:
        report_either(options.json, _document(change), heading, *(f"  {line}" for line in (*change.lines(), *notes)))
    return 1 if change.changed and options.fail_on_change else 0


def _markdown(change: "nb.Diff", title: str, notes: list[str]) -> list[str]:
    areas = map(decimal, (change.old_area, change.new_area, change.gained, change.lost))
    drift = percent(change.drift) if change.old_area else "all"
    table = TextTable(("old area", "new area", "gained", "lost", "drift"), [(*areas, drift)])
    changes = [f"- {markdown_text(line)}" for line in change.lines()] or ["No change."]
    return [f"### {markdown_text(title)}", "", *table.markdown(), "", *changes, "", " ".join(notes)]


def _document(change: "nb.Diff") -> dict[str, Any]:
    return {key: value for key, value in vars(change).items() if not key.startswith("_")} | {
        key: [{name: value for name, value in vars(region).items() if name != "triangles"} for region in regions]
        for key, regions in (("gained_regions", change.gained_regions), ("lost_regions", change.lost_regions))
    }
