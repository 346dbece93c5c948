"""The shapes of obstacles and areas. They are immutable, compare by value, and are in the level's own frame."""

import math
import reprlib
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.settings import LARGEST_COORDINATE, Point, checked_choice, checked_number
from navbake.support.arrays import Floats

Ring = tuple[tuple[float, float], ...]


@dataclass(frozen=True, init=False)
class Shape:
    """A `Box`, `Cylinder`, `Prism` or `Faces`."""

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


def with_values(shape: Shape, **checked: object) -> Shape:
    """A copy with some fields replaced. The values are not checked again."""
    other = object.__new__(type(shape))
    vars(other).update(vars(shape), **checked)
    return other


class CarveShape(NamedTuple):
    """A shape that is carved into a surface: an obstacle if it blocks, and an area if not."""

    shape: Shape
    blocks: bool
    marks: bool = False
    """On a mesh, an obstacle then keeps the ground that it would remove, and marks it as an area does."""
    margin: float = 0.0
    """How far beyond its shape an area of faces reaches, on a mesh."""


@dataclass(frozen=True, init=False)
class Box(Shape):
    """`half_extents` run along the level's x, y and z. `yaw` then turns it about the up axis, in degrees, by the
    right-hand rule. For a grid, `center` and `half_extents` may both be plan pairs."""

    center: Point
    half_extents: Point
    yaw: float

    def __init__(self, center: ArrayLike, half_extents: ArrayLike, yaw: float = 0.0) -> None:
        halves = _point("half_extents", half_extents)
        if min(halves) <= 0:
            raise SettingsError(f"half_extents is {halves}; each must be above 0.")
        self._set(center=_point("center", center), half_extents=halves, yaw=_number("yaw", yaw))
        if len(self.center) != len(halves):
            raise SettingsError(f"center is {self.center} and half_extents is {halves}; give three numbers for each.")


@dataclass(frozen=True, init=False)
class Cylinder(Shape):
    """Upright. `base` is the centre of its bottom; for a grid, it may be a plan pair."""

    base: Point
    radius: float
    height: float

    def __init__(self, base: ArrayLike, radius: float, height: float) -> None:
        radius, height = (checked_number(*named) for named in (("radius", radius), ("height", height)))
        self._set(base=_point("base", base), radius=_number("radius", radius), height=_number("height", height))


@dataclass(frozen=True, init=False)
class Prism(Shape):
    """An outline in plan, between two heights. The outline is plan pairs, or a shapely polygon, which may have holes.

    Plan pairs are (x, z) when Y is up, and (x, y) when Z is up.
    """

    outline: Ring
    bottom: float
    top: float
    holes: tuple[Ring, ...]

    def __init__(self, outline: Any, bottom: float, top: float, holes: Any = ()) -> None:
        import shapely

        if isinstance(outline, shapely.Geometry):
            if not isinstance(outline, shapely.Polygon):
                raise SettingsError(f"outline is a {outline.geom_type}; it must be one polygon. Add a prism for each.")
            outline, holes = shapely.get_coordinates(outline.exterior), map(shapely.get_coordinates, outline.interiors)
        if not np.iterable(holes):
            raise SettingsError(f"holes is {reprlib.repr(holes)}; it must be a list of outlines.")
        self._set(outline=_ring("outline", outline), holes=tuple(_ring("a hole", hole) for hole in holes))
        self._set(bottom=_number("bottom", bottom), top=_number("top", top))
        if self.bottom >= self.top:
            raise SettingsError(f"top is {self.top:g}; it must be above the bottom, which is {self.bottom:g}.")
        polygon = shapely.Polygon(self.outline, self.holes)
        if not polygon.is_valid:
            raise SettingsError(
                f"outline is no simple polygon ({shapely.is_valid_reason(polygon)}); give its points in order round it."
            )


@dataclass(frozen=True, init=False)
class Faces(Shape):
    """Triangles of a level, (n, 3, 3). As an area, they cover the ground that lies on them."""

    triangles: tuple[tuple[Point, Point, Point], ...]

    def __init__(self, triangles: ArrayLike) -> None:
        corners = _numbers("triangles", triangles, (-1, 3, 3), "one or more triangles, (n, 3, 3)").tolist()
        self._set(triangles=tuple(tuple(map(tuple, triangle)) for triangle in corners))

    def __repr__(self) -> str:
        return f"<Faces: {len(self.triangles)} triangles>"


_KINDS: dict[str, type[Shape]] = {"box": Box, "cylinder": Cylinder, "prism": Prism, "faces": Faces}


def moved_shape(shape: Shape, offset: Floats, up: str) -> Shape:
    if isinstance(shape, Prism):
        plan, rise = offset[[0, 2 if up == "y" else 1]], offset["xyz".index(up)]
        return Prism(shape.outline + plan, shape.bottom + rise, shape.top + rise, [each + plan for each in shape.holes])
    first = fields(shape)[0].name
    return shape_from_json(shape_to_json(shape) | {first: (getattr(shape, first) + offset).tolist()})


def shape_to_json(shape: Shape) -> dict[str, Any]:
    kind = next(name for name, known in _KINDS.items() if isinstance(shape, known))
    return {"kind": kind} | {field.name: getattr(shape, field.name) for field in fields(_KINDS[kind])}


def shape_from_json(values: Any) -> Shape:
    kind = checked_choice("A shape's kind", values.get("kind") if isinstance(values, dict) else None, _KINDS)
    names = [field.name for field in fields(_KINDS[kind])]
    if not set(names) <= set(values):
        raise SettingsError(f"A {kind} has {', '.join(map(str, values))}; it needs {', '.join(names)}.")
    return _KINDS[kind](**{name: values[name] for name in names})


def _numbers(name: str, given: Any, shape: tuple[int, ...], wanted: str) -> Floats:
    """An array of the given shape, in which -1 stands for any length but 0."""
    try:
        array = np.asarray(given)
    except (TypeError, ValueError):
        array = np.array(math.nan)
    fits = array.ndim == len(shape) and all(n in (size, -1) for size, n in zip(array.shape, shape, strict=True))
    if not (
        fits and array.size and array.dtype.kind in "iuf" and (np.abs(array.astype(float)) <= LARGEST_COORDINATE).all()
    ):
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must be {wanted}, and finite.")
    return array.astype(np.float64) + 0.0


def _number(name: str, given: Any) -> float:
    return float(_numbers(name, given, (), "a number"))


def _point(name: str, given: Any) -> tuple[float, ...]:
    point = tuple(_numbers(name, given, (-1,), "three numbers").tolist())
    if len(point) not in (2, 3):
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must be three numbers, and finite.")
    return point


def _ring(name: str, given: Any) -> Ring:
    """Without repeated points, so a closed ring and an open one are the same."""
    points = _numbers(name, given, (-1, 2), "a list of plan pairs")
    points = points[(points != np.roll(points, -1, axis=0)).any(axis=1)]
    if len(points) < 3:
        raise SettingsError(f"{name} has {len(points)} distinct points; it needs at least three.")
    return tuple((x, y) for x, y in points.tolist())
