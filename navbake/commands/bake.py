"""`navbake bake`."""

from argparse import BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any

import navbake as nb
from navbake.commands.destination import check_destination
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, number, pattern, point, priced
from navbake.commands.printing import report, report_json, tell
from navbake.commands.summary import summary_document, summary_lines

if TYPE_CHECKING:
    from navbake.project.baking import Baked

SUMMARY = "Bake a level into a navigation mesh."


def add_arguments(parser: Parser) -> None:
    """No flag has a default here: one that is left out must not win over navbake.toml."""
    parser.add_argument(
        "levels",
        nargs="*",
        metavar="LEVEL",
        help="OBJ, glTF, GLB, STL, PLY or COLLADA; several bake as one. Or one TOML file (default: navbake.toml)",
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT.nav", help="default: the first level's name with .nav, in the current folder"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one for each core)")
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        dest="agents",
        metavar="NAME",
        help="bake only this agent of the TOML file; may be repeated",
    )
    _add_agent_flags(parser)
    _add_level_flags(parser)
    _add_mesh_flags(parser)


def _add_agent_flags(parser: Parser) -> None:
    agent, usual = parser.add_argument_group("the agent, in the level's units after --scale"), nb.Agent()
    for name, meaning in [
        ("radius", "clearance from walls and ledges"),
        ("height", "headroom needed"),
        ("climb", "highest step, up or down"),
        ("slope", "steepest ground, in degrees"),
    ]:
        agent.add_argument(
            f"--{name}",
            type=number,
            metavar=name[0].upper(),
            help=f"{meaning} (default: {getattr(usual, name):g})",
        )


def _add_level_flags(parser: Parser) -> None:
    level = parser.add_argument_group("the level")
    level.add_argument("--up", type=str.lower, choices=["y", "z"], help="the up axis (default: y)")
    level.add_argument("--scale", type=number, metavar="K", help="multiplies every coordinate")
    level.add_argument("--two-sided", action=BooleanOptionalAction, help="walk on faces of either winding")

    names = parser.add_argument_group(
        "choosing by name",
        "A pattern such as 'Wall*' matches node, mesh and material names. Each flag may be repeated.",
    )
    for name, meaning in [
        ("include", "bake only what matches"),
        ("exclude", "leave out what matches"),
        ("unwalkable", "what matches blocks, but is never stood on"),
    ]:
        names.add_argument(f"--{name}", type=pattern, action="append", metavar="PATTERN", help=meaning)
    names.add_argument(
        "--area",
        type=priced,
        action="append",
        dest="areas",
        metavar="PATTERN=COST",
        help="ground on what matches has this cost",
    )
    names.add_argument(
        "--collision-only", action=BooleanOptionalAction, help="bake what Godot (-col) or Unreal (UCX_) collides with"
    )


def _add_mesh_flags(parser: Parser) -> None:
    mesh = parser.add_argument_group("the mesh")
    mesh.add_argument("--cell-size", type=number, metavar="N", help="side of a voxel column (default: half the radius)")
    mesh.add_argument("--cell-height", type=number, metavar="N", help="how far the surface may lie from the ground")
    mesh.add_argument(
        "--bounds", type=point, nargs=2, metavar="X,Y,Z", help="keep what lies between a lowest and a highest corner"
    )
    mesh.add_argument(
        "--seed",
        type=point,
        action="append",
        dest="seeds",
        metavar="X,Y,Z",
        help="keep only the ground that this point reaches; may be repeated",
    )
    mesh.add_argument("--min-island-area", type=number, metavar="A", help="drop smaller islands")


def run(options: Namespace) -> int:
    from navbake.project.plan import make_plan

    plan = make_plan(options.levels, vars(options), options.agents)
    inputs = [*plan.sources, *filter(None, [plan.file])]
    for target in plan.targets:
        is_from_file = plan.file and options.output is None
        check_destination(target.output, inputs, f"the agent {target.name!r}" if is_from_file else "-o")

    from navbake.project.baking import bake_plan  # Slow to import, so a slip in the plan is told first.

    results = bake_plan(plan, lambda hint: tell(f"hint: {hint}"), progress=True)
    with writing_output():
        for result in results:
            result.mesh.save(result.target.output)

    if not options.json:
        report(*(line for result in results for line in _lines(result)))
    elif plan.file:
        report_json({"agents": {result.target.name: _document(result) for result in results}})
    else:
        report_json(_document(results[0]))
    return 0


def _document(result: "Baked") -> dict[str, Any]:
    return {"output": result.target.output, **summary_document(result.mesh), "timings": result.timings}


def _lines(result: "Baked") -> list[str]:
    stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in result.timings.items())
    heading = f"Wrote {result.target.output} in {sum(result.timings.values()):.2f} s"
    return [heading, *summary_lines(result.mesh), f"  seconds   {stages}"]
