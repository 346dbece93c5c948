"""`navbake explain`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from navbake.commands.bake_options import add_bake_options
from navbake.commands.early_checks import check_plan
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, UsageError, point
from navbake.commands.printing import hint, report_either, to_stderr
from navbake.formats.exporters import picture_format

if TYPE_CHECKING:
    from navbake.project.explaining import Explained

SUMMARY = "Say why two points do not join, or why one is not walkable."

_END_COLOUR = "#1f5fbf"


def add_arguments(parser: Parser) -> None:
    question = parser.add_argument_group("the question", "Give --at, or --from and --to.")
    question.add_argument("--at", type=point, metavar="X,Y,Z", help="why is this point walkable, or not?")
    question.add_argument("--from", dest="start", type=point, metavar="X,Y,Z", help="the start of a route")
    question.add_argument("--to", dest="goal", type=point, metavar="X,Y,Z", help="its goal")
    parser.add_argument(
        "--picture", metavar="FILE", help="draw the mesh with a marker on each blocker: .html, .png or .svg"
    )
    add_bake_options(parser, "the agent of the TOML file, if it has several")


def run(options: Namespace) -> int:
    given = [each is not None for each in (options.at, options.start, options.goal)]
    if given not in ([True, False, False], [False, True, True]):
        raise UsageError("give either --at X,Y,Z, or both --from X,Y,Z and --to X,Y,Z.")

    from navbake.project.plan import make_plan, only_target

    plan = make_plan(options.levels, vars(options), options.agents)
    if options.picture is not None:
        options.guard.declare(options.picture, plan.inputs(), "--picture")
        picture_format(options.picture)
    check_plan(plan)
    only_target(plan)

    from navbake.analysis.explain.pipeline import checked_ends  # Slow to import, so the plan is checked first.
    from navbake.project.explaining import explain_plan

    ends = checked_ends(options.at or options.start, options.goal)
    result = explain_plan(plan, ends, hint, progress=True)
    explanation = result.explanation
    if options.picture is not None:
        _draw(result, options)
    report_either(options.json, vars(explanation), *explanation.lines())
    return 0 if explanation.cause == "none" else 1


def _draw(result: "Explained", options: Namespace) -> None:
    from navbake.pictures.draw import draw
    from navbake.pictures.markers import Marker

    explanation, level, mesh = result
    if mesh is None:
        to_stderr(f"warning: {options.picture} was not written, since there is no mesh to draw.")
        return
    markers = [Marker(each.at, each.problem) for each in explanation.blockers]
    paths = []
    if options.at is None:
        markers += [Marker(options.start, "Start", _END_COLOUR), Marker(options.goal, "Goal", _END_COLOUR)]
        # If the route is blocked, draw a path from each end towards the worst blocker.
        ends = (options.start, options.goal) if explanation.blockers else (options.start,)
        paths = [path for end in ends if (path := mesh.find_path(end, explanation.at)).status != "off_surface"]
    elif not markers:
        markers = [Marker(explanation.at, explanation.problem, _END_COLOUR)]
    with writing_output():
        draw(mesh, options.picture, level=level, paths=paths, markers=markers)
