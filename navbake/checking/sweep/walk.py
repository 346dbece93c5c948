"""Walks a body along a whole route, and sums up each thing that stops it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from navbake.baker.config import SLOPE_SLACK
from navbake.checking.sweep.body import Body, Limits, limits_of, step_for
from navbake.checking.sweep.gap_width import find_gate
from navbake.checking.sweep.ground_probe import Soup
from navbake.checking.sweep.segment import Contact, Stride
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.level.level import Level
from navbake.level.names import Label
from navbake.queries.path import Path
from navbake.settings import Agent
from navbake.support.arrays import Floats
from navbake.surface.solids import Solid

_STRIDES_AT_ONCE = 16
"""They share one search through the triangles."""


class Collision(NamedTuple):
    cause: Literal["step", "headroom", "narrow", "wall"]
    at: Floats
    measured: float
    """The height of a step or a ceiling, the width of a gap, or the distance from the route to a wall."""
    limit: float
    objects: tuple[str, ...]


class _Meeting(NamedTuple):
    stride: int
    contact: Contact


class Sweeper:
    """A level and its obstacles, ready for bodies to walk the routes of one agent."""

    def __init__(self, level: Level, agent: Agent, two_sided: bool = False, obstacles: Sequence[Solid] = ()) -> None:
        self._level, self._agent = level, agent
        triangles = to_z_up(level.vertices, level.up)[level.faces]
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        upward = np.abs(normals[:, 2]) if two_sided else normals[:, 2]
        least = math.cos(math.radians(min(agent.slope + SLOPE_SLACK, 89.99))) * np.linalg.norm(normals, axis=1)
        solids = [obstacle.faces(underside=True) for obstacle in obstacles]
        self._obstacle_labels = [
            Label(obstacle.name or "") for obstacle, faces in zip(obstacles, solids, strict=True) for _ in faces
        ]
        triangles = np.concatenate([triangles, *solids])
        is_ground = np.pad((upward > least) & ~level.unwalkable, (0, len(self._obstacle_labels)))
        lows, highs = triangles.min(axis=1).T.copy(), triangles.max(axis=1).T.copy()
        self._soup = Soup(triangles, is_ground, np.arange(len(triangles)), lows, highs)

    def collisions(self, path: Path, body: Body) -> list[Collision]:
        """In the order of the route, with gaps that are too narrow first. Links are not swept."""
        found = self._swept(path, body)
        # Feelers aim at where a face passes the body's step, so a higher step can find a higher part of that face.
        while steps := [index for index, each in enumerate(found) if each.cause == "step"]:
            nimble = body._replace(step=step_for(max(found[index].measured for index in steps)))
            higher = [each for each in self._swept(path, nimble) if each.cause == "step"]
            if not higher:
                break
            highest = max(higher, key=lambda each: each.measured)
            gaps = [math.dist(found[index].at, highest.at) for index in steps]
            found[steps[int(np.argmin(gaps))]] = highest._replace(limit=body.step)
        return found

    def _swept(self, path: Path, body: Body) -> list[Collision]:
        limits, found = limits_of(body, self._agent), []
        for walk in _walks(path):
            strides = list(_strides(to_z_up(walk, self._level.up), max(2 * body.radius, body.height / 2), limits))
            meetings = self._meetings(strides, limits)
            found += [self._summed_up(group, strides, body, limits) for group in self._grouped(meetings)]
        return [each._replace(at=from_z_up(each.at, self._level.up)) for each in _distinct(found, body)]

    def _meetings(self, strides: list[Stride], limits: Limits) -> Iterator[_Meeting]:
        ledges: list[Floats] = []  # Where the route dropped. A body rides on such a ledge until it is clear of it.
        for index, stride in enumerate(strides):
            if index % _STRIDES_AT_ONCE == 0:
                near = _around(self._soup, strides[index : index + _STRIDES_AT_ONCE], limits)
            if index and strides[index - 1].end[2] > stride.start[2] + limits.nudge:
                ledges = [*_spanned(ledges, stride.start, limits), strides[index - 1].end]
            is_riding = False
            for contact in stride.contacts(_around(near, [stride], limits), limits, all_round=index == 0):
                if contact.kind == "step" and self._is_ridden(contact, ledges, limits):
                    is_riding = True
                else:
                    yield _Meeting(index, contact)
            ledges = ledges if is_riding else _spanned(ledges, stride.end, limits)

    def _is_ridden(self, contact: Contact, ledges: list[Floats], limits: Limits) -> bool:
        """Beside the route, the ledge may go on and rise. Ahead, the body must span the dip from it."""
        top = contact.point[2] + contact.height - limits.step
        if contact.is_ahead:
            return any(top <= ledge[2] for ledge in _spanned(ledges, contact.point, limits))
        return any(top <= ledge[2] + limits.reach * math.tan(math.radians(self._agent.slope)) for ledge in ledges)

    def _grouped(self, meetings: Iterator[_Meeting]) -> list[list[_Meeting]]:
        """Those of one kind with one object, on strides that follow each other."""
        groups: list[list[_Meeting]] = []
        latest: dict[object, list[_Meeting]] = {}
        for meeting in meetings:
            key = meeting.contact.kind, self._label(meeting.contact.face)
            if key not in latest or meeting.stride > latest[key][-1].stride + 1:
                latest[key] = []
                groups.append(latest[key])
            latest[key].append(meeting)
        return groups

    def _summed_up(self, group: list[_Meeting], strides: list[Stride], body: Body, limits: Limits) -> Collision:
        contacts = [meeting.contact for meeting in group]
        if contacts[0].kind == "wall":
            return self._at_wall(group, strides, body, limits)
        is_step = contacts[0].kind == "step"
        worst = max(contact.height for contact in contacts) if is_step else min(each.height for each in contacts)
        as_bad = [meeting for meeting in group if abs(meeting.contact.height - worst) <= limits.nudge]
        contact = min(as_bad, key=lambda meeting: _clearance(meeting, strides)).contact
        limit = body.step if is_step else body.height
        return Collision(contact.kind, contact.point, worst, limit, self._names(contact.face))

    def _at_wall(self, group: list[_Meeting], strides: list[Stride], body: Body, limits: Limits) -> Collision:
        nearest_first = sorted(group, key=lambda meeting: _clearance(meeting, strides))
        posts = {(each.stride, _is_left(each, strides)): each for each in reversed(nearest_first)}
        gaps = []
        for index, post in posts.values():
            beside = [each for each in strides if math.dist(each.nearest(post.point), post.point) < 3 * limits.reach]
            if gate := find_gate(self._soup, post.point, beside or [strides[index]], limits):
                names = self._names(post.face, gate.face)
                gaps.append(Collision("narrow", gate.middle, gate.width, 2 * body.radius, names))
        contact, clearance = nearest_first[0].contact, _clearance(nearest_first[0], strides)
        graze = Collision("wall", contact.point, clearance, body.radius, self._names(contact.face))
        return min(gaps, key=lambda gap: gap.measured, default=graze)

    def _label(self, face: int) -> Label:
        beyond = face - len(self._level.faces)
        return self._level.label(face) if beyond < 0 else self._obstacle_labels[beyond]

    def _names(self, *faces: int) -> tuple[str, ...]:
        names = (next(iter(self._label(face).names()), "") for face in faces)
        return tuple(dict.fromkeys(filter(None, names)))


def _walks(path: Path) -> Iterator[Floats]:
    """The parts of a route between its links."""
    points, first = path.ground_points, 0
    for segment in sorted(path.links):
        misses = np.linalg.norm(points[first:-1] - path.points[segment], axis=1)
        misses += np.linalg.norm(points[first + 1 :] - path.points[segment + 1], axis=1)
        last = first + int(np.argmin(misses))
        yield points[first : last + 1]
        first = last + 1
    yield points[first:]


def _strides(points: Floats, longest: float, limits: Limits) -> Iterator[Stride]:
    legs = [(a, b) for a, b in itertools.pairwise(points) if math.dist(a[:2], b[:2]) > limits.nudge / 100]
    for start, end in legs or [(points[0], points[0])]:
        count = max(math.ceil(math.dist(start[:2], end[:2]) / longest), 1)
        yield from itertools.starmap(Stride, itertools.pairwise(np.linspace(start, end, count + 1)))


def _around(soup: Soup, strides: list[Stride], limits: Limits) -> Soup:
    ends = np.array([end for stride in strides for end in (stride.start, stride.end)])
    margin = 2 * limits.reach
    low = ends.min(axis=0) - (margin, margin, limits.wall_foot + margin)
    return soup.within(low, np.add(ends.max(axis=0), (margin, margin, limits.height + margin)))


def _spanned(ledges: list[Floats], point: Floats, limits: Limits) -> list[Floats]:
    return [ledge for ledge in ledges if math.dist(ledge[:2], point[:2]) < 2 * limits.reach]


def _clearance(meeting: _Meeting, strides: list[Stride]) -> float:
    point = meeting.contact.point
    return math.dist(strides[meeting.stride].nearest(point)[:2], point[:2])


def _is_left(meeting: _Meeting, strides: list[Stride]) -> bool:
    stride = strides[meeting.stride]
    return bool((meeting.contact.point - stride.start)[:2] @ stride.left > 0)


def _distinct(collisions: list[Collision], body: Body) -> list[Collision]:
    """Both sides of a gap find it, and its walls are grazed as well."""
    kept: list[Collision] = []
    for collision in sorted(collisions, key=lambda each: each.measured if each.cause == "narrow" else math.inf):
        is_told = collision.cause in ("narrow", "wall") and any(
            other.cause == "narrow" and math.dist(other.at, collision.at) < 2 * body.radius for other in kept
        )
        kept += [] if is_told else [collision]
    return kept
