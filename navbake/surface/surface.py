"""`Surface`: the public interface of meshes and grids, with the methods that both share."""

import contextlib
import reprlib
from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.queries.hit import Hit, Ray
from navbake.queries.path import Path, Paths
from navbake.shapes import Shape
from navbake.support.arrays import Floats, Ints
from navbake.surface.backend import Backend
from navbake.surface.flow_field import FlowField
from navbake.surface.handles import Area, ByName, Handle, Link, Obstacle, new_entry
from navbake.surface.query_filter import Avoid, Costs, QueryFilter
from navbake.surface.required_route import Route, Verdict
from navbake.surface.shared_queries import SharedQueries
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec, Tags, checked_tags

if TYPE_CHECKING:
    from navbake.surface.placement import PlacementChecker

Added = TypeVar("Added", bound=Handle)


class Surface(SharedQueries):
    """Ground that agents walk on, with its obstacles, areas and links. Points are in the level's own frame.

    Every method is safe from any number of threads. A query sees all of a change, or none of it.
    """

    def __init__(self, backend: Backend, specs: Iterable[Spec] = ()) -> None:
        self._backend, self._log, self._lock = backend, backend.log, backend.lock
        self._log.restore([new_entry(self._log, spec) for spec in specs])

    @abstractmethod
    def closest_point(
        self,
        point: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Hit: ...

    @abstractmethod
    def closest_points(
        self,
        points: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Floats: ...

    @abstractmethod
    def islands_at(self, points: ArrayLike, *, snap: float | None = None) -> Ints: ...

    @abstractmethod
    def find_path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
    ) -> Path: ...

    @abstractmethod
    def find_paths(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
    ) -> Paths: ...

    @abstractmethod
    def reachable(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> bool: ...

    @abstractmethod
    def flow_field(
        self,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        max_cost: float | None = None,
    ) -> FlowField: ...

    @abstractmethod
    def raycast(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Ray: ...

    @abstractmethod
    def slide(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats: ...

    @abstractmethod
    def wall_distance(
        self, point: ArrayLike, *, avoid: Avoid = None, snap: float | None = None, radius: float | None = None
    ) -> float: ...

    @property
    def revision(self) -> int:
        """Grows by one with each change, or block of changes, that leaves something different. It starts at 0."""
        return self._log.revision

    @property
    def obstacles(self) -> ByName[Obstacle]:
        return ByName(self._log, Obstacle)

    @property
    def areas(self) -> ByName[Area]:
        return ByName(self._log, Area)

    @property
    def links(self) -> ByName[Link]:
        return ByName(self._log, Link, self._backend.generated_links)

    def add_obstacle(self, shape: Shape, name: str | None = None, *, enabled: bool = True) -> Obstacle:
        """Takes the ground within the agent's radius of the shape, on each floor whose headroom it touches."""
        return self._add(Obstacle, ObstacleSpec(name, enabled, shape))

    def add_area(
        self, shape: Shape, cost: float = 1.0, name: str | None = None, *, enabled: bool = True, tags: Tags = ()
    ) -> Area:
        """Multiplies the length of travel within the shape. Where areas overlap, the one added last counts."""
        return self._add(Area, AreaSpec(name, enabled, shape, cost, checked_tags(tags)))

    def add_link(
        self,
        start: ArrayLike,
        end: ArrayLike,
        bidirectional: bool = True,
        snap: float = 0.5,
        cost: float = 1.0,
        name: str | None = None,
        *,
        enabled: bool = True,
        tags: Tags = (),
    ) -> Link:
        """Joins the ground within `snap` of each end. If there is none, it warns, and joins nothing until there is.

        An end may be a segment, (a, b). The link then leads from anywhere on it to the facing place on the other end.
        """
        spec = LinkSpec(name, enabled, start, end, bidirectional, snap, cost, tags)  # type: ignore[arg-type]
        return self._add(Link, spec)

    def changes(self) -> contextlib.AbstractContextManager[None]:
        """A block whose changes share one rebuild, and are all undone if it raises. Blocks nest.

        Other threads wait for its end. A query within it sees the changes so far, at the cost of a rebuild.
        """
        return self._log.changes()

    def can_place(self, shape: Shape, routes: Route | Iterable[Route]) -> Verdict:
        """Whether an obstacle of this shape would leave every route open, and cover no spawn or goal."""
        spec, required = self._checked_obstacle(None, shape), _checked_routes(routes)
        with self._lock.writing():
            return self._verdict(spec, required)

    def try_place(self, shape: Shape, routes: Route | Iterable[Route], name: str | None = None) -> Verdict:
        """Adds the obstacle if `can_place` allows it. No other change can come between the two."""
        spec, required = self._checked_obstacle(name, shape), _checked_routes(routes)
        with self._lock.writing():
            self._log.check_free(name)
            verdict = self._verdict(spec, required)
            if verdict.ok:
                verdict = Verdict(obstacle=self._add(Obstacle, spec))
                self._placement.note_placed()
            return verdict

    @cached_property
    def _placement(self) -> "PlacementChecker":
        from navbake.surface.placement import PlacementChecker  # It loads shapely, which most programs can do without.

        return PlacementChecker(self, self._backend, self._witness_path)

    def _add(self, kind: type[Added], spec: Spec) -> Added:
        with self._lock.writing():  # Serials must rise in the order of adding.
            entry = new_entry(self._log, self._backend.spec_in_3d(spec))
            self._log.add(entry)
        return cast(Added, entry.handle)

    def _verdict(self, spec: ObstacleSpec, routes: list[Route]) -> Verdict:
        self._log.flush()
        for route in routes:
            if route.costs or route.avoid:
                self._backend.check_filter(QueryFilter(route.costs, route.avoid))
        return self._placement.verdict(spec.shape, routes, lambda: self._add(Obstacle, spec))

    def _checked_obstacle(self, name: str | None, shape: Shape) -> ObstacleSpec:
        return cast(ObstacleSpec, self._backend.spec_in_3d(ObstacleSpec(name, True, shape)))

    def _witness_path(self, start: ArrayLike, goal: ArrayLike, **options: Any) -> Path:
        """A path that proves the goal `reachable` for as long as no obstacle comes near it."""
        return self.find_path(start, goal, **options)


def _checked_routes(routes: object) -> list[Route]:
    listed: list[Any] = list(routes) if isinstance(routes, Iterable) else [routes]
    if not all(isinstance(route, Route) for route in listed):
        raise QueryError(f"routes is {reprlib.repr(routes)}; it must be a list of navbake.Route.")
    return listed
