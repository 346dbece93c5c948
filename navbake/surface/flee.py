"""Finds the place within a walk that is farthest from some threats on foot.

One bounded search spreads from the start, and one from the threats. Points of the start's ground are scored by the
second, and the best few are refined by a pattern search.
"""

import math

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.queries.path import Path
from navbake.support.arrays import Floats
from navbake.surface.random_points import way_in
from navbake.surface.walk_queries import Spread, WalkQueries

_OVERREACH = 1.25
"""The start's search goes this many times the distance, so that a point beyond it can be pulled back onto the limit."""
_DRAWS, _MOST_CENTRES = 256, 1024
_SEEDS, _DIRECTIONS, _ROUNDS = 6, 8, 6
_FIRST_STEP, _STEP_FACTOR = 0.25, 0.4
"""As a fraction of the ground's extent; and of the step before."""
_JUST_WITHIN = 1 - 1e-9
_CUTS = _JUST_WITHIN, 0.999, 0.99, 0.97, 0.9, 0.7, 0.4, 0.0
"""Shares of the distance at which to cut a path that is too long. A cut on a step may snap to its far side."""


def flee(walk: WalkQueries, start: Floats, threats: Floats, distance: float, in_pairs: bool) -> Path:
    """`walk` must ignore costs."""
    if np.isnan(walk.locate(start[None])[0, 0]):
        return walk.find_path(start, start, in_pairs)
    origin, walked = way_in(walk, "start", start)
    goal = origin
    if walked < distance:
        goal = _Refuges(walk, origin, threats, (distance - walked) * _JUST_WITHIN).best() if len(threats) else origin
    path = whole = walk.find_path(start, goal)
    # On a slope the length exceeds that in plan, and a grid's path may be longer than its field's.
    for share in _CUTS:
        if path.length <= distance or walked > distance:
            break
        goal = _point_along(whole, share * distance) if share else origin
        path = walk.find_path(start, goal)
    return walk.find_path(start, goal, True) if in_pairs else path


class _Refuges:
    def __init__(self, walk: WalkQueries, origin: Floats, threats: Floats, distance: float) -> None:
        self._walk, self._origin, self._threats, self._distance = walk, origin, threats, distance
        self._own = walk.spread(origin[None], _OVERREACH * distance)
        self._theirs, self._limit = _threat_spread(walk, origin, threats, distance)

    def best(self) -> Floats:
        ground = self._own.ground()
        centres = ground.centres()
        drawn = ground.draw(np.random.default_rng(0), _DRAWS)
        points = np.concatenate([self._origin[None], centres[:: len(centres) // _MOST_CENTRES + 1], drawn])
        points, scores = self._scored(points)
        step = _FIRST_STEP * float(np.linalg.norm(points[scores > -math.inf] - self._origin, axis=1).max(initial=0.0))
        seeds = _best_apart(points, scores, step)
        points, scores, rows = points[seeds], scores[seeds], np.arange(len(seeds))
        for turn in range(_ROUNDS):
            angles = (np.arange(_DIRECTIONS) + turn / 2) * (2 * math.pi / _DIRECTIONS)
            ring = from_z_up(step * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), self._walk.up)
            moved = self._walk.slides(points.repeat(_DIRECTIONS, axis=0), (points[:, None] + ring).reshape(-1, 3))
            tried, gains = self._scored(moved)
            best = rows * _DIRECTIONS + gains.reshape(-1, _DIRECTIONS).argmax(axis=1)
            is_better = gains[best] > scores
            points[is_better], scores[is_better] = tried[best[is_better]], gains[best[is_better]]
            step *= _STEP_FACTOR
        return np.asarray(points[scores.argmax()])

    def _scored(self, points: Floats) -> tuple[Floats, Floats]:
        """The points, pulled back to within the distance, and the score of each; -inf if it cannot be reached."""
        points = np.where(np.isnan(points), self._origin, points)
        samples = self._own.read(points)
        costs = samples["cost"].copy()
        beyond = np.flatnonzero((costs > self._distance) & (costs < math.inf))
        if len(beyond):
            back = (costs[beyond] - self._distance * _JUST_WITHIN)[:, None] * samples["direction"][beyond]
            pulled = self._walk.slides(points[beyond], points[beyond] + back)
            points[beyond] = np.where(np.isnan(pulled), self._origin, pulled)
            costs[beyond] = self._own.read(points[beyond])["cost"]
        scores = self._theirs.read(points)["cost"].copy()
        safe = np.flatnonzero(scores == math.inf)  # Of the places that no threat gets to, the farthest in a line wins.
        scores[safe] = self._limit + np.linalg.norm(points[safe, None] - self._threats, axis=2).min(axis=1)
        return points, np.where(costs <= self._distance, scores, -math.inf)


def _threat_spread(walk: WalkQueries, origin: Floats, threats: Floats, distance: float) -> tuple[Spread, float]:
    """The walks from the threats, as far as all that is within a distance of the origin; and their limit."""
    standing = walk.locate(threats)
    moved = np.isnan(standing[:, 0])
    moved[~moved] = walk.is_excluded(standing[~moved])
    if moved.any():
        standing[moved] = walk.closest(threats[moved])
    reach = _OVERREACH * distance
    limit, can_reach = _OVERREACH * float(np.linalg.norm(standing - origin, axis=1).min()) + reach, False
    while True:
        spread = walk.spread(standing, limit)
        to_origin = float(spread.read(origin[None])["cost"][0])
        if to_origin + reach <= limit:
            return spread, limit
        can_reach = can_reach or to_origin < math.inf or any(walk.reachable(threat, origin) for threat in standing)
        if not can_reach:
            return spread, limit
        limit = 2 * limit if to_origin == math.inf else _OVERREACH * (to_origin + reach)


def _best_apart(points: Floats, scores: Floats, spacing: float) -> list[int]:
    """The best point, and the next best that are at least a spacing from all before them."""
    chosen, scores = [int(scores.argmax())], scores.copy()
    while len(chosen) < _SEEDS:
        scores[np.linalg.norm(points - points[chosen[-1]], axis=1) <= spacing] = -math.inf
        if scores.max() == -math.inf:
            break
        chosen.append(int(scores.argmax()))
    return chosen


def _point_along(path: Path, length: float) -> Floats:
    """The point of a path at this length along the ground. If that is on a link, the link's start."""
    ground = path.ground_points
    lengths = np.concatenate([[0.0], np.linalg.norm(np.diff(ground, axis=0), axis=1).cumsum()])
    last = int(np.searchsorted(lengths, length, side="right")) - 1
    for link, feet in path.trajectories.items():
        if ((feet[:-1] == ground[last]) & (feet[1:] == ground[last + 1])).all(axis=1).any():
            return np.array(path.points[link])
    t = (length - lengths[last]) / (lengths[last + 1] - lengths[last])
    return np.asarray(ground[last] + t * (ground[last + 1] - ground[last]))
