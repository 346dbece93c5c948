"""Random points that are uniform over the ground, or over the part of it that is within a walk."""

import math
from collections.abc import Callable

import numpy as np

from navbake.errors import QueryError
from navbake.queries.arguments import off_surface
from navbake.support.arrays import Flags, Floats
from navbake.surface.walk_queries import GroundSampler, WalkQueries

_MOST_MISSES = 1 << 16
"""If so many draws give no point, the ground that is asked for has no area to speak of."""
_LARGEST_BATCH = 1 << 20


def points_anywhere(
    walk: WalkQueries, generator: np.random.Generator, count: int, origin: Floats | None, island: int | None
) -> Floats:
    """On all ground, or that which can be reached from an origin; and on an island, if one is given."""
    ground = walk.ground(None if origin is None else way_in(walk, "reachable_from", origin)[0], island)
    points = _drawn(ground, generator, count, None)
    if points is not None:
        return points
    centres = ground.centres()
    if not len(centres):
        walk.closest(np.zeros((1, 3)))  # With no ground at all, it raises the error that says why.
        raise QueryError(f"island is {island}, which has no ground that is reachable and not avoided.")
    return walk.closest(generator.choice(centres, count))  # The body only just fits, as in a corridor of its own width.


def points_near(
    walk: WalkQueries,
    generator: np.random.Generator,
    count: int,
    near: Floats,
    within: float,
    origin: Floats | None,
    island: int | None,
) -> Floats:
    """On the ground that a walk from `near` gets to within a length. The rest is as for `points_anywhere`."""
    start, walked = way_in(walk, "near", near)
    if walked > within:
        raise QueryError(f"near is {walked:g} inside avoided ground, so there is no other within {within:g} of it.")
    spread = walk.spread(start[None], within - walked)
    ground, spreads = spread.ground(), [spread]
    if island is not None:
        ground = ground.only(walk.is_on_island(ground.centres(), island))
    origin = None if origin is None else way_in(walk, "reachable_from", origin)[0]
    if origin is not None and not walk.reachable(origin, start):  # A one-way link may yet lead to common ground.
        spreads.append(walk.spread(origin[None], math.inf))

    def accepts(points: Floats) -> Flags:
        return np.asarray(np.all([each.read(points)["cost"] < math.inf for each in spreads], axis=0))

    points = _drawn(ground, generator, count, accepts)
    if points is not None:
        return points
    if len(spreads) > 1 or (island is not None and not walk.is_on_island(start[None], island)[0]):
        wanted = "can be reached from reachable_from" if len(spreads) > 1 else f"is on island {island}"
        raise QueryError(f"No ground within a walk of {within:g} from near {wanted}.")
    return np.tile(start, (count, 1))


def way_in(walk: WalkQueries, name: str, point: Floats) -> tuple[Floats, float]:
    """Where a walk from a point first stands on ground that is not excluded, and its length up to there."""
    start = walk.locate(point[None])
    if np.isnan(start[0, 0]):
        raise off_surface(name, point)
    if not walk.is_excluded(start)[0]:
        return start[0], 0.0
    way_out = walk.find_path(start[0], start[0])
    if walk.is_excluded(np.array(way_out.points[-1:]))[0]:
        raise QueryError(f"{name} is {tuple(point.tolist())}, which is on avoided ground with no way out.")
    return np.array(way_out.points[-1]), way_out.plan_length


def _drawn(
    ground: GroundSampler, generator: np.random.Generator, count: int, accepts: Callable[[Floats], Flags] | None
) -> Floats | None:
    """Rejection sampling. None if nothing is accepted."""
    parts, found, tried = [np.empty((0, 3))], 0, 0
    batch = count if accepts is None else 2 * count + 16
    while found < count:
        if not found and tried >= _MOST_MISSES:
            return None
        points = ground.draw(generator, batch)
        parts.append(points if accepts is None else points[accepts(points)])
        found, tried = found + len(parts[-1]), tried + batch
        batch = min(math.ceil(1.2 * (count - found) * tried / max(found, 0.25)) + 16, _LARGEST_BATCH)
    return np.concatenate(parts)[:count]
