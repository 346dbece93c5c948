"""`navbake stats`."""

from argparse import Namespace

import navbake as nb
from navbake.commands.parsing import Parser, add_mesh_argument
from navbake.commands.printing import report, report_json
from navbake.commands.summary import summary_document, summary_lines

SUMMARY = "Show a mesh's size, islands and settings."


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)


def run(options: Namespace) -> int:
    mesh = nb.load(options.mesh)
    if options.json:
        report_json(summary_document(mesh))
    else:
        report(options.mesh, *summary_lines(mesh))
    return 0
