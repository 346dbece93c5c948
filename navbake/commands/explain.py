"""`navbake explain`."""

from argparse import Namespace

from navbake.commands.bake_options import add_bake_options
from navbake.commands.parsing import Parser, UsageError, point
from navbake.commands.printing import report, report_json, tell

SUMMARY = "Say why two points do not join, or why one is not walkable."


def add_arguments(parser: Parser) -> None:
    question = parser.add_argument_group("the question", "Give --at, or --from and --to.")
    question.add_argument("--at", type=point, metavar="X,Y,Z", help="why is this point walkable, or not?")
    question.add_argument("--from", dest="start", type=point, metavar="X,Y,Z", help="the start of a route")
    question.add_argument("--to", dest="goal", type=point, metavar="X,Y,Z", help="its goal")
    add_bake_options(parser, "the agent of the TOML file, if it has several")


def run(options: Namespace) -> int:
    given = [each is not None for each in (options.at, options.start, options.goal)]
    if given not in ([True, False, False], [False, True, True]):
        raise UsageError("give either --at X,Y,Z, or both --from X,Y,Z and --to X,Y,Z.")

    from navbake.project.plan import make_plan

    plan = make_plan(options.levels, vars(options), options.agents)

    from navbake.diagnosis.verdict import checked_ends  # Slow to import, so a slip in the plan is told first.
    from navbake.project.explaining import explain_plan

    ends = checked_ends(options.at or options.start, options.goal)
    explanation = explain_plan(plan, ends, lambda hint: tell(f"hint: {hint}"), progress=True).explanation
    if options.json:
        report_json(vars(explanation))
    else:
        report(*explanation.lines())
    return 0 if explanation.cause == "none" else 1
