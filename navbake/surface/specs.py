"""Obstacles, areas and links as checked, immutable values. They are what is saved, and what a change replaces."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError, SettingsError
from navbake.queries import arguments
from navbake.settings import CROUCH, BakeSettings, Point, checked_number
from navbake.shapes import Box, Cylinder, Faces, Prism, Shape
from navbake.support.arrays import Floats

COST_RANGE = 1e-9, 1e9
"""Beyond it, sums of weighted lengths lose the cheaper ones to rounding, or overflow."""
JUMP_TAGS = frozenset({"drop", "jump", "climb"})
"""The tags of generated links. A query may name them on a surface that has no such link."""
DEFAULT_SNAP = 0.5

Segment = tuple[Point, Point]
Tags = str | Iterable[str]


@dataclass(frozen=True)
class Spec:
    """Its points may be plan pairs, until a surface takes it: see `Backend.spec_in_3d`."""

    name: str | None
    enabled: bool

    def __post_init__(self) -> None:
        checked_name(self.name)
        self._set(enabled=checked_flag("enabled", self.enabled))

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class ObstacleSpec(Spec):
    shape: Shape

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.shape, Box | Cylinder | Prism):
            raise SettingsError(f"shape is {reprlib.repr(self.shape)}; it must be a navbake.Box, Cylinder or Prism.")


@dataclass(frozen=True)
class AreaSpec(Spec):
    shape: Shape
    cost: float
    tags: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.shape, Box | Cylinder | Prism | Faces):
            raise SettingsError(f"shape is {reprlib.repr(self.shape)}; it must be a navbake.Box, Cylinder or Prism.")
        self._set(cost=checked_cost("cost", self.cost), tags=checked_tags(self.tags))


@dataclass(frozen=True)
class LinkSpec(Spec):
    start: Point | Segment
    end: Point | Segment
    bidirectional: bool
    snap: float
    cost: float
    tags: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(
            start=_checked_link_end("start", self.start),
            end=_checked_link_end("end", self.end),
            bidirectional=checked_flag("bidirectional", self.bidirectional),
            snap=checked_number("snap", self.snap, allow_zero=True),
            cost=checked_cost("cost", self.cost),
            tags=checked_tags(self.tags),
        )

    @property
    def is_wide(self) -> bool:
        return isinstance(self.start[0], tuple) or isinstance(self.end[0], tuple)

    @property
    def segments(self) -> Floats:
        """(2, 2, 3): a segment at the start, and one at the end that runs the same way. A point counts twice."""
        start, end = (np.array(each if isinstance(each[0], tuple) else (each, each)) for each in (self.start, self.end))
        return np.array([start, end if (start[1] - start[0]) @ (end[1] - end[0]) >= 0 else end[::-1]])

    def moved(self, move: Callable[[Any], Any]) -> "LinkSpec":
        """The link with each of its points replaced."""
        start, end = (
            tuple(map(move, each)) if isinstance(each[0], tuple) else move(each) for each in (self.start, self.end)
        )
        return replace(self, start=start, end=end)


def checked_name(name: object) -> str | None:
    if name is None or (isinstance(name, str) and name):
        return name
    raise SettingsError(f"name is {reprlib.repr(name)}; it must be some text, or None.")


def checked_tags(tags: object) -> frozenset[str]:
    """One tag, or several."""
    listed = list(tags) if isinstance(tags, Iterable) and not isinstance(tags, str | Mapping) else [tags]
    if not all(isinstance(tag, str) and tag for tag in listed):
        raise SettingsError(f"tags is {reprlib.repr(tags)}; it must be words, such as {{'red', 'door'}}.")
    return frozenset(map(str, listed))


def checked_position(name: str, value: ArrayLike) -> tuple[float, ...]:
    try:
        return arguments.checked_point_or_pair(name, value)
    except QueryError as error:
        raise SettingsError(str(error)) from None


def _checked_link_end(name: str, value: Any) -> tuple[Any, ...]:
    """A point, or the two points of a segment."""
    numbers = arguments.as_numbers(value)
    if numbers is None or numbers.ndim < 2:
        return checked_position(name, value)
    if len(numbers) != 2:
        raise SettingsError(f"{name} has {len(numbers)} points; it must be one, or the two ends of a segment.")
    return tuple(checked_position(f"{name}[{index}]", point) for index, point in enumerate(numbers))


def checked_3d(spec: Spec) -> Spec:
    """Refuses a spec that holds plan pairs, for a surface that takes none."""
    shape = getattr(spec, "shape", None)
    for name in ("start", "end", "center", "base"):
        point = getattr(shape or spec, name, ())
        point = point[0] if point and isinstance(point[0], tuple) else point
        if len(point) == 2:
            raise SettingsError(f"{name} is {point}; it must be three numbers. Only a grid takes pairs.")
    return spec


def checked_cost(name: str, value: object) -> float:
    cost, (least, most) = checked_number(name, value), COST_RANGE
    if not least <= cost <= most:
        raise SettingsError(f"{name} is {cost:g}; it must be from {least:g} to {most:g}. To ban a place, use avoid=.")
    return cost


def checked_flag(name: str, value: object) -> bool:
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise SettingsError(f"{name} is {reprlib.repr(value)}; it must be True or False.")


def is_crouch_area(spec: Spec | None, settings: BakeSettings | None) -> TypeGuard[AreaSpec]:
    """Whether it is the area that `crouch_height` made."""
    is_named = isinstance(spec, AreaSpec) and spec.name == CROUCH and isinstance(spec.shape, Faces)
    return bool(is_named and settings and settings.crouch_height)


def joined_areas(areas: Sequence[AreaSpec]) -> tuple[AreaSpec, ...]:
    """One area with the faces of them all, if there are any."""
    faces = [triangle for area in areas if isinstance(area.shape, Faces) for triangle in area.shape.triangles]
    return (replace(areas[0], shape=Faces(faces)),) if areas else ()
