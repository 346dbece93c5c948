"""The handles that users hold on a surface's obstacles, areas, links and geometry."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.queries.path import read_only
from navbake.settings import checked_number
from navbake.shapes import Shape
from navbake.support.arrays import Floats
from navbake.support.suggest import unknown_name
from navbake.surface.change_log import ChangeLog, Entry
from navbake.surface.ground_specs import GeometrySpec
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec, Tags


class Handle:
    """Assigning to an attribute changes the surface. Once removed, a handle can only be read."""

    __slots__ = ("_entry", "_log")

    def __init__(self, log: ChangeLog, entry: Entry) -> None:
        self._log, self._entry = log, entry

    @property
    def _spec(self) -> Spec:
        self._log.lock.recover()
        spec: Spec = self._entry.spec
        return spec

    @property
    def name(self) -> str | None:
        return self._spec.name

    @property
    def enabled(self) -> bool:
        return self._spec.enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self._log.edit(self._entry, enabled=enabled)

    def remove(self) -> None:
        """Takes it off the surface, and frees its name. Doing so again does nothing."""
        self._log.remove(self._entry)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy belongs to no surface, like one that was removed."""
        return _detached, (self._spec,)

    def _described(self, details: str) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<{type(self).__name__}{name}: {details}{'' if self.enabled else ', off'}>"


class Obstacle(Handle):
    """Takes the ground that an agent could not stand on beside its shape. From `Surface.add_obstacle`."""

    __slots__ = ()
    _spec: ObstacleSpec

    @property
    def shape(self) -> Shape:
        return self._spec.shape

    @shape.setter
    def shape(self, shape: Shape) -> None:
        self._log.edit(self._entry, shape=shape)

    def __repr__(self) -> str:
        return self._described(type(self.shape).__name__)


class Area(Handle):
    """Ground with a cost of its own. From `Surface.add_area`."""

    __slots__ = ()
    _spec: AreaSpec

    @property
    def shape(self) -> Shape:
        return self._spec.shape

    @shape.setter
    def shape(self, shape: Shape) -> None:
        self._log.edit(self._entry, shape=shape)

    @property
    def cost(self) -> float:
        return self._spec.cost

    @cost.setter
    def cost(self, cost: float) -> None:
        self._log.edit(self._entry, cost=cost)

    @property
    def tags(self) -> frozenset[str]:
        return self._spec.tags

    @tags.setter
    def tags(self, tags: Tags) -> None:
        self._log.edit(self._entry, tags=tags)

    def __repr__(self) -> str:
        return self._described(f"{type(self.shape).__name__} at cost {self.cost:g}")


class Link(Handle):
    """An off-mesh link: a connection that is not walked, such as a ladder. From `Surface.add_link`."""

    __slots__ = ()
    _spec: LinkSpec

    @property
    def start(self) -> Floats:
        """A point or a segment as it was given, before snapping; read-only, so assign a whole one."""
        return read_only(np.array(self._spec.start))

    @start.setter
    def start(self, start: ArrayLike) -> None:
        self._log.edit(self._entry, start=start)

    @property
    def end(self) -> Floats:
        return read_only(np.array(self._spec.end))

    @end.setter
    def end(self, end: ArrayLike) -> None:
        self._log.edit(self._entry, end=end)

    @property
    def segments(self) -> Floats:
        """(2, 2, 3): the start and the end as segments whose points face each other. A point counts twice."""
        return read_only(self._spec.segments)

    @property
    def cost(self) -> float:
        return self._spec.cost

    @cost.setter
    def cost(self, cost: float) -> None:
        self._log.edit(self._entry, cost=cost)

    @property
    def tags(self) -> frozenset[str]:
        return self._spec.tags

    @tags.setter
    def tags(self, tags: Tags) -> None:
        self._log.edit(self._entry, tags=tags)

    @property
    def bidirectional(self) -> bool:
        return self._spec.bidirectional

    @property
    def snap(self) -> float:
        """How far from the ground each end may be."""
        return self._spec.snap

    @property
    def attached(self) -> bool:
        """Whether both ends find ground now, be it enabled or not."""
        with self._log.lock:
            return self._entry.serial in self._log.entries and not self._log.loose_ends(self._entry.serial)

    @property
    def generated(self) -> bool:
        """Whether the bake found it, by `jumps`. Such a link can only be read."""
        return False

    @property
    def max_radius(self) -> float:
        """Of the widest body that it takes."""
        return math.inf

    def trajectory(self, t: float = 0.5) -> Floats:
        """(n, 3) points of the feet, from the start to the end. `t` runs from 0 to 1 across a wide link."""
        sides = self._spec.segments
        return np.asarray(sides[:, 0] + checked_share(t) * (sides[:, 1] - sides[:, 0]))

    def __repr__(self) -> str:
        return self._described(f"{self._spec.start} {'<->' if self.bidirectional else '->'} {self._spec.end}")


