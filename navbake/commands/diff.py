"""`navbake diff`."""

from argparse import Namespace
from typing import Any

import navbake as nb
from navbake.commands.parsing import Parser, number
from navbake.commands.printing import report, report_json
from navbake.wording import decimal

SUMMARY = "Show the ground gained and lost between two meshes, and what else changed."

_MOST_LINES = 10


def add_arguments(parser: Parser) -> None:
    parser.add_argument("old", metavar="OLD", help="a .nav file, or any other that navbake reads as a mesh")
    parser.add_argument("new", metavar="NEW", help="likewise")
    parser.add_argument("--fail-on-change", action="store_true", help="exit with status 1 if anything changed")
    parser.add_argument(
        "--min-width", type=number, metavar="N", help="a narrower strip is no change (default: radius / 20)"
    )
    parser.add_argument(
        "--height-tolerance",
        type=number,
        metavar="N",
        help="ground that moved up or down by less is no change (default: from the meshes)",
    )


def run(options: Namespace) -> int:
    from navbake.comparison.compare import diff
    from navbake.comparison.words import diff_lines, ground_summary

    old, new = nb.load(options.old), nb.load(options.new)
    change = diff(old, new, min_width=options.min_width, height_tolerance=options.height_tolerance)
    if options.json:
        report_json(_document(change))
    else:
        ground = ground_summary(change) if change.drift else "the same ground"
        report(f"From {options.old} to {options.new}: {ground if change.changed else 'no change'}.")
        notes = ["They were baked from different triangles."] if change.source_changed else []
        notes.append(
            f"Strips under {decimal(change.min_width)} wide and heights within {decimal(change.height_tolerance)} "
            "are not counted."
        )
        report(*(f"  {line}" for line in (*diff_lines(change, _MOST_LINES), *notes)))
    return 1 if change.changed and options.fail_on_change else 0


def _document(change: "nb.Diff") -> dict[str, Any]:
    return vars(change) | {
        key: [{name: value for name, value in vars(region).items() if name != "triangles"} for region in regions]
        for key, regions in (("gained_regions", change.gained_regions), ("lost_regions", change.lost_regions))
    }
