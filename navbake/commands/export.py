"""`navbake export`."""

from argparse import Namespace

import navbake as nb
from navbake.commands.destination import check_destination
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, add_mesh_argument
from navbake.commands.printing import report, report_json

SUMMARY = "Write a mesh in a format that other programs read."


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT.obj", help="its suffix chooses the format")


def run(options: Namespace) -> int:
    check_destination(options.output, [options.mesh])
    mesh = nb.load(options.mesh)
    with writing_output():
        mesh.export(options.output)
    if options.json:
        report_json({"output": options.output})
    else:
        report(f"Wrote {options.output}")
    return 0
