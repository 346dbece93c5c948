"""Checks of a surface's statistics."""

from navbake.checking.results import CheckOutcome, Reason
from navbake.checking.subject import CheckSubject
from navbake.polymesh.stats import Stats
from navbake.project.check_specs import StatsCheck
from navbake.support.formatting import decimal, first_of, point_text

_ROUNDING = 1e-9
_MAX_ISLANDS = 5


def check_stats(bounds: StatsCheck, subject: CheckSubject) -> CheckOutcome:
    stats = subject.surface.stats()
    values = {name: _figure(stats, name) for name in {**bounds.min, **bounds.max}}
    reasons = [
        _out_of_range(name, values[name], limit, stats)
        for limits, side in ((bounds.min, -1), (bounds.max, 1))
        for name, limit in limits.items()
        if side * (values[name] - limit) > _ROUNDING * limit
    ]
    message = ", ".join(f"{name} {decimal(value)}" for name, value in values.items())
    return CheckOutcome(f"It has {message}.", tuple(reasons))


def _figure(stats: Stats, name: str) -> float:
    """A bound on obstacles, areas or links is on their number."""
    value = getattr(stats, name)
    return len(value) if isinstance(value, tuple) else float(value)


def _out_of_range(name: str, value: float, limit: float, stats: Stats) -> Reason:
    problem = f"{name} is {decimal(value)}, and must be at {'most' if value > limit else 'least'} {limit:g}."
    advice = "If that is meant, change the bound."
    if name == "unattached_links" and value > limit:
        unattached = [repr(link["name"]) for link in stats.links if not link["attached"]]
        problem += f" These find no ground: {', '.join(unattached)}."
        advice = "Move their ends onto the mesh, or raise their snap."
    elif "island" in name and stats.islands > 1 and (value > limit) == (name == "islands"):
        problem += f" Apart from the largest island lie {_smaller_islands(stats)}."
        advice = "'navbake explain' tells why two do not join; min_island_area and seeds drop unwanted ones."
    return Reason("statistic", problem, advice, None, value, limit)


def _smaller_islands(stats: Stats) -> str:
    areas, points = stats.island_areas[1:], stats.island_points[1:]
    words = (f"{decimal(area)} at {point_text(point)}" for area, point in zip(areas, points, strict=False))
    return first_of(words, len(areas), _MAX_ISLANDS)
