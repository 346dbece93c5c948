"""`navbake export`."""

from argparse import SUPPRESS, Namespace
from dataclasses import asdict
from pathlib import Path

from navbake.commands.early_checks import check_files
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, add_mesh_argument, import_options
from navbake.commands.printing import report_either
from navbake.commands.source_files import copy_sources
from navbake.formats.exporters import FORMATS, checked_format, formats_with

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
    check_files(options.mesh)
    given = {name: value for name, value in vars(options).items() if name in _OPTIONS}
    checked_format(Path(options.output), options.format, given)
    mesh = options.guard.load(options.mesh, **import_options(options))
    if given.get("level", "").lower().endswith(".toml"):
        from navbake.project.baking import level_to_draw
        from navbake.project.plan import make_plan

        plan = make_plan([given["level"]], {"scale": given.pop("level_scale", None)})
        given["level"] = level_to_draw(plan, mesh)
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
