"""Finds the storeys: the few heights to cut the ground at, so that little of it lies under ground of its own floor."""

import math
from typing import NamedTuple

import numpy as np

from navbake.support.arrays import Floats, Longs

SUNK = 1 / 16
"""As a share of the headroom: how far under a floor a point may be given, and still belong to it."""
_SAMPLES = 10_000
_MOST_CUTS = 300
"""The heights that are tried."""
_SPARE_FLOORS = 2
"""Beyond the most that lie over one spot. Without a limit, houses on a hill would each get floors of their own."""
_SLICING = 0.05
"""What ground just beside a cut counts for, against hidden ground. It keeps cuts away from wide floors."""


class Floor(NamedTuple):
    """The ground from `low` up to `high`. The lowest floor has no lower limit, and the highest no upper one."""

    low: float
    high: float
    hidden: float = 0.0
    """The share of it that lies under other ground of the same floor."""


def find_floors(triangles: Floats, headroom: float) -> list[Floor]:
    """From the lowest up. Ground that is nowhere over other ground is one floor, however hilly."""
    least_gap = headroom / 4
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    triangles, normals = triangles[normals[:, 2] != 0], normals[normals[:, 2] != 0]
    if not len(triangles) or np.ptp(triangles[..., 2]) <= least_gap:
        return [Floor(-math.inf, math.inf)]
    areas = np.abs(normals[:, 2]) / 2
    points = _spread(triangles, areas)
    ceilings, depth = _ground_above(points, triangles, normals, least_gap)
    if depth == 1:
        return [Floor(-math.inf, math.inf)]

    heights, under_decks = points[:, 2], _just_under(ceilings, headroom)
    cuts = np.unique([-math.inf, *under_decks, *_just_under(heights, headroom), math.inf])
    hidden, beside = _hidden_between(cuts, heights, ceilings), _count_near(np.sort(heights), cuts, headroom / 8)
    # Of cuts that do as well, the highest is best, and one under a deck: stairs go with the floor they start from.
    slicing = _SLICING * beside * np.where(np.isin(cuts, under_decks), 1, 4) + np.linspace(0.01, 0, len(cuts))
    # A floor is worth having if it uncovers a small room, or a hundredth of a small level.
    price = max(0.5, _SAMPLES * min(0.01 / depth, 2 * headroom**2 / areas.sum()))
    while len(chosen := _cheapest(hidden + slicing + price)) - 1 > depth + _SPARE_FLOORS:
        price *= 1.5
    counts = np.diff(np.searchsorted(np.sort(heights), cuts[chosen])).clip(min=1)
    shares = hidden[chosen[:-1], chosen[1:]] / counts
    return [Floor(*values) for values in np.column_stack([cuts[chosen[:-1]], cuts[chosen[1:]], shares]).tolist()]


def _spread(triangles: Floats, areas: Floats) -> Floats:
    """Points that each stand for the same area."""
    totals = np.cumsum(areas)
    chosen = np.searchsorted(totals, (np.arange(_SAMPLES) + 0.5) * totals[-1] / _SAMPLES)
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), _SAMPLES)
    return np.asarray((triangles[chosen] * weights[..., None]).sum(axis=1))


def _ground_above(points: Floats, triangles: Floats, normals: Floats, least_gap: float) -> tuple[Floats, int]:
    """The height of the next ground over each point, or infinity; and the most layers of ground at one spot."""
    import shapely

    tree = shapely.STRtree(shapely.points(points[:, :2]))
    high = np.flatnonzero(triangles[..., 2].max(axis=1) > points[:, 2].min() + least_gap)
    over, under = tree.query(shapely.polygons(triangles[high, :, :2]), predicate="intersects")
    over = high[over]
    gaps = ((triangles[over, 0] - points[under]) * normals[over]).sum(axis=1) / normals[over, 2]
    under, gaps = under[gaps > least_gap], gaps[gaps > least_gap]
    ceilings = np.full(len(points), math.inf)
    np.minimum.at(ceilings, under, points[under, 2] + gaps)
    # A patch may lie on the ground, and the two are one layer.
    order = np.lexsort((gaps, under))
    is_new = (np.diff(under[order], prepend=-1) > 0) | (np.diff(gaps[order], prepend=0) > least_gap)
    return ceilings, 1 + int(np.bincount(under[order][is_new]).max(initial=0))


def _just_under(heights: Floats, headroom: float) -> Floats:
    """Heights to try a cut at."""
    step = headroom / 16
    steps = np.unique(np.floor(heights[np.isfinite(heights)] / step))
    cuts = (np.union1d(steps, steps - 2) - 0.37) * step  # An odd share, so that no tread lies at a cut.
    return np.asarray(cuts[np.linspace(0, len(cuts) - 1, min(len(cuts), _MOST_CUTS)).astype(int)])


def _hidden_between(cuts: Floats, heights: Floats, ceilings: Floats) -> Floats:
    """[i, j]: how many points a floor from cut i to cut j would hide."""
    covered, counts = np.isfinite(ceilings), np.zeros((len(cuts), len(cuts)))
    below, above = np.searchsorted(cuts, heights[covered], "right") - 1, np.searchsorted(cuts, ceilings[covered])
    np.add.at(counts, (below, above), 1)
    return counts[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)


def _count_near(ordered: Floats, cuts: Floats, reach: float) -> Longs:
    return np.searchsorted(ordered, cuts + reach) - np.searchsorted(ordered, cuts - reach)


def _cheapest(costs: Floats) -> Longs:
    """The chain of cuts from the first to the last that costs least, where a floor from i to j costs [i, j]."""
    best, before = np.zeros(len(costs)), np.zeros(len(costs), np.int64)
    for cut in range(1, len(costs)):
        totals = best[:cut] + costs[:cut, cut]
        before[cut], best[cut] = totals.argmin(), totals.min()
    chain = [len(costs) - 1]
    while chain[-1]:
        chain.append(int(before[chain[-1]]))
    return np.array(chain[::-1])
