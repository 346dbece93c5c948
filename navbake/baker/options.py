"""Checks the keywords of `bake`, and fills in their defaults."""

import reprlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, cast

import numpy as np

from navbake.baker.config import EXACT_RADIUS
from navbake.errors import SettingsError
from navbake.level.level import Level
from navbake.settings import Agent, BakeSettings, Point, as_point, checked_count, checked_number
from navbake.shapes import Faces
from navbake.support.arrays import Floats
from navbake.support.threads import usable_cores
from navbake.support.warn import warn

_MAX_CELLS_PER_RADIUS = 100
"""Beyond this a tile, which grows with its border, outgrows exact arithmetic on the lattice."""


def checked_agent(agent: object) -> Agent:
    if agent is None:
        return Agent()
    if not isinstance(agent, Agent):
        raise SettingsError(f"agent is {agent!r}; it must be an Agent, such as Agent(radius=0.3, height=1.8).")
    return agent


def checked_settings(
    agent: Agent, cell_size: Any, cell_height: Any, bounds: Any, seeds: Any, min_island_area: Any, two_sided: Any
) -> BakeSettings:
    if not isinstance(two_sided, bool | np.bool_):
        raise SettingsError(f"two_sided is {two_sided!r}; it must be True or False.")
    return BakeSettings(
        cell_size=_cell_size(agent, cell_size),
        cell_height=agent.height / 200 if cell_height is None else checked_number("cell_height", cell_height),
        bounds=None if bounds is None else _bounds(bounds),
        seeds=() if seeds is None else tuple(map(as_point, _points("seeds", seeds, "a list of points (x, y, z)"))),
        min_island_area=checked_number("min_island_area", min_island_area, allow_zero=True),
        two_sided=bool(two_sided),
    )


def checked_workers(workers: object) -> int:
    return usable_cores() if workers is None else checked_count("workers", workers, 1)


def checked_executor(executor: Any) -> Executor | None:
    if isinstance(executor, type):
        raise SettingsError(f"executor is the class {executor.__name__}; give an instance, as {executor.__name__}().")
    if hasattr(executor, "get_executor"):  # A Dask client, whose own futures are not those of concurrent.futures.
        executor = executor.get_executor(pure=False)
    if executor is not None and not hasattr(executor, "submit"):
        raise SettingsError(f"executor is {executor!r}; it must be a concurrent.futures executor.")
    return cast(Executor | None, executor)


def _cell_size(agent: Agent, given: object) -> float:
    if given is None:
        return agent.radius / 2 if agent.radius else agent.height / 20
    size = checked_number("cell_size", given)
    if agent.radius > _MAX_CELLS_PER_RADIUS * size:
        raise SettingsError(
            f"cell_size is {size:g}; it must be at least {agent.radius / _MAX_CELLS_PER_RADIUS:g}, a hundredth of "
            f"the radius. The radius is already exact at {agent.radius / 2:g}."
        )
    if 0 < agent.radius / size < EXACT_RADIUS:
        warn(
            f"A cell size of {size:g} is too coarse for a radius of {agent.radius:g}. The mesh is safe, but it may "
            f"stop a cell short of walls and lose narrow gaps. A cell size of {agent.radius / 2:g} is exact."
        )
    return size


def _bounds(given: object) -> tuple[Point, Point]:
    wanted = "two corners ((x, y, z), (x, y, z)), the first under the second on every axis"
    corners = _points("bounds", given, wanted)
    if len(corners) != 2 or (corners[0] >= corners[1]).any():
        raise SettingsError(f"bounds is {given!r}; it must be {wanted}.")
    return as_point(corners[0]), as_point(corners[1])


def _points(name: str, given: object, wanted: str) -> Floats:
    try:
        points = np.atleast_2d(np.array(given, np.float64))
    except (TypeError, ValueError, OverflowError):
        points = np.full((1, 1), np.nan)
    if points.size and (points.shape[1:] != (3,) or not np.isfinite(points).all()):
        raise SettingsError(f"{name} is {given!r}; it must be {wanted}, in finite numbers.")
    return points.reshape(-1, 3)


def named_faces(level: Level, patterns: str | Sequence[str]) -> Faces:
    return Faces(level.vertices[level.faces[level.matching(patterns, option="area")]])


def checked_areas(level: Level, areas: object) -> list[tuple[Faces, float, str]]:
    """The shape, cost and name of each, from a mapping of patterns to costs."""
    if areas is None:
        return []
    if not isinstance(areas, Mapping) or not all(isinstance(pattern, str) for pattern in areas):
        raise SettingsError(f"areas is {reprlib.repr(areas)}; it must map patterns to costs, such as {{'mud*': 4}}.")
    return [
        (named_faces(level, pattern), checked_number(f"The cost of {pattern!r}", cost), pattern)
        for pattern, cost in areas.items()
    ]
