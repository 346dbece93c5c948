"""The text in pictures."""

import math

from navbake.pictures.drawing import Drawing, Zone
from navbake.support.text import counted, decimal


def round_step(least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def units(step: float) -> str:
    return f"{decimal(step, step)} unit{'' if step == 1 else 's'}"


def zone_text(zone: Zone) -> str:
    return (zone.name or "area") + ("" if zone.cost is None else f", cost {zone.cost:g}")


def summary(drawing: Drawing) -> str:
    islands, agent = counted(int(drawing.ground.islands.max(initial=-1)) + 1, "island"), drawing.agent
    if cells := drawing.ground.cells:
        return f"{islands} on {cells.costs.shape[1]:,} by {cells.costs.shape[0]:,} cells of {cells.size:g}"
    if agent is None:
        return islands
    return f"{islands} for " + ", ".join(f"{name} {value:g}" for name, value in vars(agent).items())
