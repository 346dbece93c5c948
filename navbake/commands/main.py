"""Chooses the command, and turns what it raises into a message and an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import navbake as nb
from navbake.commands import bake, check, closest, diff, explain, export, grid, path, stats, view, warmup
from navbake.commands.interrupt import exit_on_interrupt
from navbake.commands.output_guard import OutputGuard
from navbake.commands.parsing import Parser, with_negatives_as_values
from navbake.commands.printing import plain_warnings, to_stderr
from navbake.support.file_watch import watched_by

_COMMANDS = {
    "bake": bake,
    "grid": grid,
    "path": path,
    "closest": closest,
    "stats": stats,
    "check": check,
    "diff": diff,
    "explain": explain,
    "export": export,
    "view": view,
    "warmup": warmup,
}
_WRITERS = (bake, grid, check, diff, explain, export, view)
_BAD_INPUT, _INTERNAL_ERROR, _CLOSED_PIPE = 2, 70, 141


def run() -> NoReturn:
    """The entry point: runs the command line, and exits with its status."""
    exit_on_interrupt()
    try:
        status = main(sys.argv[1:])
        print(end="", flush=True)
    except OSError as error:
        closed_pipe = isinstance(error, BrokenPipeError)
        if not closed_pipe:
            to_stderr(f"error: {error}")
        os._exit(_CLOSED_PIPE if closed_pipe else _BAD_INPUT)  # An ordinary exit would flush, and fail, again.
    gc.freeze()  # Python would take numba's objects apart before it exits: 0.3 s, or 1 s after a compile.
    sys.exit(status)


def main(words: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    try:
        options = _parser().parse_args(with_negatives_as_values(words))
        options.guard = OutputGuard(getattr(options, "force", False))
        with plain_warnings(), watched_by(options.guard):
            return int(options.run(options))
    except SystemExit as stop:  # --help and --version
        return int(stop.code or 0)
    except nb.NavbakeError as error:
        to_stderr(f"error: {error}")
        return _BAD_INPUT
    except MemoryError:
        to_stderr("error: out of memory. For a bake, use a larger --cell-size, smaller --bounds or fewer --workers.")
        return _BAD_INPUT
    except Exception as error:
        if isinstance(error, OSError) or sys.flags.dev_mode:
            raise
        to_stderr(f"error: a bug in navbake ({type(error).__name__}: {error}). PYTHONDEVMODE=1 shows the traceback.")
        return _INTERNAL_ERROR


def _parser() -> Parser:
    parser = Parser(
        prog="navbake",
        description=nb.__doc__,
        epilog="Exit status: 0 fine, 1 a check failed or the path is not complete, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"navbake {nb.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        if module in _WRITERS:
            command.add_argument("--force", action="store_true", help="write even over an input or a level")
        command.add_argument("--json", action="store_true", help="print one JSON document, and nothing else")
        command.set_defaults(run=module.run)
    return parser
