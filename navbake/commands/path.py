"""`navbake path`."""

from argparse import Namespace

import navbake as nb
from navbake.commands.parsing import (
    Parser,
    UsageError,
    add_mesh_argument,
    import_options,
    name_cost,
    number,
    pattern,
    point_or_pair,
)
from navbake.commands.printing import coordinates, report, report_json
from navbake.settings import checked_number
from navbake.support.formatting import decimal

SUMMARY = "Find the shortest path between two points."

_SCALAR_KEYS = ("status", "complete", "plan_length", "length", "cost", "goal_distance")
_JSON_KEYS = (*_SCALAR_KEYS, "points", "ground_points", "polygons")


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument(
        "--from", dest="start", type=point_or_pair, required=True, metavar="X,Y,Z", help="the start; on a grid, X,Z too"
    )
    parser.add_argument("--to", dest="goal", type=point_or_pair, required=True, metavar="X,Y,Z", help="the goal")
    body = parser.add_mutually_exclusive_group()
    body.add_argument("--radius", type=number, metavar="R", help="of the body; on a mesh, up to its --max-radius")
    body.add_argument("--widest", action="store_true", help="the path of the widest body that gets through")
    parser.add_argument(
        "--method", choices=("smooth", "astar", "theta"), help="how a grid is searched (default: smooth)"
    )
    names = parser.add_argument_group("by name, for this path alone", "Each flag may be repeated.")
    for flag, meaning in [
        ("--enable", "switch an obstacle, area, link or geometry on"),
        ("--disable", "switch it off"),
        ("--avoid", "keep out of an area or a terrain, or off a link; a tag names all that have it"),
    ]:
        names.add_argument(flag, type=pattern, action="append", default=[], metavar="NAME", help=meaning)
    names.add_argument(
        "--cost",
        type=name_cost,
        action="append",
        default=[],
        metavar="NAME=COST",
        help="price a terrain, area, link or tag",
    )


def run(options: Namespace) -> int:
    from navbake.surface.feature_rows import link_row

    _check_flags(options)
    mesh = nb.load(options.mesh, **import_options(options))
    _switch(mesh, options.enable, options.disable)
    path = _find(mesh, options)
    if options.json:
        links = {segment: link_row(link, link.attached) for segment, link in path.links.items()}
        widest = {"max_radius": path.max_radius} if options.widest else {}
        report_json({key: getattr(path, key) for key in _JSON_KEYS} | {"links": links} | widest)
    elif path.status == "off_surface":
        report(f"off_surface: {_why_off(mesh, options)}")
    else:
        report(
            _heading(path), *_widest_lines(mesh, path), *(_point_line(path, index) for index in range(len(path.points)))
        )
    return 0 if path.complete else 1


def _check_flags(options: Namespace) -> None:
    """As far as that needs no mesh."""
    from navbake.surface.query_filter import checked_filter

    checked_filter(dict(options.cost), options.avoid)
    if options.radius is not None:
        checked_number("radius", options.radius, allow_zero=True)
    if options.widest and options.method is not None:
        raise UsageError("--widest takes no --method. Leave it out.")
    for name in set(options.enable) & set(options.disable):
        raise UsageError(f"{name!r} is given to both --enable and --disable. Choose one.")


def _find(surface: "nb.Surface", options: Namespace) -> "nb.Path":
    keywords = {"costs": dict(options.cost), "avoid": options.avoid, "radius": options.radius}
    if options.widest:
        return surface.widest_path(options.start, options.goal, costs=dict(options.cost), avoid=options.avoid)
    if options.method is not None:
        if not isinstance(surface, nb.NavGrid):
            raise UsageError(f"--method is for grids, and {options.mesh} is a mesh, with one search. Leave it out.")
        keywords["method"] = options.method
    return surface.find_path(options.start, options.goal, **keywords)


def _why_off(surface: "nb.Surface", options: Namespace) -> str:
    hit, kind = surface.closest_point(options.start), "grid" if isinstance(surface, nb.NavGrid) else "mesh"
    if options.radius and surface.islands_at([options.start])[0] >= 0:
        return f"a body of radius {options.radius:g} fits nowhere near the start"
    return f"the start is {decimal(hit.distance)} from the {kind}, whose closest point is {coordinates(hit.point)}"


def _switch(mesh: "nb.Surface", on: list[str], off: list[str]) -> None:
    from navbake.support.suggest import unknown_name

    named = {**mesh.obstacles, **mesh.areas, **mesh.links, **getattr(mesh, "geometry", {})}
    with mesh.changes():
        for name in (*on, *off):
            if name not in named:
                raise unknown_name("obstacle, area or link", name, named)
            named[name].enabled = name in on


def _heading(path: "nb.Path") -> str:
    heading = f"{path.status}: {decimal(path.length)} along the ground, {decimal(path.plan_length)} in plan"
    if decimal(path.cost) != decimal(path.plan_length):
        heading += f", cost {decimal(path.cost)}"
    shortfall = decimal(path.goal_distance)
    return heading if shortfall == "0" else f"{heading}; it ends {shortfall} from the goal"


def _widest_lines(surface: "nb.Surface", path: "nb.Path") -> list[str]:
    if path.max_radius is None or not path.complete:
        return []
    line = f"widest body: radius {decimal(path.max_radius)}, width {decimal(2 * path.max_radius)}"
    is_limit = isinstance(surface, nb.NavMesh) and surface.settings and surface.settings.max_radius == path.max_radius
    return [f"{line}; that is the mesh's max radius, so a wider one may fit too" if is_limit else line]


def _point_line(path: "nb.Path", index: int) -> str:
    from navbake.surface.feature_rows import link_in_words

    link = path.links.get(index - 1)
    by_link = "" if link is None else f"  by {link_in_words(link)}"
    return f"  {coordinates(path.points[index])}{by_link}"
