"""Judges whether a blocker leaves the required routes open."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from navbake.queries.path import Path
from navbake.settings import Point, Up
from navbake.shapes import Cylinder, Shape
from navbake.support.arrays import Floats, Longs
from navbake.surface.backend import Backend
from navbake.surface.footprint import Outline, Trail, circle_round, outline_of, trail_of
from navbake.surface.query_filter import Avoid, Costs
from navbake.surface.required_route import Cause, Route, Verdict

_MOST_KNOWN = 256
_AS_NEAR = 1 + 1e-6
_FAULTS = {
    "covers_spawn": "It covers the spawn of {}.",
    "covers_goal": "It covers a goal of {}.",
    "blocks": "It would block {}.",
    "already_broken": "Even without it there is no way for {}.",
}


class PathFinder(Protocol):
    """What a placement check asks of a surface."""

    @property
    def up(self) -> Up: ...

    def reachable(
        self, start: Point, goal: Point, *, costs: Costs, avoid: Avoid, snap: float | None, radius: float | None
    ) -> bool: ...


@dataclass
class _Known:
    """How a route was last seen to hold."""

    ends: Floats
    """The spawn and the goals, (n, 3)."""
    standing: Floats
    """The same, snapped."""
    paths: list[Path]
    """Complete paths that prove it. There are none if it does not hold."""
    trail: Trail
    """All of these in plan, and the spawn and goals as given."""
    revision: int | None = None
    """One at which all this is known to be true."""


class PlacementChecker:
    """Call it with the write lock held."""

    def __init__(self, finder: PathFinder, backend: Backend, witness_path: Callable[..., Path]) -> None:
        self._finder, self._backend, self._log, self._witness_path = finder, backend, backend.log, witness_path
        self._known: dict[Route, _Known] = {}
        """The longest unused first."""
        self._spared: list[_Known] = []
        """Those that the last blocker missed."""

    def verdict(
        self, shape: Shape, routes: Sequence[Route], trial: Callable[[], contextlib.AbstractContextManager[None]]
    ) -> Verdict:
        """Within `trial()` the blocker is on the surface."""
        known = [self._recall(route) for route in routes]
        while len(self._known) > max(_MOST_KNOWN, len(routes)):
            del self._known[next(iter(self._known))]
        up, margin = self._finder.up, self._backend.carve_margin(shape.radius if isinstance(shape, Cylinder) else 0.0)
        circle = circle_round(shape, up)
        self._spared = [
            each
            for route, each in zip(routes, known, strict=True)
            if each.paths and each.trail.is_clear_of(shape, circle, up, margin + (route.radius or 0.0))
        ]
        if len(self._spared) == len(known):
            return Verdict()
        outline = outline_of(shape, up)
        with trial():
            causes = [self._cause(route, each, outline) for route, each in zip(routes, known, strict=True)]
        return _verdict(routes, causes, [bool(each.paths) for each in known])

    def note_placed(self) -> None:
        """The last blocker was added, and nothing else has changed."""
        for known in self._spared:
            known.revision = self._log.committed_revision

    def _recall(self, route: Route) -> _Known:
        known, revision = self._known.pop(route, None), self._log.committed_revision
        if known is None or revision is None or known.revision != revision:
            known = self._proved(route, known)
            known.revision = revision
        self._known[route] = known
        return known

    def _proved(self, route: Route, known: _Known | None) -> _Known:
        ends = np.concatenate(
            [self._backend.points_in_3d("spawn", [route.spawn]), self._backend.points_in_3d("goals", route.goals)]
        )
        standing = self._backend.snap_points(ends, route.snap)
        unmoved = known and known.paths and np.allclose(standing, known.standing, rtol=0, atol=1e-9, equal_nan=True)
        if not (known and unmoved and all(path.valid for path in known.paths)):
            paths = [self._witness_path(ends[0], goal, **_options(route)) for goal in self._needed(route)]
            points = np.concatenate([ends, standing[~np.isnan(standing[:, 0])], *(path.points for path in paths)])
            known = _Known(ends, standing, paths, trail_of(points, _walked(paths), self._finder.up))
        return known

    def _needed(self, route: Route) -> list[Point]:
        """Goals that can be reached and are enough for the route to hold; none if it does not."""
        reached = [goal for goal in route.goals if self._finder.reachable(route.spawn, goal, **_options(route))]
        if route.require == "any":
            return reached[:1]
        return reached if len(reached) == len(route.goals) else []

    def _cause(self, route: Route, before: _Known, outline: Outline) -> Cause:
        covered = outline.holds(before.ends)
        covered[self._displaced(route, before)] = True
        if covered.any():
            return "covers_spawn" if covered[0] else "covers_goal"
        return "none" if self._needed(route) else "blocks" if before.paths else "already_broken"

    def _displaced(self, route: Route, before: _Known) -> Longs:
        """The ends that have lost the ground where they stood, and have no other as near."""
        stood = np.flatnonzero(~np.isnan(before.standing[:, 0]))
        lost = stood[~self._backend.still_walkable(before.standing[stood])]
        if not len(lost):
            return lost
        ends = before.ends[lost]
        old, new = np.linalg.norm(
            [before.standing[lost] - ends, self._backend.snap_points(ends, route.snap) - ends], axis=2
        )
        return np.asarray(lost[~(new < old * _AS_NEAR)])


def _options(route: Route) -> dict[str, Any]:
    return {"costs": dict(route.costs), "avoid": route.avoid, "snap": route.snap, "radius": route.radius}


def _walked(paths: list[Path]) -> Floats:
    """The segments that are not links, (n, 2, 3)."""
    segments = [np.empty((0, 2, 3))]
    for path in paths:
        segments.append(np.delete(np.stack([path.points[:-1], path.points[1:]], axis=1), list(path.links), axis=0))
    return np.concatenate(segments)


def _verdict(routes: Sequence[Route], causes: list[Cause], held: list[bool]) -> Verdict:
    failed = [index for index, cause in enumerate(causes) if cause != "none"]
    if not failed:
        return Verdict()
    first = min(failed, key=lambda index: list(_FAULTS).index(causes[index]))
    reason = _FAULTS[causes[first]].format(f"route {first}, {routes[first]!r}")
    if len(failed) > 1:
        reason += f" {len(failed)} routes fail in all."
    broken = tuple(routes[index] for index in failed)
    return Verdict(causes[first], reason, broken, tuple(routes[index] for index in failed if not held[index]))
