"""`navbake warmup`."""

from argparse import Namespace

from navbake.commands.parsing import Parser
from navbake.commands.printing import report, report_json

SUMMARY = "Compile the kernels now, so that no later run has to."


def add_arguments(parser: Parser) -> None:
    parser.epilog = "The environment variable NAVBAKE_CACHE_DIR chooses the folder that keeps them."


def run(options: Namespace) -> int:
    from navbake.precompile.warmup import fill_kernel_cache

    folder = fill_kernel_cache()
    if options.json:
        report_json({"cache_dir": str(folder)})
    else:
        report(f"The kernels are compiled, and kept in {folder}")
    return 0
