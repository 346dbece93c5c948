"""`navbake warmup`."""

from argparse import Namespace

import navbake as nb
from navbake.commands.parsing import Parser
from navbake.commands.printing import report_either

SUMMARY = "Compile the kernels now, so that no later run has to."


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="processes that compile (default: one a core)")
    parser.epilog = "The environment variable NAVBAKE_CACHE_DIR chooses the folder that keeps them."


def run(options: Namespace) -> int:
    from navbake.baker.options import checked_workers

    checked_workers(options.workers)
    warmup = nb.warmup  # Its import lists all the kernels.

    from navbake.jit import cache_folder, lacks_kernels
    from navbake.precompile.workers import cache_fault

    if lacks_kernels() and (fault := cache_fault()):
        raise nb.FileError(
            f"the kernels cannot be kept ({fault.strerror}). Set NAVBAKE_CACHE_DIR to a folder that can be written."
        )
    warmup(workers=options.workers)
    folder = cache_folder()
    report_either(options.json, {"cache_dir": str(folder)}, f"All kernels are compiled. The cache is {folder}")
    return 0
