"""A flow field: the way to the cheapest of some goals, from everywhere at once."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.jit.records import Records
from navbake.queries.arguments import checked_limit, checked_points, lifted_pairs
from navbake.queries.flow import FLOW_SAMPLE, Flow
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import QueryFilter, checked_filter

if TYPE_CHECKING:
    from navbake.surface.surface import Surface

_XY_AXES = {"y": slice(0, 3, 2), "z": slice(0, 2)}


class Solution(Protocol):
    """The result of one search. It is read with the surface's lock held, and only until the surface changes."""

    @property
    def links(self) -> Mapping[int, Any]:
        """The handles, by a sample's `link`."""

    def read(self, points: Floats, locations: Ints | None, samples: Records) -> None:
        """Fills in a FLOW_SAMPLE for each of (n, 3) points. See `sample_located` for `locations`."""


class _Solved(NamedTuple):
    state: object
    solution: Solution


class FlowField(ABC):
    """The way to the cheapest goal from every point of a surface. Get one from `Surface.flow_field`.

    It follows its surface: the first read after a change searches again. It is safe from any number of threads.
    """

    def __init__(self, surface: "Surface", goals: ArrayLike, max_cost: float | None) -> None:
        """Searches at once, so a subclass calls this last."""
        self._surface, self._log = surface, backend_of(surface).log
        self._max_cost = checked_limit("max_cost", max_cost)
        self._goals = self._checked("goals", goals)[0].reshape(-1, 3)
        if not len(self._goals):
            raise QueryError("goals is empty; give one point, or (n, 3) points to reach the cheapest of.")
        self._goals.setflags(write=False)
        self._last: _Solved | None = None
        self.refresh()

    @property
    def surface(self) -> "Surface":
        return self._surface

    @property
    def goals(self) -> Floats:
        """(n, 3), as they were asked for; read-only. Nothing leads to one while it is off the surface."""
        return self._goals

    @property
    def stale(self) -> bool:
        """Whether the surface has changed since the last search, so that the next read will search again."""
        with self._log.lock:
            return self._last is None or self._last.state != self._surface_state()

    def refresh(self) -> None:
        """Searches now if the field is stale, which spares the next read the time."""
        with self._log.lock:
            self._solution()

    def read(self, points: ArrayLike) -> Flow:
        """All that the field says at one point, or at each of (n, 3)."""
        asked, in_pairs = self._checked("points", points)
        samples, links = self._sample(asked.reshape(-1, 3), None)
        return Flow(samples.reshape(asked.shape[:-1]), links, _XY_AXES[self._surface.up] if in_pairs else slice(3))

    def directions(self, points: ArrayLike) -> Floats:
        """The unit vector to walk along from each point. It is zero at a goal, and where none can be reached."""
        return self.read(points).directions

    def costs(self, points: ArrayLike) -> Floats:
        """The cost from each point to its cheapest goal. It is infinite where none can be reached within `max_cost`."""
        return self.read(points).costs

    def reachable(self, points: ArrayLike) -> Flags:
        return self.read(points).reachable

    def __repr__(self) -> str:
        count = len(self._goals)
        return f"<FlowField to {count} goal{'s' * (count != 1)}{', stale' * self.stale}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy searches again, in the copy of the surface that it is to follow."""
        keywords: dict[str, Any] = self._keywords() | {"max_cost": self._max_cost}
        return functools.partial(type(self._surface).flow_field, **keywords), (self._surface, self._goals)

    def _sample(self, points: Floats, locations: Ints | None) -> tuple[Records, Mapping[int, Any]]:
        samples = np.empty(len(points), FLOW_SAMPLE)
        with self._log.lock:
            solution = self._solution()
            solution.read(points, locations, samples)
        return samples, solution.links

    @abstractmethod
    def _search(self) -> Solution:
        """Searches from `goals`, in the surface as it is now. The lock is held, and the change log is flushed."""

    @abstractmethod
    def _keywords(self) -> dict[str, Any]:
        """Those that `flow_field` was given, and `find_path` takes too."""

    def _path_finder(self) -> Callable[..., Path]:
        """Finds the path from a point to the goals, until the surface changes."""
        keywords = self._keywords()
        known = backend_of(self._surface).known_part(filter_of(self))
        keywords["costs"], keywords["avoid"] = dict(known.costs), known.avoid
        return functools.partial(self._surface.find_path, goal=self._goals, **keywords)

    def _by_radius(self, radii: Floats) -> list[tuple["FlowField", Flags]]:
        return [(self, np.ones(len(radii), bool))]

    def _to_3d(self, pairs: Floats) -> Floats | None:
        """(n, 2) plan pairs as (n, 3) points, on a surface that takes pairs."""
        return None

    def _can_read(self, solution: Any) -> bool:
        """Whether a solution has outlasted the changes that were made and undone since its search."""
        return True

    def _surface_state(self) -> object:
        """A value that changes whenever the surface does. It includes an open block's edits, which have no revision."""
        return self._surface.revision, [(entry, entry.spec, old) for entry, old in self._log.edits]

    def _solution(self) -> Solution:
        self._log.flush()
        last, state = self._last, self._surface_state()
        if last is None or last.state != state or not self._can_read(last.solution):
            last = self._last = _Solved(state, self._search())
        return last.solution

    def _checked(self, name: str, value: ArrayLike) -> tuple[Floats, bool]:
        """(n, 3) points or one bare point, and whether they were given as pairs."""
        lifted, in_pairs = lifted_pairs(value, self._to_3d)
        return checked_points(name, lifted, allow_one=True), in_pairs


def sample_located(field: FlowField, points: Floats, locations: Ints | None) -> tuple[Records, Mapping[int, Any]]:
    """A FLOW_SAMPLE for each of (n, 3) checked, C-contiguous points, and the links that the samples refer to.

    `locations` spares looking the points up. On a mesh it holds the live polygon of each, or -1 where that is not
    known. Hold the surface's lock from finding them until this returns.
    """
    return field._sample(points, locations)  # noqa: SLF001


def fields_by_radius(field: FlowField, radii: Floats) -> list[tuple[FlowField, Flags]]:
    """The field, and the like of it for the bodies that are too wide for it; each with the bodies that it is for."""
    return field._by_radius(radii)  # noqa: SLF001


def path_under_filter_of(field: FlowField, start: Floats, goal: Floats) -> Path:
    """A path for the costs, exclusions and radius that a field has."""
    return field._path_finder()(start, goal=goal)  # noqa: SLF001


def filter_of(field: FlowField) -> QueryFilter:
    keywords = field._keywords()  # noqa: SLF001
    return checked_filter(keywords["costs"], keywords["avoid"])
