"""`navbake path`."""

from argparse import Namespace

import navbake as nb
from navbake.commands.parsing import Parser, add_mesh_argument, point
from navbake.commands.printing import coordinates, decimal, report, report_json

SUMMARY = "Find the shortest path between two points."

_JSON_KEYS = (
    "status",
    "complete",
    "plan_length",
    "length",
    "cost",
    "goal_distance",
    "points",
    "ground_points",
    "polygons",
    "links",
)


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument("--from", dest="start", type=point, required=True, metavar="X,Y,Z", help="the start")
    parser.add_argument("--to", dest="goal", type=point, required=True, metavar="X,Y,Z", help="the goal")


def run(options: Namespace) -> int:
    mesh = nb.load(options.mesh)
    path = mesh.find_path(options.start, options.goal)
    if options.json:
        report_json({key: getattr(path, key) for key in _JSON_KEYS})
    elif path.status == "off_surface":
        hit = mesh.closest_point(options.start)
        report(
            f"off_surface: the start is {decimal(hit.distance)} from the mesh, "
            f"whose closest point is {coordinates(hit.point)}"
        )
    else:
        heading = f"{path.status}: {decimal(path.length)} along the ground, {decimal(path.plan_length)} in plan"
        shortfall = decimal(path.goal_distance)
        report(
            heading if shortfall == "0" else f"{heading}; it ends {shortfall} from the goal",
            *(f"  {coordinates(corner)}" for corner in path.points),
        )
    return 0 if path.complete else 1
