"""Decides whether a new obstacle would leave the required routes open: `can_place` and `try_place`.

Each route keeps witness paths that prove it open. An obstacle that is clear of them all is allowed at once. Any other
is carved in a block of changes that is then rolled back.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.queries.path import Path
from navbake.settings import Point, Up
from navbake.shapes import Cylinder, Shape
from navbake.support.arrays import Floats, Longs
from navbake.surface.backend import Backend
from navbake.surface.footprint import Extrusion, RouteLines, bounding_circle, extrusion_of, route_lines
from navbake.surface.query_filter import Avoid, Costs
from navbake.surface.required_route import Cause, Route, Verdict

_MOST_WITNESSES = 256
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
class _Witness:
    """The last proof that a route is open."""

    ends: Floats
    """The spawn and the goals, (n, 3)."""
    snapped: Floats
    """The same, snapped."""
    paths: list[Path]
    """Complete paths that prove it. There are none if it is broken."""
    lines: RouteLines
    """All of these in plan, and the spawn and goals as given."""
    revision: int | None = None
    """One at which all this is known to be true."""


class PlacementChecker:
    """Call it with the write lock held."""

    def __init__(self, finder: PathFinder, backend: Backend, witness_path: Callable[..., Path]) -> None:
        self._finder, self._backend, self._log, self._witness_path = finder, backend, backend.log, witness_path
        self._witnesses: dict[Route, _Witness] = {}
        """Least recently used first."""
        self._untouched: list[_Witness] = []
        """The witnesses that the last obstacle was clear of."""

    def verdict(self, shape: Shape, routes: Sequence[Route], add_obstacle: Callable[[], object]) -> Verdict:
        """`add_obstacle` puts the shape on the surface, for a trial that is then undone."""
        witnesses = [self._current_witness(route) for route in routes]
        while len(self._witnesses) > max(_MOST_WITNESSES, len(routes)):
            del self._witnesses[next(iter(self._witnesses))]
        up, margin = self._finder.up, self._backend.carve_margin(shape.radius if isinstance(shape, Cylinder) else 0.0)
        circle = bounding_circle(shape, up)
        self._untouched = [
            each
            for route, each in zip(routes, witnesses, strict=True)
            if each.paths
            and each.lines.is_clear_of(shape, circle, up, margin + ARC_VERTEX_RADIUS * (route.radius or 0.0))
        ]
        if len(self._untouched) == len(witnesses):
            return Verdict()
        outline = extrusion_of(shape, up)
        with self._log.changes(keep=False):
            add_obstacle()
            self._log.flush()
            causes = [self._cause(route, each, outline) for route, each in zip(routes, witnesses, strict=True)]
        return _verdict(routes, causes, [bool(each.paths) for each in witnesses])

    def note_placed(self) -> None:
        """The last obstacle was added, and nothing else has changed, so the witnesses that it missed still hold."""
        for witness in self._untouched:
            witness.revision = self._log.committed_revision

    def _current_witness(self, route: Route) -> _Witness:
        witness, revision = self._witnesses.pop(route, None), self._log.committed_revision
        if witness is None or revision is None or witness.revision != revision:
            witness = self._find_witness(route, witness)
            witness.revision = revision
        self._witnesses[route] = witness
        return witness

    def _find_witness(self, route: Route, witness: _Witness | None) -> _Witness:
        ends = np.concatenate(
            [self._backend.points_in_3d("spawn", [route.spawn]), self._backend.points_in_3d("goals", route.goals)]
        )
        snapped = self._backend.for_radius(route.radius).snap_points(ends, route.snap)
        unmoved = witness and witness.paths and np.allclose(snapped, witness.snapped, rtol=0, atol=1e-9, equal_nan=True)
        if not (witness and unmoved and all(path.valid for path in witness.paths)):
            paths = [self._witness_path(ends[0], goal, **_options(route)) for goal in self._reached_goals(route)]
            points = np.concatenate([ends, snapped[~np.isnan(snapped[:, 0])], *(path.points for path in paths)])
            witness = _Witness(ends, snapped, paths, route_lines(points, _blockable_segments(paths), self._finder.up))
        return witness

    def _reached_goals(self, route: Route) -> list[Point]:
        """Goals that can be reached and are enough for the route to hold; none if it does not."""
        reached = [goal for goal in route.goals if self._finder.reachable(route.spawn, goal, **_options(route))]
        if route.require == "any":
            return reached[:1]
        return reached if len(reached) == len(route.goals) else []

    def _cause(self, route: Route, before: _Witness, outline: Extrusion) -> Cause:
        covered = outline.contains(before.ends)
        covered[self._displaced_ends(route, before)] = True
        if covered.any():
            return "covers_spawn" if covered[0] else "covers_goal"
        return "none" if self._reached_goals(route) else "blocks" if before.paths else "already_broken"

    def _displaced_ends(self, route: Route, before: _Witness) -> Longs:
        """The ends that have lost the ground where they stood, and have no other as near."""
        stood, backend = np.flatnonzero(~np.isnan(before.snapped[:, 0])), self._backend.for_radius(route.radius)
        lost = stood[~backend.still_walkable(before.snapped[stood])]
        if not len(lost):
            return lost
        ends = before.ends[lost]
        old, new = np.linalg.norm([before.snapped[lost] - ends, backend.snap_points(ends, route.snap) - ends], axis=2)
        return np.asarray(lost[~(new < old * _AS_NEAR)])


def _options(route: Route) -> dict[str, Any]:
    return {"costs": dict(route.costs), "avoid": route.avoid, "snap": route.snap, "radius": route.radius}


def _blockable_segments(paths: list[Path]) -> Floats:
    """(n, 2, 3): the segments that an obstacle can block. It can shut a generated link, but not one that was added."""
    segments = [np.empty((0, 2, 3))]
    for path in paths:
        added = [segment for segment, link in path.links.items() if not link.generated]
        segments.append(np.delete(np.stack([path.points[:-1], path.points[1:]], axis=1), added, axis=0))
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
