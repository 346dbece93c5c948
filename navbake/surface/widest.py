"""The path of the widest body that gets through, by bisection on the radius.

Each trial asks the surface itself, so obstacles, areas and links count just as they do for `find_path`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from navbake.errors import QueryError
from navbake.geometry.up_axis import to_z_up
from navbake.queries.path import Path, as_plain
from navbake.support.arrays import Floats
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter
from navbake.surface.walk_queries import WalkQueries

_TOLERANCE = 0.004
"""The bisection ends when its range is this fraction of the radius."""
_MOST_TRIALS, _SAMPLES = 20, 4096
_MOST_SHIFT = 1.5
"""An end may move this many times the room that it lacks. That leads out of a square corner, but through no door."""


class BodyRange(NamedTuple):
    least: float
    most: float
    walk: Callable[[QueryFilter, float], WalkQueries]
    """The ground for a filter and a radius."""


def widest_path(bodies: BodyRange, query_filter: QueryFilter, ends: Floats, in_pairs: bool = False) -> Path:
    """`ends` are the start and the goal. If not even the narrowest body gets through, its path is given."""
    path = bodies.walk(query_filter, bodies.least).find_path(ends[0], ends[1], in_pairs)
    if not path.complete:
        return as_plain(path, max_radius=0.0)
    low, high, radius = bodies.least, bodies.most, bodies.most
    for _ in range(_MOST_TRIALS):
        if high - low <= _TOLERANCE * low:
            break
        if (wider := _path_for(bodies, query_filter, ends, radius, in_pairs)) is not None:
            low, path = radius, wider
        else:
            high = radius
        radius = (low + high) / 2
    return as_plain(path, max_radius=low)


def _path_for(
    bodies: BodyRange, query_filter: QueryFilter, ends: Floats, radius: float, in_pairs: bool = False
) -> Path | None:
    """The complete path of one body, if it has one. Its ends are not snapped, which could take them past a door."""
    narrow, wide = bodies.walk(DEFAULT_FILTER, bodies.least), bodies.walk(DEFAULT_FILTER, radius)
    ends = narrow.locate(ends)
    try:
        moved = wide.closest(ends)
    except QueryError:  # There is no ground for it.
        return None
    lack = np.maximum(radius - bodies.least - narrow.wall_distances(ends), 0) + (radius - bodies.least) / 20
    shifts = np.linalg.norm(to_z_up(moved - ends, narrow.up)[:, :2], axis=1)
    if (shifts > _MOST_SHIFT * lack).any() or not narrow.raycasts(ends, moved).clear.all():
        return None
    walk = bodies.walk(query_filter, radius)
    return walk.find_path(moved[0], moved[1], in_pairs) if walk.reachable(moved[0], moved[1]) else None


def narrowest_point(bodies: BodyRange, path: Path) -> Floats:
    """Where a widest path has least room: its point that is farthest from the ground of a slightly wider body."""
    points, radius = path.ground_points, (path.max_radius or 0.0) * (1 + 4 * _TOLERANCE)
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    along = np.linspace(0, steps.sum(), _SAMPLES)
    samples = np.column_stack([np.interp(along, np.append(0, steps.cumsum()), axis) for axis in points.T])
    try:
        closest = bodies.walk(DEFAULT_FILTER, radius).closest(samples)
    except QueryError:
        return np.asarray(points[0])
    return np.asarray(samples[np.linalg.norm(closest - samples, axis=1).argmax()])
