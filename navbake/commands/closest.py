"""`navbake closest`."""

from argparse import Namespace
from dataclasses import asdict

import navbake as nb
from navbake.commands.parsing import Parser, add_mesh_argument, place
from navbake.commands.printing import coordinates, decimal, report, report_json

SUMMARY = "Find the point of a mesh or a grid that is closest to a given one."


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument(
        "--to",
        type=place,
        required=True,
        metavar="X,Y,Z",
        help="any point, on the ground or off it; on a grid, X,Z too",
    )


def run(options: Namespace) -> int:
    hit = nb.load(options.mesh).closest_point(options.to)
    if options.json:
        report_json(asdict(hit))
    else:
        report(f"{coordinates(hit.point)} is {decimal(hit.distance)} away, on island {hit.island}")
    return 0
