"""The answers to path queries."""

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self, SupportsIndex, TypeVar

import numpy as np

from navbake.errors import QueryError
from navbake.queries.arguments import checked_length
from navbake.support.arrays import Flags, Floats, Ints

Status = Literal["complete", "partial", "off_surface"]
Array = TypeVar("Array", Floats, Ints)
_KEYWORDS = ["ground_points", "links", "trajectories", "areas", "plan_length", "cost", "goal_index", "goal_distance"]
_KEYWORDS += ["max_radius"]
"""Those of `PlainPath` that every path has as attributes."""


class _Immutable:
    __slots__ = ()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Path(_Immutable, ABC):
    """A route, from `find_path`. Its arrays are read-only. With the status "off_surface" they are empty."""

    __slots__ = ()

    @property
    @abstractmethod
    def status(self) -> Status:
        """One of "complete", "partial" (it ends as near the goal as it can) and "off_surface" (the start is)."""

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    @property
    @abstractmethod
    def points(self) -> Floats:
        """The start, each corner, each border of an area, both ends of each link, and the end."""

    @property
    def ground_points(self) -> Floats:
        """The same route, with a point wherever the ground bends, two at a step, and the links' trajectories."""
        return self.points

    @property
    @abstractmethod
    def polygons(self) -> Ints:
        """What it passes through, from start to end: a mesh's polygons, a grid's cells, or a graph's points."""

    @property
    @abstractmethod
    def links(self) -> Mapping[int, Any]:
        """The segments that are links, by index. Segment i runs from `points[i]` to `points[i + 1]`."""

    @property
    def trajectories(self) -> Mapping[int, Floats]:
        """For each of `links`, the (n, 3) points that the feet pass, from its start to its end."""
        return {segment: self.points[segment : segment + 2] for segment in self.links}

    @property
    def areas(self) -> tuple[tuple[Any, ...], ...]:
        """For each segment, the areas that it lies in, oldest first. A link lies in none."""
        return ((),) * (len(self.points) - 1)

    @property
    @abstractmethod
    def valid(self) -> bool:
        """False once a change to the surface has broken the route."""

    @property
    @abstractmethod
    def goal_index(self) -> int:
        """Which of several goals the path leads to, or ends nearest to."""

    @property
    @abstractmethod
    def goal_distance(self) -> float:
        """From the end of the path to the goal as it was asked for. With no path, from the start."""

    @property
    @abstractmethod
    def plan_length(self) -> float:
        """The length seen from above. A link counts its full length."""

    @property
    def length(self) -> float:
        """The length along the ground, with the height of each step."""
        return float(np.linalg.norm(np.diff(self.ground_points, axis=0), axis=1).sum())

    @property
    @abstractmethod
    def cost(self) -> float:
        """The plan length, weighted by what the ground and the links cost."""

    @property
    def max_radius(self) -> float | None:
        """From `widest_path`: the radius of the widest body that gets through, or 0 if none does. Otherwise None."""
        return None

    def smoothed(self, turn_radius: float = 1.0) -> "Path":
        """A path between the same ends with round corners, which stays on the ground that this one may walk.

        Each corner gets as much of the radius as there is room for. A path that is no longer `valid` is given as it is.
        """
        turn_radius, smoother = checked_length("turn_radius", turn_radius), self._smoother()
        if len(self.points) < 3 or not turn_radius:
            return self
        if smoother is None:
            raise QueryError("This path has no surface to stay on: it is from a waypoint graph, or was pickled.")
        return smoother(self, turn_radius)

    def _smoother(self) -> "Smoother | None":
        return None

    def __repr__(self) -> str:
        return f"<Path {self.status}: {len(self.points)} points, plan_length {self.plan_length:.6g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Every path pickles as a `PlainPath`, which holds nothing of its surface."""
        make = functools.partial(PlainPath, **{name: getattr(self, name) for name in _KEYWORDS})
        return make, (self.status, self.points, self.polygons)


Smoother = Callable[[Path, float], Path]
"""Rounds the corners of any path on the ground of one body."""


class PathValidity(Protocol):
    """Answers `path.valid` for the surface that a path was found on. That of a mesh or a grid has a `smoother` too."""

    def is_valid(self, path: Any) -> bool: ...


