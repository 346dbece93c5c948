"""The arguments that the benchmarks of a changing world share."""

import argparse

import navbake as nb


def level_and_agent(description: str | None) -> tuple[nb.Level | None, nb.Agent]:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level", nargs="?")
    for name in ("radius", "height", "climb"):
        parser.add_argument(f"--{name}", type=float, default=getattr(nb.Agent(), name))
    options = parser.parse_args()
    level = nb.load_level(options.level) if options.level else None
    return level, nb.Agent(options.radius, options.height, options.climb)
