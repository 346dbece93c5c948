"""`navbake check`."""

from argparse import Namespace
from collections.abc import Iterator

import navbake as nb
from navbake.commands.early_checks import check_plan
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, add_agent_argument
from navbake.commands.printing import hint, report_either
from navbake.support.formatting import counted

SUMMARY = "Bake a navbake.toml in memory, and run its checks."


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE.toml", help="default: navbake.toml")
    parser.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")
    add_agent_argument(parser, "check only this agent; may be repeated")
    parser.epilog = "Exit status: 0 all passed, 1 a check failed, 2 bad input."


def run(options: Namespace) -> int:
    from navbake.project.plan import DEFAULT_FILE, files_of, make_check_plan

    file = DEFAULT_FILE if options.file is None else options.file
    plan = make_check_plan(file, options.agents)
    if options.junit is not None:
        options.guard.declare(options.junit, files_of(file), "--junit")
    check_plan(plan)

    from navbake.checking.run import run_plan  # Slow to import, so mistakes in the file are reported first.

    results = run_plan(plan, hint, progress=True)
    if options.junit is not None:
        with writing_output():
            results.save_junit(options.junit)
    report_either(options.json, vars(results), *_lines(results))
    return 0 if results.passed else 1


def _lines(results: "nb.CheckReport") -> Iterator[str]:
    for result in results.results:
        yield f"{'ok  ' if result.passed else 'FAIL'}  {result.agent}: {result.name}: {result.message}"
        yield from (f"        {reason}" for reason in result.reasons)
    total = counted(len(results.results), "check")
    yield f"{total} passed" if results.passed else f"{len(results.failures):,} of {total} failed"