class PlainPath(Path):
    """A path that is given in full. It keeps the arrays, and makes them read-only."""

    # Old pickles name the slots, and lack `_ground`, `_areas` and `_trajectories`.
    __slots__ = (
        "_areas",
        "_cost",
        "_goal",
        "_ground",
        "_links",
        "_plan_length",
        "_points",
        "_polygons",
        "_status",
        "_trajectories",
        "_watcher",
        "_widest",
    )

    def __init__(
        self,
        status: Status,
        points: Floats,
        polygons: Ints,
        *,
        plan_length: float,
        cost: float,
        goal_distance: float,
        goal_index: int = 0,
        ground_points: Floats | None = None,
        links: Mapping[int, Any] | None = None,
        trajectories: Mapping[int, Floats] | None = None,
        areas: tuple[tuple[Any, ...], ...] | None = None,
        watcher: PathValidity | None = None,
        max_radius: float | None = None,
    ) -> None:
        self._status, self._points, self._polygons = status, points, polygons
        self._plan_length, self._cost, self._goal = plan_length, cost, (goal_index, goal_distance)
        self._links, self._watcher, self._widest = links or {}, watcher, max_radius
        self._trajectories, self._areas = trajectories, areas
        self._ground = points if ground_points is None else ground_points

    @property
    def status(self) -> Status:
        return self._status

    @property
    def points(self) -> Floats:
        return read_only(self._points)

    @property
    def ground_points(self) -> Floats:
        return read_only(getattr(self, "_ground", self._points))

    @property
    def polygons(self) -> Ints:
        return read_only(self._polygons)

    @property
    def links(self) -> Mapping[int, Any]:
        return dict(self._links)

    @property
    def trajectories(self) -> Mapping[int, Floats]:
        given = getattr(self, "_trajectories", None)
        return {segment: read_only(feet) for segment, feet in given.items()} if given else super().trajectories

    @property
    def areas(self) -> tuple[tuple[Any, ...], ...]:
        return getattr(self, "_areas", None) or super().areas

    @property
    def valid(self) -> bool:
        return self._watcher is None or self._watcher.is_valid(self)

    @property
    def goal_index(self) -> int:
        return self._goal[0]

    @property
    def goal_distance(self) -> float:
        return self._goal[1]

    @property
    def plan_length(self) -> float:
        return self._plan_length

    @property
    def cost(self) -> float:
        return self._cost

    @property
    def max_radius(self) -> float | None:
        return getattr(self, "_widest", None)

    def _smoother(self) -> Smoother | None:
        return getattr(self._watcher, "smoother", None)


class AllValid(NamedTuple):
    """The `PathValidity` of a path that was made of others."""

    parts: tuple[Path, ...]

    @property
    def smoother(self) -> Smoother | None:
        return self.parts[-1]._smoother()  # noqa: SLF001

    def is_valid(self, path: object) -> bool:
        return all(part.valid for part in self.parts)


def as_plain(path: Path, **changes: Any) -> Path:
    """A copy with other keywords of `PlainPath`. It is valid for as long as the path is."""
    keywords = {name: getattr(path, name) for name in _KEYWORDS} | changes
    return PlainPath(path.status, path.points, path.polygons, watcher=AllValid((path,)), **keywords)


def joined_path(parts: Sequence[Path], ending: Path) -> Path:
    """Paths that each start where the last one ends, as one. It takes its status and its goal from `ending`."""
    walked = [part for part in parts if part.plan_length] or parts[:1]
    joints = np.cumsum([0, *(len(part.points) - 1 for part in walked[:-1])]).tolist()
    placed, polygons = list(zip(joints, walked, strict=True)), np.concatenate([part.polygons for part in parts])
    return PlainPath(
        ending.status,
        np.concatenate([*(part.points[:-1] for part in walked), walked[-1].points[-1:]]),
        polygons[np.diff(polygons, prepend=-1) != 0],
        plan_length=sum(part.plan_length for part in parts),
        cost=sum(part.cost for part in parts),
        goal_distance=ending.goal_distance,
        goal_index=ending.goal_index,
        ground_points=np.concatenate([*(part.ground_points[:-1] for part in walked), walked[-1].ground_points[-1:]]),
        links={joint + at: link for joint, part in placed for at, link in part.links.items()},
        trajectories={joint + at: feet for joint, part in placed for at, feet in part.trajectories.items()},
        areas=tuple(each for part in walked for each in part.areas),
        watcher=AllValid(tuple(parts)),
        max_radius=ending.max_radius,
    )


class Paths(_Immutable, ABC):
    """Many routes, from `find_paths`: their figures as arrays, and each one in full as `paths[i]`."""

    @property
    def complete(self) -> Flags:
        return np.array([path.complete for path in self], bool)

    @property
    def lengths(self) -> Floats:
        """Along the ground. Each path is laid on the ground for this, so `plan_lengths` is much quicker."""
        return read_only(np.array([path.length for path in self], np.float64))

    @property
    def plan_lengths(self) -> Floats:
        return read_only(np.array([path.plan_length for path in self], np.float64))

    @property
    def costs(self) -> Floats:
        return read_only(np.array([path.cost for path in self], np.float64))

    @property
    def goal_distances(self) -> Floats:
        return read_only(np.array([path.goal_distance for path in self], np.float64))

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: SupportsIndex) -> Path: ...

    def __iter__(self) -> Iterator[Path]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Paths: {self.complete.sum()} of {len(self)} complete>"

    def __reduce__(self) -> tuple[Any, ...]:
        return PlainPaths, (list(self),)


class PlainPaths(Paths):
    """Paths that are given in full."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = tuple(paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: SupportsIndex) -> Path:
        return self._paths[operator.index(index)]


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array


def walked_stretches(path: Path) -> list[Floats]:
    """Its points, split at each link."""
    return np.split(path.points, [segment + 1 for segment in sorted(path.links)])
