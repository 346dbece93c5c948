"""`navbake export`."""

from argparse import SUPPRESS, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from navbake.commands.early_checks import check_plan
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, add_mesh_argument, import_options
from navbake.commands.printing import report_either
from navbake.commands.source_files import copy_sources
from navbake.formats.exporters import FORMATS, PICTURE_FORMATS, checked_export, formats_with

if TYPE_CHECKING:
    from navbake.project.plan import BakePlan

SUMMARY = "Write a mesh in a format that other programs read."

_OPTIONS = {option.name: option for known in FORMATS.values() for option in known}


def add_arguments(parser: Parser) -> None:
    add_mesh_argument(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="its suffix chooses the format")
    parser.add_argument("--format", help=f"instead of the suffix: {', '.join(FORMATS)}")
    for name, option in _OPTIONS.items():
        flag, text = f"--{name.replace('_', '-')}", f"{option.help} ({', '.join(formats_with(name))})"
        if not option.metavar:
            parser.add_argument(flag, action="store_true", default=SUPPRESS, help=text)
        else:
            parser.add_argument(flag, type=option.parse, metavar=option.metavar, default=SUPPRESS, help=text)


def run(options: Namespace) -> int:
    options.guard.declare(options.output, [options.mesh])
    given = {name: value for name, value in vars(options).items() if name in _OPTIONS}
    if checked_export(Path(options.output), options.format, given)[0] in PICTURE_FORMATS:
        from navbake.pictures.options import picture_options

        picture_options(given)
    plan = _level_plan(given)
    mesh = options.guard.load(options.mesh, **import_options(options))
    if plan and plan.file:
        from navbake.project.baking import level_to_draw

        given |= {"level": level_to_draw(plan, mesh), "level_scale": None}
    with writing_output():
        exported = mesh.export(options.output, options.format, **given)
        copy_sources(Path(options.mesh), Path(options.output))
    areas = [
        f"Area {area['id']} costs {area['cost']:g}: {', '.join(area['names']) or 'no name'}" for area in exported.areas
    ]
    flags = [f"Flag {bit:#x}: {tag}" for tag, bit in exported.flags.items()]
    switches = [f"Switch {each['name']!r}: polygons {each['polygons']}" for each in exported.switches]
    report_either(options.json, asdict(exported), f"Wrote {options.output}", *areas, *flags, *switches)
    return 0


def _level_plan(given: dict[str, Any]) -> "BakePlan | None":
    """That of `--level`, checked."""
    if "level" not in given:
        return None
    from navbake.project.plan import make_plan

    plan = make_plan([given["level"]], {"scale": given.get("level_scale")})
    check_plan(plan)
    return plan
