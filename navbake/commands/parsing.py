"""What the commands' parsers have in common."""

import argparse
import contextlib
import math
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from navbake.errors import NavbakeError
from navbake.settings import LARGEST_COORDINATE

MESH_HELP = "a baked mesh, a saved grid, or an engine's mesh"

_NEGATIVE = re.compile(r"-(\d|\.\d|inf|nan)([\d.e+-]*|.*,.*)", re.IGNORECASE)


class UsageError(NavbakeError):
    """A command line that cannot be understood."""


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a similar option is added.
        super().__init__(allow_abbrev=False, **settings)

    def parse_known_args(self, *arguments: Any, **keywords: Any) -> tuple[Any, list[str]]:
        """Reports unknown words here. argparse would report them with the program's help, not the command's."""
        options, unknown = super().parse_known_args(*arguments, **keywords)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(word.strip() for word in unknown)}")
        return options, unknown

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.rstrip('.')}. See '{self.prog} --help'.")


def with_negatives_as_values(words: Sequence[str]) -> list[str]:
    """argparse takes `-3,0,2` for an option. After a space it is a value, and `float` skips the space."""
    return [f" {word}" if _NEGATIVE.fullmatch(word) else word for word in words]


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a number such as 0.5") from None


def pattern(text: str) -> str:
    """Without the space that `with_negatives_as_values` may have put before it."""
    return text[1:] if text[:1] == " " and _NEGATIVE.fullmatch(text[1:]) else text


def name_cost(text: str) -> tuple[str, float]:
    name, _, cost = text.rpartition("=")
    if not name or not 0 < number(cost) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a name and a cost above 0, such as mud=4")
    return name, number(cost)


def point(text: str) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        x = y = z = math.nan
    if not all(map(math.isfinite, (x, y, z))):
        raise argparse.ArgumentTypeError(
            f"{text.strip()!r} is not a point; write three finite numbers with commas and no spaces, such as -3,0,2.5"
        )
    if max(map(abs, (x, y, z))) > LARGEST_COORDINATE:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} must be finite, and within {LARGEST_COORDINATE:g}")
    return x, y, z


def point_or_pair(text: str) -> tuple[float, ...]:
    """A point, or the plan pair that a grid also takes."""
    with contextlib.suppress(ValueError):
        pair = tuple(map(float, text.split(",")))
        if len(pair) == 2 and all(map(math.isfinite, pair)):
            return pair
    return point(text)


def add_agent_argument(parser: Parser, help_text: str) -> None:
    parser.add_argument("--agent", action="append", default=[], dest="agents", metavar="NAME", help=help_text)


def add_mesh_argument(parser: Parser) -> None:
    parser.add_argument("mesh", metavar="NAV", help=MESH_HELP)
    parser.add_argument("--weld", type=float, metavar="D", help="join what misses by this much, in a hand-made mesh")
    parser.add_argument(
        "--exclude-flags", type=flag_bits, metavar="BITS", help="leave out such polygons of a Detour file"
    )


def flag_bits(text: str) -> int:
    return int(text, 0)


def import_options(options: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `load` that `add_mesh_argument` gives, where they were typed."""
    return {name: value for name in ("weld", "exclude_flags") if (value := getattr(options, name)) is not None}
