"""`navbake grid`."""

from argparse import SUPPRESS, Namespace
from dataclasses import asdict
from typing import Any

import navbake as nb
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, name_cost, number, pattern, point
from navbake.commands.printing import report, report_json
from navbake.commands.summary import summary_lines
from navbake.formats.gridmaps.suffixes import FORMATS

SUMMARY = "Read a Tiled, Moving AI or ROS map, an image or a CSV table as a grid."

_DIAGONALS = ("no_corner_cutting", "past_one_corner", "always", "never")
_NAMES: dict[str, Any] = {"type": pattern, "action": "append"}
_PROPERTY: dict[str, Any] = {"type": pattern, "metavar": "NAME"}
_FLAGS: dict[str, dict[str, dict[str, Any]]] = {
    "the grid": {
        "--format": {"choices": FORMATS, "help": "instead of the suffix"},
        "--cell-size": {"type": number, "metavar": "N", "help": "default: 1, or a ROS map's resolution"},
        "--origin": {"type": point, "metavar": "X,Y,Z", "help": "the centre of the file's cell (0, 0)"},
        "--diagonal": {"choices": _DIAGONALS, "help": f"default: {_DIAGONALS[0]}"},
        "--up": {"choices": ("y", "z"), "help": "default: y, or z for a ROS map"},
    },
    "costs (a KEY is a tile's number or class, a letter, a colour such as '#00ff00', a value or a terrain)": {
        "--cost": {
            "dest": "costs",
            "type": name_cost,
            "action": "append",
            "metavar": "KEY=COST",
            "help": "price cells",
        },
        "--blocked": {**_NAMES, "metavar": "KEY", "help": "close cells; both flags may be repeated"},
        "--default-cost": {"type": number, "metavar": "COST", "help": "for cells that have none"},
        "--min-cost": {"type": number, "metavar": "COST", "help": "refuse any cost under this"},
    },
    "Tiled": {
        "--layer": {**_NAMES, "dest": "layers", "metavar": "NAME", "help": "read only these layers or groups"},
        "--blocked-layer": {**_NAMES, "dest": "blocked_layers", "metavar": "NAME", "help": "all its tiles block"},
        "--cost-property": {**_PROPERTY, "help": "a tile's cost, a float or an int (default: cost)"},
        "--terrain-property": {**_PROPERTY, "help": "its terrain, a string (default: terrain)"},
        "--walkable-property": {**_PROPERTY, "help": "a bool that blocks when false (default: walkable)"},
        "--blocked-property": {**_PROPERTY, "help": "a bool that blocks when true (default: blocked)"},
    },
    "images": {
        "--threshold": {"type": number, "metavar": "SHARE", "help": "the darkest pixel that is light (default: 0.5)"},
        "--invert": {"action": "store_true", "help": "dark pixels are open, not light ones"},
    },
    "CSV": {
        "--decimal": {"choices": (".", ","), "metavar": "MARK", "help": "'.' or ',', if the numbers leave it open"},
        "--skip-rows": {"type": int, "metavar": "N", "help": "leave out the first lines"},
        "--skip-columns": {"type": int, "metavar": "N", "help": "leave out the first columns"},
    },
}


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="its suffix chooses the format")
    parser.add_argument("-o", "--output", metavar="OUT.nav", help="without it, the file is only checked and described")
    keywords = []
    for title, flags in _FLAGS.items():
        group = parser.add_argument_group(title)
        keywords += [group.add_argument(flag, default=SUPPRESS, **settings).dest for flag, settings in flags.items()]
    parser.set_defaults(keywords=keywords)


def run(options: Namespace) -> int:
    if options.output is not None:
        options.guard.declare(options.output, [options.file], is_nav=True)
    given = {name: value for name, value in vars(options).items() if name in options.keywords}
    given["costs"] = dict(given.get("costs", ()))
    grid = nb.load_grid(options.file, **given)
    if options.output is not None:
        with writing_output():
            options.guard.save(grid, options.output)
    if options.json:
        report_json({"output": options.output} | asdict(grid.stats()))
    else:
        report(options.file if options.output is None else f"Wrote {options.output}", *summary_lines(grid.stats()))
    return 0
