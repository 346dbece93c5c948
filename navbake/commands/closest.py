"""`navbake closest`."""

from argparse import Namespace
from dataclasses import asdict

import navbake as nb
from navbake.commands.parsing import Parser, add_mesh_argument, import_options, point_or_pair
from navbake.commands.printing import coordinates, report_either
from navbake.support.formatting import decimal

SUMMARY = "Find the point of a mesh or a grid that is closest to a given one."


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    text = "any point, on the ground or off it; on a grid, X,Z too"
    parser.add_argument("--to", type=point_or_pair, required=True, metavar="X,Y,Z", help=text)


def run(options: Namespace) -> int:
    hit = nb.load(options.mesh, **import_options(options)).closest_point(options.to)
    text = f"{coordinates(hit.point)} is {decimal(hit.distance)} away, on island {hit.island}"
    report_either(options.json, asdict(hit), text)
    return 0
