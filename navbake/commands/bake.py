"""`navbake bake`."""

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from navbake.commands.bake_options import add_bake_options
from navbake.commands.destination import check_destination
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser
from navbake.commands.printing import report, report_json, tell
from navbake.commands.summary import summary_document, summary_lines

if TYPE_CHECKING:
    from navbake.project.baking import Baked

SUMMARY = "Bake a level into a navigation mesh."


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="OUT.nav", help="default: the first level's name with .nav, in the current folder"
    )
    add_bake_options(parser, "bake only this agent of the TOML file; may be repeated")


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
