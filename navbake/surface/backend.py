"""The internal interface of a surface: all that other packages may use of it, beyond its public methods."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.shapes import CarveShape
from navbake.support.arrays import Flags, Floats
from navbake.support.suggest import unknown_name
from navbake.surface.change_log import ChangeLog, Entry, Journal
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import JUMP_TAGS, AreaSpec, LinkSpec, ObstacleSpec, Spec


class Backend(ABC):
    """The state behind a `Surface`. Each kind of surface has a subclass. Get one from `backend_of`.

    Hold `lock` while calling a method, and for as long as what it returned is in use.
    """

    def __init__(self, journal: Journal | None = None) -> None:
        self.log = ChangeLog(self, journal)
        self.lock = self.log.lock

    def specs(self) -> tuple[Spec, ...]:
        """Every obstacle, area, link and change of the ground, in the order they were added."""
        return tuple(entry.spec for entry in self.log.in_order())

    def for_radius(self, radius: float | None) -> "Backend":
        """The backend whose ground is that of a body of this radius, on a surface that keeps one for each."""
        return self

    def why_empty(self) -> str:
        """Why there is no ground, and what to do: the end of a message."""
        return "obstacles cover all of it. Remove one, or switch it off."

    def terrain_names(self) -> frozenset[str]:
        """The names that a query filter may use, besides those of areas and links."""
        return frozenset()

    def generated_links(self) -> list[Any]:
        """The handles of those that the bake found."""
        return []

    def check_filter(self, query_filter: QueryFilter) -> None:
        """Raises a QueryError unless each word of the filter is a tag, or names a terrain, an area or a link."""
        terrain, named = self.terrain_names(), self.log.named
        for name in query_filter.names():
            if name in terrain or name in JUMP_TAGS or name in self.tags():
                continue
            if name not in named:
                known = [other for other, entry in named.items() if isinstance(entry.spec, AreaSpec | LinkSpec)]
                tags = sorted(self.tags())
                kinds = "terrain, " * bool(terrain) + ("area, link or tag" if tags else "area or link")
                raise unknown_name(
                    kinds, name, [*terrain, *known, *tags, *(tag for tag in sorted(JUMP_TAGS) if tag in name)]
                )
            if isinstance(named[name].spec, ObstacleSpec):
                raise QueryError(f"{name!r} is an obstacle, which blocks all alike. To block only some, add an area.")
            if isinstance(named[name].spec, GroundSpec):
                raise QueryError(f"{name!r} is geometry, which has no cost. To price or ban its ground, add an area.")

    def known_part(self, query_filter: QueryFilter) -> QueryFilter:
        """The filter without the names that have been removed since it was checked."""
        known = {name for name in query_filter.names() if self._is_known(name)}
        return QueryFilter(tuple(each for each in query_filter.costs if each[0] in known), query_filter.avoid & known)

    def _is_known(self, name: str) -> bool:
        try:
            self.check_filter(QueryFilter(avoid=frozenset([name])))
        except QueryError:
            return False
        return True

    @abstractmethod
    def tags(self) -> frozenset[str]:
        """Those of all areas and links."""

    @abstractmethod
    def motion_queries(self) -> MotionQueries:
        """The queries that a crowd moves by. It is the same object until the next change."""

    @abstractmethod
    def spec_in_3d(self, spec: Spec) -> Spec:
        """The spec with three numbers to each point. A surface that takes no plan pairs refuses them here."""

    @abstractmethod
    def points_in_3d(self, name: str, points: ArrayLike) -> Floats:
        """Checks the argument `name`, and gives it as (n, 3). It may hold plan pairs, if the surface takes those."""

    @abstractmethod
    def rebuild(self, shapes: Mapping[int, CarveShape | None], weighted: tuple[Entry, ...] | None) -> None:
        """Carves, moves or (with None) removes shapes, by serial. `weighted` is every area and link, if any changed."""

    @abstractmethod
    def loose_ends(self, serial: int) -> list[str]:
        """Those of a link's "start" and "end" that find no ground."""

    @abstractmethod
    def snap_points(self, points: Floats, snap: float | None) -> Floats:
        """Where each of (n, 3) points snaps to; NaN where it is off the surface."""

    @abstractmethod
    def still_walkable(self, points: Floats) -> Flags:
        """Whether each point that was on the ground still is."""

    @abstractmethod
    def carve_margin(self, roundness: float) -> float:
        """How far beyond its footprint an obstacle may take ground, if the footprint has arcs of this radius."""


AnyBackend = TypeVar("AnyBackend", bound=Backend, covariant=True)


class _HasBackend(Protocol[AnyBackend]):
    @property
    def _backend(self) -> AnyBackend: ...


def backend_of(surface: _HasBackend[AnyBackend]) -> AnyBackend:
    """The one way to a surface's private state. It is no method, so that users do not take it for public."""
    return surface._backend  # noqa: SLF001