class Geometry(Handle):
    """Triangles that a live mesh is baked from. From `NavMesh.add_geometry` or `NavMesh.select_geometry`."""

    __slots__ = ()
    _spec: GeometrySpec

    @property
    def transform(self) -> Floats:
        """4 by 4, from where the triangles were given to where they are; read-only, so assign a whole matrix."""
        return read_only(np.array(self._spec.transform))

    @transform.setter
    def transform(self, transform: ArrayLike | None) -> None:
        self._log.edit(self._entry, transform=transform)

    def remove(self) -> None:
        """Takes its triangles out of the level for good, and frees its name. Doing so again does nothing."""
        with self._log.changes():
            source = self._spec.source
            if self._entry.serial in self._log.entries and isinstance(source, tuple):
                self._log.add(new_entry(self._log, GeometrySpec(None, False, source, is_removed=True)))
            super().remove()

    def __repr__(self) -> str:
        source = self._spec.source
        return self._described(", ".join(source) if isinstance(source, tuple) else f"{len(source.faces)} triangles")


def checked_share(t: object) -> float:
    if (share := checked_number("t", t, allow_zero=True)) > 1:
        raise SettingsError(f"t is {share:g}; it must be from 0 to 1.")
    return share


Kind = TypeVar("Kind", bound=Handle)


class ByName(Mapping[str, Kind]):
    """A live, read-only view of the named handles of one kind, in the order they were added."""

    def __init__(self, log: ChangeLog, kind: type[Kind], generated: Callable[[], Iterable[Kind]] = tuple) -> None:
        self._log, self._kind, self._generated = log, kind, generated

    def all(self) -> list[Kind]:
        """Every handle of this kind, named or not. Generated links come last."""
        with self._log.lock:
            return [*self.added(), *self._generated()]

    def added(self) -> list[Kind]:
        """The same without generated links."""
        return [entry.handle for entry in self._log.in_order() if isinstance(entry.handle, self._kind)]

    def __getitem__(self, name: str) -> Kind:
        with self._log.lock:
            if (entry := self._log.named.get(name)) and isinstance(entry.handle, self._kind):
                return entry.handle
            raise unknown_name(self._kind.__name__.lower(), name, self)

    def __contains__(self, name: object) -> bool:
        with self._log.lock:
            entry = self._log.named.get(name) if isinstance(name, str) else None
            return entry is not None and isinstance(entry.handle, self._kind)

    def __iter__(self) -> Iterator[str]:
        return iter([handle.name for handle in self.added() if handle.name is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def new_entry(log: ChangeLog, spec: Spec) -> Entry:
    """An entry with the next serial, and its handle. It is not in the log yet."""
    kinds: dict[type[Spec], type[Handle]] = {ObstacleSpec: Obstacle, AreaSpec: Area, LinkSpec: Link}
    entry = Entry(next(log.serials), spec)
    is_geometry = isinstance(spec, GeometrySpec) and not spec.is_removed
    entry.handle = (Geometry if is_geometry else kinds.get(type(spec), Handle))(log, entry)
    return entry


def adopt_handles(log: ChangeLog, handles: list[Handle]) -> None:
    """Attaches copies of a surface's handles, in their order, to a copy of that surface. Others stay as they are."""
    if any(not handle._log.entries for handle in handles):  # noqa: SLF001
        for entry, handle in zip(log.in_order(), handles, strict=True):
            Handle.__init__(handle, log, entry)
            entry.handle = handle
        log.handles_replaced()


def _detached(spec: Spec) -> Any:
    """Pickles name this function."""
    return new_entry(ChangeLog(_NoSurface()), spec).handle


class _NoSurface:
    """The backend of a log that stays empty."""

    def spec_in_3d(self, spec: Spec) -> Spec:
        return spec

    def rebuild(self, shapes: object, weighted: object) -> None:
        pass

    def loose_ends(self, serial: int) -> list[str]:
        return ["start", "end"]
