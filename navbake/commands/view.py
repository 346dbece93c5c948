"""`navbake view`."""

import os
from argparse import SUPPRESS, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

import navbake as nb
from navbake.commands.bake_options import LEVELS_HELP, add_bake_options
from navbake.commands.browser import open_in_browser
from navbake.commands.early_checks import check_files, check_plan
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import MESH_HELP, Parser, UsageError, point_or_pair
from navbake.commands.printing import hint, report, report_json
from navbake.formats.exporters import PICTURE_OPTIONS, picture_format
from navbake.support.formatting import decimal

if TYPE_CHECKING:
    from navbake.commands.view_subject import ViewAnswer

SUMMARY = "Show a mesh, a grid or a level's bake in the browser, in 3D."

_LOOK_OPTIONS = [option for option in PICTURE_OPTIONS if not option.name.startswith("level")]
_OUR_PAGE = b'<meta name="generator" content="navbake">'


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s (NAV [--level FILE] | LEVEL... | FILE.toml) [--from X,Y,Z --to X,Y,Z] [-o OUT] [options]"
    parser.add_argument(
        "--level", action="append", default=[], metavar="FILE", help="the level or TOML file that a NAV was baked from"
    )
    parser.add_argument("--no-bake", action="store_true", help="the OBJ or glTF file is a finished mesh, not a level")
    parser.add_argument("-o", "--output", metavar="OUT", help=".html, .png or .svg (default: the input's name, .html)")
    parser.add_argument("--open", action=BooleanOptionalAction, default=True, help="in the browser (default: yes)")
    question = parser.add_argument_group("a question", "With the level at hand, markers say what blocks.")
    question.add_argument("--from", dest="start", type=point_or_pair, metavar="X,Y,Z", help="the start of a path")
    question.add_argument("--to", dest="goal", type=point_or_pair, metavar="X,Y,Z", help="its goal")
    question.add_argument("--at", type=point_or_pair, metavar="X,Y,Z", help="is this point walkable?")
    look = parser.add_argument_group("the picture")
    for option in _LOOK_OPTIONS:
        flag = f"--{option.name.replace('_', '-')}"
        look.add_argument(flag, type=option.parse, metavar=option.metavar, default=SUPPRESS, help=option.help)
    inputs = f"{MESH_HELP}. Or a level: {LEVELS_HELP}"
    add_bake_options(parser, "the agent of the TOML file, if it has several", "NAV | LEVEL", inputs)
    parser.epilog = "Exit status: 0 fine, 1 the path is not complete, 2 bad input."


def run(options: Namespace) -> int:
    if (options.start is None) != (options.goal is None) or (options.at and options.start):
        raise UsageError("give both --from X,Y,Z and --to X,Y,Z, or else --at X,Y,Z.")
    look = {option.name: getattr(options, option.name) for option in _LOOK_OPTIONS if option.name in options}

    from navbake.commands.view_input import source_of
    from navbake.pictures.options import picture_options

    picture_options(look)
    source = source_of(options.levels, options.level, vars(options), options.agents)
    stem, start = source.files()[0].stem, options.at or options.start
    output = _checked_default(f"{stem}.html", options.force) if options.output is None else options.output
    options.guard.declare(output, source.files())
    is_page = picture_format(output) == "html"
    if source.file:
        check_files(source.file)
    if source.plan:
        check_plan(source.plan)
    has_pair = any(len(point) == 2 for point in (start, options.goal) if point)
    if has_pair and not source.file and source.plan and source.plan.grid is None:
        raise UsageError("a point in a level is three numbers, X,Y,Z. Only a grid takes pairs.")

    from navbake.commands.view_subject import ViewAnswer, answer, subject_of

    subject = subject_of(source, options.guard.load, hint, start is not None)
    found = answer(subject, start, options.goal) if start else ViewAnswer(None, None, [], [])
    paths, look = [found.path] if found.path else [], {"title": source.title(), **look}
    with writing_output():
        nb.draw(subject.surface, output, level=subject.level, paths=paths, markers=found.markers, **look)
    if found.markers and subject.level is None and getattr(subject.surface, "source_hash", None):
        hint("give the level with --level, and markers will say why.")
    opened = options.open and open_in_browser(output)
    if is_page and options.open and not opened:
        hint(f"no browser could be started. Open {os.path.abspath(output)} in one; it needs no network.")
    _report(found, output, opened, options.json)
    return 1 if found.path and not found.path.complete else 0


def _checked_default(output: str, force: bool) -> str:
    """The default output name, unless a page that navbake did not write already has it."""
    if os.path.isfile(output) and not force:
        with open(output, "rb") as file:
            if _OUR_PAGE not in file.read(1000):
                raise UsageError(
                    f"{output} is there already, and navbake did not make it. Give -o a name, or add --force."
                )
    return output


def _report(found: "ViewAnswer", output: str, opened: bool, as_json: bool) -> None:
    path, explanation = found.path, found.explanation
    if as_json:
        figures = path and {key: getattr(path, key) for key in ("status", "complete", "length", "goal_distance")}
        report_json({"output": output, "opened": opened, "path": figures, "explanation": explanation})
        return
    report(f"Wrote {output}")
    if path:
        report(f"The path is {path.status}" + (f": {decimal(path.length)} long." if len(path.points) else "."))
    report(*found.lines)
