"""The obstacles, areas and links of a surface, as users hold them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from navbake.settings import Point
from navbake.shapes import Shape
from navbake.support.arrays import Floats
from navbake.support.suggest import unknown_name
from navbake.surface.change_log import Entry, Ledger
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec


class Handle(Entry):
    """Assigning to an attribute changes the surface. Once removed, a handle can only be read."""

    __slots__ = ()
    _spec: Spec

    @property
    def name(self) -> str | None:
        return self._spec.name

    @property
    def enabled(self) -> bool:
        return self._spec.enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self._ledger.edit(self, enabled=enabled)

    def remove(self) -> None:
        """Takes it off the surface, and frees its name. Doing so again does nothing."""
        self._ledger.remove(self)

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
        self._ledger.edit(self, shape=shape)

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
        self._ledger.edit(self, shape=shape)

    @property
    def cost(self) -> float:
        return self._spec.cost

    @cost.setter
    def cost(self, cost: float) -> None:
        self._ledger.edit(self, cost=cost)

    def __repr__(self) -> str:
        return self._described(f"{type(self.shape).__name__} at cost {self.cost:g}")


class Link(Handle):
    """A way from one place to another that is not walked, such as a ladder. From `Surface.add_link`."""

    __slots__ = ()
    _spec: LinkSpec

    @property
    def start(self) -> Floats:
        """As it was given, before snapping; read-only, so assign a whole point."""
        return _read_only(self._spec.start)

    @start.setter
    def start(self, start: ArrayLike) -> None:
        self._ledger.edit(self, start=start)

    @property
    def end(self) -> Floats:
        return _read_only(self._spec.end)

    @end.setter
    def end(self, end: ArrayLike) -> None:
        self._ledger.edit(self, end=end)

    @property
    def cost(self) -> float:
        return self._spec.cost

    @cost.setter
    def cost(self, cost: float) -> None:
        self._ledger.edit(self, cost=cost)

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
        with self._ledger.lock:
            return self._serial in self._ledger.entries and not self._ledger.loose_ends(self._serial)

    def __repr__(self) -> str:
        return self._described(f"{self._spec.start} {'<->' if self.bidirectional else '->'} {self._spec.end}")


Kind = TypeVar("Kind", bound=Handle)


class ByName(Mapping[str, Kind]):
    """A live, read-only view of the named handles of one kind, in the order they were added."""

    def __init__(self, ledger: Ledger, kind: type[Kind]) -> None:
        self._ledger, self._kind = ledger, kind

    def all(self) -> list[Kind]:
        """Every handle of this kind, named or not."""
        return [entry for entry in self._ledger.in_order() if isinstance(entry, self._kind)]

    def __getitem__(self, name: str) -> Kind:
        with self._ledger.lock:
            if isinstance(entry := self._ledger.named.get(name), self._kind):
                return entry
            raise unknown_name(self._kind.__name__.lower(), name, self)

    def __contains__(self, name: object) -> bool:
        with self._ledger.lock:
            return isinstance(name, str) and isinstance(self._ledger.named.get(name), self._kind)

    def __iter__(self) -> Iterator[str]:
        return iter([handle.name for handle in self.all() if handle.name is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def new_handle(ledger: Ledger, spec: Spec) -> Handle:
    kinds: dict[type[Spec], type[Handle]] = {ObstacleSpec: Obstacle, AreaSpec: Area, LinkSpec: Link}
    return kinds[type(spec)](ledger, spec)


def _detached(spec: Spec) -> Handle:
    return new_handle(Ledger(_Nowhere()), spec)


class _Nowhere:
    """The builder of a ledger that stays empty."""

    def placed(self, spec: Spec) -> Spec:
        return spec

    def rebuild(self, footings: object, priced: object) -> None:
        pass

    def loose_ends(self, serial: int) -> list[str]:
        return ["start", "end"]


def _read_only(point: Point) -> Floats:
    array = np.array(point)
    array.setflags(write=False)
    return array
