"""Bakes random builds (stairs, ladders, gratings and the like), and lists the seeds that geometry finds at fault.

    python -m benchmarks.builds [--count N] [--first N] [--kind K]

A seed gives the same build whatever the flags. With `--count 1`, each fault's message or place is printed too.
"""

import argparse
import itertools
import sys
from collections import defaultdict

from fixtures.build_faults import faults
from fixtures.builds import KINDS, kind_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=20_000, help="how many builds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--kind", choices=KINDS, help="skip the seeds of other kinds")
    options = parser.parse_args()
    if options.count < 1 or options.first < 0:
        parser.error("--count must be at least 1, and --first at least 0")

    wanted = (seed for seed in itertools.count(options.first) if options.kind in (None, kind_of(seed)))
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for seed in itertools.islice(wanted, options.count):
        for fault, detail in faults(seed).items():
            found[kind_of(seed), fault].append(seed)
            if options.count == 1:
                print(f"{fault}: {detail}")
    print(f"{'build':17}{'fault':14}{'count':>6}  first seeds")
    for (kind, fault), seeds in sorted(found.items()):
        print(f"{kind:17}{fault:14}{len(seeds):6}  {', '.join(map(str, seeds[:5]))}")
    print(f"{len(set().union(*found.values()))} of {options.count} builds have a fault")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
