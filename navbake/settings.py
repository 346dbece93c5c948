"""The agent, and the settings that a mesh was baked with."""

import math
import reprlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, Literal

from navbake.errors import NavbakeError, SettingsError

Up = Literal["y", "z"]
Point = tuple[float, float, float]

LARGEST_COORDINATE = 1e15
"""Beyond this, floats cannot tell points apart that are a tenth of a unit from each other."""


def checked_up(up: object) -> Up:
    """The up axis, in lower case."""
    if up in ("y", "Y"):
        return "y"
    if up in ("z", "Z"):
        return "z"
    raise SettingsError(f"up is {up!r}; it must be 'y' or 'z'.")


def checked_number(name: str, value: object, *, allow_zero: bool = False) -> float:
    """A finite float above zero, or at zero where that is allowed."""
    try:
        number = math.nan if isinstance(value, str | bytes | bool) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or number < 0 or (number == 0 and not allow_zero):
        raise SettingsError(f"{name} is {value!r}; it must be a number {'of 0 or more' if allow_zero else 'above 0'}.")
    return number


def checked_count(name: str, value: Any, least: int = 0, error: type[NavbakeError] = SettingsError) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise error(f"{name} is {reprlib.repr(value)}; it must be a whole number, {least} or more.")
    return int(value)


def checked_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool) and repr(value) not in ("np.True_", "np.False_"):  # Without importing numpy.
        raise SettingsError(f"{name} is {value!r}; it must be True or False.")
    return bool(value)


def checked_choice(
    name: str, value: object, choices: Collection[str], error: type[NavbakeError] = SettingsError
) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise error(f"{name} is {reprlib.repr(value)}; it must be one of {', '.join(choices)}.")
    return value


def as_point(point: Iterable[float]) -> Point:
    x, y, z = map(float, point)
    return x, y, z


@dataclass(frozen=True)
class Agent:
    """An upright cylinder that walks. Lengths are in the level's units."""

    radius: float = 0.5
    """Clearance kept from walls and ledges; 0 or more."""
    height: float = 2.0
    """Headroom needed above the ground; above 0."""
    climb: float = 0.5
    """Highest step taken, up or down; 0 or more, and under the height."""
    slope: float = 45.0
    """Steepest ground walked on, in degrees; 0 or more, and under 90."""

    def __post_init__(self) -> None:
        for field in fields(self):
            number = checked_number(field.name, getattr(self, field.name), allow_zero=field.name != "height")
            object.__setattr__(self, field.name, number)
        if self.slope >= 90:
            raise SettingsError(f"slope is {self.slope:g}; it must be an angle under 90 degrees.")
        if self.climb >= self.height:
            raise SettingsError(f"climb is {self.climb:g}; it must be under the agent's height of {self.height:g}.")


@dataclass(frozen=True)
class Jumps:
    """The moves that the agent can make off the ground. `bake` finds a link for each. Any of them may be 0."""

    drop: float = 0.0
    """The farthest fall."""
    gap: float = 0.0
    """The widest void, from ledge to ledge in plan."""
    rise: float = 0.0
    """The most that the feet go up."""

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, checked_number(field.name, getattr(self, field.name), allow_zero=True))


@dataclass(frozen=True)
class BakeSettings:
    """What shaped a baked mesh, with defaults filled in. Points are in the level's own frame."""

    cell_size: float
    """Side of a voxel column in plan."""
    cell_height: float
    """How far the surface may lie above or below the ground."""
    bounds: tuple[Point, Point] | None = None
    """Lowest and highest corner of the box that the mesh is cut to."""
    seeds: tuple[Point, ...] = ()
    """Only the ground that these points reach is kept."""
    min_island_area: float = 0.0
    """Islands with less area in plan are dropped."""
    two_sided: bool = False
    """Faces of either winding can be walked on."""
    max_gap: float | None = None
    """Cracks and holes up to this wide are ground. None stands for half the radius."""
    roughness: float = 0.0
    """How far the level's ground may lie above or below the smooth ground that it stands for."""
    solids: bool = True
    """The ground inside closed solids is dropped."""
    live: bool = False
    """The mesh keeps its level, so that geometry can come and go."""
    max_radius: float | None = None
    """Queries take any radius from the agent's up to this."""
    crouch_height: float | None = None
    """Ground with this much headroom is kept. Where the agent cannot stand upright, it is the area "crouch"."""
    jumps: Jumps | None = None
    """The limits of generated links."""


CROUCH = "crouch"
LEAST_TREAD = 1 / 8
"""A tread that is shallower than this fraction of the radius is no step."""


def crouching(agent: Agent, settings: BakeSettings) -> Agent:
    """The agent at its lowest, which is the one that decides what is ground."""
    return replace(agent, height=settings.crouch_height) if settings.crouch_height else agent


def checked_max_radius(agent: Agent, given: object) -> float | None:
    radius = None if given is None else checked_number("max_radius", given, allow_zero=True)
    if radius is not None and radius < agent.radius:
        raise SettingsError(
            f"max_radius is {radius:g}; it must be at least the agent's radius of {agent.radius:g}. Bake for the "
            "smallest body, and set max_radius to the radius of the largest."
        )
    return radius


def checked_crouch_height(agent: Agent, given: object) -> float | None:
    height = None if given is None else checked_number("crouch_height", given)
    if height is not None and not agent.climb < height <= agent.height:
        raise SettingsError(
            f"crouch_height is {height:g}; it must be above the agent's climb of {agent.climb:g}, and at most its "
            f"height of {agent.height:g}."
        )
    return height


def default_max_gap(agent: Agent, cell_size: float) -> float:
    return (agent.radius or cell_size) / 2


def max_gap_of(agent: Agent, settings: BakeSettings) -> float:
    return default_max_gap(agent, settings.cell_size) if settings.max_gap is None else settings.max_gap


def default_cell_height(agent: Agent, roughness: float) -> float:
    return max(agent.height / 200, roughness / 2)
