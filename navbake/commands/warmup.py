"""`navbake warmup`."""

from argparse import Namespace

from navbake.commands.parsing import Parser
from navbake.commands.printing import report_either

SUMMARY = "Compile the kernels now, so that no later run has to."


def add_arguments(parser: Parser) -> None:
    parser.epilog = "The environment variable NAVBAKE_CACHE_DIR chooses the folder that keeps them."


def run(options: Namespace) -> int:
    from navbake.precompile.warmup import fill_kernel_cache

    folder = fill_kernel_cache()
    report_either(options.json, {"cache_dir": str(folder)}, f"The kernels are compiled, and kept in {folder}")
    return 0
