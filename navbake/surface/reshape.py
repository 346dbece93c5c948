"""Gives the walked stretches of a path new points, and makes a whole `Path` of them again."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from navbake.queries.arguments import checked_length
from navbake.queries.path import Path, Paths, PlainPaths, joined_path
from navbake.support.arrays import Floats
from navbake.surface.margin import with_margin
from navbake.surface.smoothing import corners_of, with_round_corners
from navbake.surface.walk_queries import WalkQueries

Pricing = Callable[[Path], Path]
"""Gives a part of a path its cost in another metric."""


def off_walls(walk: WalkQueries, path: Path, margin: float, priced: Pricing | None = None) -> Path:
    margin = checked_length("margin", margin)
    if not (margin and path.plan_length):
        return path
    return _reshaped(walk, path, lambda points: with_margin(walk, corners_of(points, walk.up), margin), priced)


def all_off_walls(walk: WalkQueries, paths: Paths, margin: float, priced: Pricing | None = None) -> Paths:
    if not checked_length("margin", margin):
        return paths
    return PlainPaths(off_walls(walk, path, margin, priced) for path in paths)


def rounded(walk: WalkQueries, path: Path, turn_radius: float) -> Path:
    return _reshaped(walk, path, partial(with_round_corners, walk, turn_radius=turn_radius)) if path.valid else path


def _reshaped(
    walk: WalkQueries, path: Path, reshape: Callable[[Floats], Floats], priced: Pricing | None = None
) -> Path:
    """Links, and the way off excluded ground, stay as they are."""
    points, in_pairs, parts = walk.in_3d(path.points), path.points.shape[1] == 2, []
    is_fixed = walk.is_excluded((points[:-1] + points[1:]) / 2)
    is_fixed[list(path.links)] = False
    kinds = [1 + segment if segment in path.links else -int(fixed) for segment, fixed in enumerate(is_fixed)]
    for kind, segments in itertools.groupby(range(len(kinds)), kinds.__getitem__):
        first, *others = segments
        stretch = points[first : first + len(others) + 2]
        if kind:
            parts.append(walk.find_path(stretch[0], stretch[-1], in_pairs))
        else:
            stretch = reshape(stretch) if np.ptp(stretch, axis=0).any() else stretch
            parts += [walk.straight_path(start, end, in_pairs) for start, end in itertools.pairwise(stretch)]
    parts = list(map(priced, parts)) if priced else parts
    return joined_path(parts, path) if all(part.complete for part in parts) else path
