"""The answers to closest-point queries and raycasts."""

import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from navbake.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Hit:
    """The point on a surface that is closest to a point."""

    point: Floats
    """(3,), on the ground."""
    distance: float
    """From the point that was asked about, in 3D."""
    island: int
    """The island that it lies on. Island 0 is the largest."""
    polygon: int
    """The polygon that it lies in."""
    normal: Floats | None = field(default=None, repr=False)
    """(3,). Of the ground there: of length 1, and pointing up."""
    areas: tuple[Any, ...] = field(default=(), repr=False)
    """The areas that it lies in, oldest first."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, (self.point, self.distance, self.island, self.polygon, self.normal, self.areas)

    if not typing.TYPE_CHECKING:  # Seen by a type checker, __getattr__ would make every misspelt name valid.

        def __getattr__(self, name: str) -> int:
            if name not in ("island", "polygon"):
                raise AttributeError(f"'Hit' object has no attribute {name!r}")
            vars(self)[name] = vars(self)[f"_find_{name}"]()
            return vars(self)[name]


def lazy_hit(island: Callable[[], int], polygon: Callable[[], int], **known: object) -> Hit:
    """A hit that finds its ids when they are read. After a change, that means numbering every polygon."""
    hit = object.__new__(Hit)
    vars(hit).update(known, _find_island=island, _find_polygon=polygon)
    return hit


@dataclass(frozen=True, eq=False)
class Ray:
    """How far a straight walk gets."""

    clear: bool
    """Whether it arrives, and on the floor of its end."""
    point: Floats
    """(3,). Where it stops, on the ground."""
    normal: Floats
    """(3,). Of the wall that stops it: level, of length 1, and pointing at the ground. Zero if no wall does."""
    fraction: float
    """The fraction of the way that was walked, in plan."""
