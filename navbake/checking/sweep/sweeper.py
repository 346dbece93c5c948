"""Sweeps a body along a whole path, and reports each thing that stops it once."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from navbake.baker.config import SLOPE_SLACK
from navbake.checking.sweep.body import Body, SweepLimits, limits_of, step_for
from navbake.checking.sweep.gap_width import find_gap
from navbake.checking.sweep.ground_probe import SweepSoup, cast_probe
from navbake.checking.sweep.segment import BodyContact, RouteSegment
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.level.level import Level
from navbake.level.names import Label
from navbake.queries.path import Path
from navbake.settings import Agent
from navbake.support.arrays import Floats
from navbake.surface.solids import Solid

_BATCH = 16
"""So many segments share one search through the triangles."""


class Collision(NamedTuple):
    cause: Literal["step", "headroom", "narrow", "wall"]
    at: Floats
    measured: float
    """The height of a step or a ceiling, the width of a gap, or the distance from the route to a wall."""
    limit: float
    objects: tuple[str, ...]


class Sweeper:
    """A level and its obstacles, ready to sweep bodies along the paths of one agent."""

    def __init__(
        self,
        level: Level,
        agent: Agent,
        two_sided: bool = False,
        obstacles: Sequence[Solid] = (),
        roughness: float = 0.0,
    ) -> None:
        self._level, self._agent, self._roughness = level, agent, roughness
        triangles = to_z_up(level.vertices, level.up)[level.faces]
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        upward = np.abs(normals[:, 2]) if two_sided else normals[:, 2]
        least = math.cos(math.radians(min(agent.slope + SLOPE_SLACK, 89.99))) * np.linalg.norm(normals, axis=1)
        solids = [obstacle.faces(underside=True) for obstacle in obstacles]
        labels = [Label(obstacle.name or "") for obstacle in obstacles]
        self._obstacle_labels = [label for label, faces in zip(labels, solids, strict=True) for _ in faces]
        triangles = np.concatenate([triangles, *solids])
        is_ground = np.pad((upward > least) & ~level.unwalkable, (0, len(self._obstacle_labels)))
        lows, highs = triangles.min(axis=1).T.copy(), triangles.max(axis=1).T.copy()
        self._soup = SweepSoup(triangles, is_ground, np.arange(len(triangles)), lows, highs)

    def collisions(self, path: Path, body: Body) -> list[Collision]:
        """In the order of the route, with gaps that are too narrow first. Links are not swept."""
        found = self._swept(path, body)
        # Probes aim where a face rises past the body's step. Repeat with a higher step to find the face's highest part.
        while steps := [index for index, each in enumerate(found) if each.cause == "step"]:
            taller_step = body._replace(step=step_for(max(found[index].measured for index in steps)))
            higher = [each for each in self._swept(path, taller_step) if each.cause == "step"]
            if not higher:
                break
            highest = max(higher, key=lambda each: each.measured)
            gaps = [math.dist(found[index].at, highest.at) for index in steps]
            found[steps[int(np.argmin(gaps))]] = highest._replace(limit=body.step)
        return found

    def _swept(self, path: Path, body: Body) -> list[Collision]:
        limits, found = limits_of(body, self._agent, self._roughness), []
        for part in _parts_between_links(path):
            segments = list(_segments(to_z_up(part, self._level.up), max(2 * body.radius, body.height / 2), limits))
            contacts = itertools.chain(self._cliffs(segments, limits), self._contacts(segments, limits))
            found += [self._collision(group, segments, body, limits) for group in self._grouped(contacts)]
        return [each._replace(at=from_z_up(each.at, self._level.up)) for each in _distinct(found, body)]

    def _cliffs(self, segments: list[RouteSegment], limits: SweepLimits) -> Iterator[BodyContact]:
        """Where the route goes straight up steep faces for more than a step, however far that is past the rim."""
        max_grade = math.tan(math.radians(self._agent.slope))
        for heading, group in itertools.groupby(
            range(len(segments)),
            lambda row: segments[row].grade > max_grade and segments[row].heading.round(3).tolist(),
        ):
            rows = list(group)
            first, last = segments[rows[0]], segments[rows[-1]]
            rise, run = float(last.end[2] - first.start[2]), math.dist(first.start[:2], last.end[:2])
            if heading and rise > limits.wall_foot:
                for hit in cast_probe(
                    _around(self._soup, [first, last], limits), first.start, first.heading, run, limits
                ):
                    if hit.kind == "wall":
                        yield BodyContact("step", hit.face, first.start, rise, True, False, 0.0, rows[0])

    def _contacts(self, segments: list[RouteSegment], limits: SweepLimits) -> Iterator[BodyContact]:
        ledges: list[Floats] = []  # Where the route dropped. The body rests on a ledge until it is clear of it.
        for index, segment in enumerate(segments):
            if index % _BATCH == 0:
                near = _around(self._soup, segments[index : index + _BATCH], limits)
            if index and segments[index - 1].end[2] > segment.start[2] + limits.epsilon:
                ledges = [*_within_width(ledges, segment.start, limits), segments[index - 1].end]
            is_on_ledge = False
            for contact in segment.contacts(_around(near, [segment], limits), limits, index):
                if contact.kind == "step" and self._is_own_ledge(contact, ledges, limits):
                    is_on_ledge = True
                else:
                    yield contact
            ledges = ledges if is_on_ledge else _within_width(ledges, segment.end, limits)

    def _is_own_ledge(self, contact: BodyContact, ledges: list[Floats], limits: SweepLimits) -> bool:
        """Whether a step is only a ledge that the body still rests on. Beside the route, the ledge may slope up."""
        top = contact.point[2] + contact.height - limits.step
        if contact.is_ahead:
            return any(top <= ledge[2] for ledge in _within_width(ledges, contact.point, limits))
        return any(top <= ledge[2] + limits.radius * math.tan(math.radians(self._agent.slope)) for ledge in ledges)

    def _grouped(self, contacts: Iterator[BodyContact]) -> list[list[BodyContact]]:
        """Groups the contacts of one kind with one object on consecutive segments."""
        groups: list[list[BodyContact]] = []
        latest: dict[object, list[BodyContact]] = {}
        for contact in contacts:
            key = contact.kind, self._label(contact.face)
            if key not in latest or contact.segment > latest[key][-1].segment + 1:
                latest[key] = []
                groups.append(latest[key])
            latest[key].append(contact)
        return groups

    def _collision(
        self, group: list[BodyContact], segments: list[RouteSegment], body: Body, limits: SweepLimits
    ) -> Collision:
        """The worst of a group of contacts. Of several that are as bad, the one closest to the route."""
        if group[0].kind == "wall":
            return self._at_wall(group, segments, body, limits)
        heights = [contact.height for contact in group]
        worst, limit = (max(heights), body.step) if group[0].kind == "step" else (min(heights), body.height)
        as_bad = [contact for contact in group if abs(contact.height - worst) <= limits.epsilon]
        contact = min(as_bad, key=lambda each: each.distance)
        return Collision(contact.kind, contact.point, worst, limit, self._names(contact.face))

    def _at_wall(
        self, group: list[BodyContact], segments: list[RouteSegment], body: Body, limits: SweepLimits
    ) -> Collision:
        """The narrowest gap at a group of wall contacts, or else the contact closest to the route."""
        nearest_first = sorted(group, key=lambda each: each.distance)
        closest = {(each.segment, each.is_left): each for each in reversed(nearest_first)}
        gaps = []
        for wall in closest.values():
            point = wall.point
            beside = [each for each in segments if math.dist(each.nearest(point), point) < 3 * limits.radius]
            if gap := find_gap(self._soup, point, beside or [segments[wall.segment]], limits):
                names = self._names(wall.face, gap.face)
                gaps.append(Collision("narrow", gap.middle, gap.width, 2 * body.radius, names))
        contact = nearest_first[0]
        graze = Collision("wall", contact.point, contact.distance, body.radius, self._names(contact.face))
        return min(gaps, key=lambda gap: gap.measured, default=graze)

    def _label(self, face: int) -> Label:
        beyond = face - len(self._level.faces)
        return self._level.label(face) if beyond < 0 else self._obstacle_labels[beyond]

    def _names(self, *faces: int) -> tuple[str, ...]:
        names = (next(iter(self._label(face).names()), "") for face in faces)
        return tuple(dict.fromkeys(filter(None, names)))


def _parts_between_links(path: Path) -> Iterator[Floats]:
    """The parts of a path between its links."""
    points, first = path.ground_points, 0
    for link in sorted(path.links):
        rows = len(path.trajectories[link]) - 1
        misses = np.linalg.norm(points[first:-rows] - path.points[link], axis=1)
        misses += np.linalg.norm(points[first + rows :] - path.points[link + 1], axis=1)
        last = first + int(np.argmin(misses))
        yield points[first : last + 1]
        first = last + rows
    yield points[first:]


def _segments(points: Floats, longest: float, limits: SweepLimits) -> Iterator[RouteSegment]:
    """Cuts a polyline into segments no longer than `longest`. A single point gives one of no length."""
    lines = [(a, b) for a, b in itertools.pairwise(points) if math.dist(a[:2], b[:2]) > limits.epsilon / 100]
    for start, end in lines or [(points[0], points[0])]:
        count = max(math.ceil(math.dist(start[:2], end[:2]) / longest), 1)
        yield from itertools.starmap(RouteSegment, itertools.pairwise(np.linspace(start, end, count + 1)))


def _around(soup: SweepSoup, segments: list[RouteSegment], limits: SweepLimits) -> SweepSoup:
    """The triangles that a body on these segments could touch."""
    ends = np.array([end for segment in segments for end in (segment.start, segment.end)])
    margin = 2 * limits.radius
    low = ends.min(axis=0) - (margin, margin, limits.wall_foot + margin)
    return soup.within(low, np.add(ends.max(axis=0), (margin, margin, limits.height + margin)))


def _within_width(ledges: list[Floats], point: Floats, limits: SweepLimits) -> list[Floats]:
    """The ledges that are within the body's width of the point."""
    return [ledge for ledge in ledges if math.dist(ledge[:2], point[:2]) < 2 * limits.radius]


def _distinct(collisions: list[Collision], body: Body) -> list[Collision]:
    """Drops repeats: a gap is found from both sides, and its walls are hit as well."""
    kept: list[Collision] = []
    for collision in sorted(collisions, key=lambda each: each.measured if each.cause == "narrow" else math.inf):
        is_repeat = collision.cause in ("narrow", "wall") and any(
            other.cause == "narrow" and math.dist(other.at, collision.at) < 2 * body.radius for other in kept
        )
        kept += [] if is_repeat else [collision]
    return kept
