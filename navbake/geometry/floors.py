"""Divides the ground into floors: bands of height in which little ground is hidden under other ground.

It samples the ground, and chooses the cuts by dynamic programming. Each floor and each hidden sample has a cost.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors_numpy import normals_of
from navbake.support.arrays import Floats, Longs

FLOOR_TOLERANCE = 1 / 16
"""As a fraction of the headroom: how far under a floor a point may be given, and still belong to it."""
_SAMPLES = 10_000
_MOST_CUTS = 300
"""How many heights are tried as cuts."""
_SPARE_FLOORS = 2
"""How many more floors there may be than lie over any one point. Or else each house on a hill would get its own."""
_NEAR_CUT_COST = 0.05
"""The cost of a sample near a cut's height, where a hidden sample costs 1. It keeps cuts away from wide floors."""


class FloorBand(NamedTuple):
    """The ground from `low` up to `high`. The lowest floor has no lower limit, and the highest no upper one."""

    low: float
    high: float
    hidden: float = 0.0
    """The fraction of it that lies under other ground of the same floor."""


def find_floors(triangles: Floats, headroom: float) -> list[FloorBand]:
    """From the lowest up. Ground that is nowhere over other ground is one floor, however hilly."""
    least_gap = headroom / 4
    normals = normals_of(triangles)
    triangles, normals = triangles[normals[:, 2] != 0], normals[normals[:, 2] != 0]
    if not len(triangles) or np.ptp(triangles[..., 2]) <= least_gap:
        return [FloorBand(-math.inf, math.inf)]
    areas = np.abs(normals[:, 2]) / 2
    points = _sample_points(triangles, areas)
    ceilings, depth = _ground_above(points, triangles, normals, least_gap)
    if depth == 1:
        return [FloorBand(-math.inf, math.inf)]

    heights, under_ceilings = points[:, 2], _cuts_under(ceilings, headroom)
    cuts = np.unique([-math.inf, *under_ceilings, *_cuts_under(heights, headroom), math.inf])
    hidden, beside = _hidden_between(cuts, heights, ceilings), _count_near(np.sort(heights), cuts, headroom / 8)
    # Among equal cuts, prefer a high one just under a ceiling, so that stairs go with the floor that they start from.
    cut_costs = _NEAR_CUT_COST * beside * np.where(np.isin(cuts, under_ceilings), 1, 4) + np.linspace(
        0.01, 0, len(cuts)
    )
    # A floor is worth having if it uncovers a small room, or a hundredth of a small level.
    floor_cost = max(0.5, _SAMPLES * min(0.01 / depth, 2 * headroom**2 / areas.sum()))
    while len(chosen := _cheapest_cuts(hidden + cut_costs + floor_cost)) - 1 > depth + _SPARE_FLOORS:
        floor_cost *= 1.5
    counts = np.diff(np.searchsorted(np.sort(heights), cuts[chosen])).clip(min=1)
    fractions = hidden[chosen[:-1], chosen[1:]] / counts
    return [FloorBand(*values) for values in np.column_stack([cuts[chosen[:-1]], cuts[chosen[1:]], fractions]).tolist()]


def floor_of(floors: list[FloorBand], height: float) -> int:
    return sum(height >= floor.high for floor in floors[:-1])


def _sample_points(triangles: Floats, areas: Floats) -> Floats:
    """Stratified samples of the triangles, uniform by area in plan."""
    totals = np.cumsum(areas)
    chosen = np.searchsorted(totals, (np.arange(_SAMPLES) + 0.5) * totals[-1] / _SAMPLES)
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), _SAMPLES)
    return np.asarray((triangles[chosen] * weights[..., None]).sum(axis=1))


def _ground_above(points: Floats, triangles: Floats, normals: Floats, least_gap: float) -> tuple[Floats, int]:
    """The height of the next ground over each point, or infinity; and the most layers of ground at one point."""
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


def _cuts_under(heights: Floats, headroom: float) -> Floats:
    """Candidate cuts: rounded heights a little under these."""
    step = headroom / 16
    steps = np.unique(np.floor(heights[np.isfinite(heights)] / step))
    cuts = (np.union1d(steps, steps - 2) - 0.37) * step  # 0.37 keeps cuts off round heights, such as a stair's.
    return np.asarray(cuts[np.linspace(0, len(cuts) - 1, min(len(cuts), _MOST_CUTS)).astype(int)])


def _hidden_between(cuts: Floats, heights: Floats, ceilings: Floats) -> Floats:
    """[i, j]: how many points a floor from cut i to cut j would hide."""
    covered, counts = np.isfinite(ceilings), np.zeros((len(cuts), len(cuts)))
    below, above = np.searchsorted(cuts, heights[covered], "right") - 1, np.searchsorted(cuts, ceilings[covered])
    np.add.at(counts, (below, above), 1)
    return counts[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)


def _count_near(ordered: Floats, cuts: Floats, tolerance: float) -> Longs:
    return np.searchsorted(ordered, cuts + tolerance) - np.searchsorted(ordered, cuts - tolerance)


def _cheapest_cuts(costs: Floats) -> Longs:
    """The chain of cuts from the first to the last that costs least, where a floor from i to j costs [i, j]."""
    best, before = np.zeros(len(costs)), np.zeros(len(costs), np.int64)
    for cut in range(1, len(costs)):
        totals = best[:cut] + costs[:cut, cut]
        before[cut], best[cut] = totals.argmin(), totals.min()
    chain = [len(costs) - 1]
    while chain[-1]:
        chain.append(int(before[chain[-1]]))
    return np.array(chain[::-1])
