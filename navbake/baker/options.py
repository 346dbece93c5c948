"""Checks the keywords of `bake`, and fills in their defaults."""

import reprlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from navbake.baker.config import EXACT_RADIUS
from navbake.errors import SettingsError
from navbake.level.level import Level
from navbake.settings import (
    Agent,
    BakeSettings,
    Jumps,
    Point,
    as_point,
    checked_count,
    checked_crouch_height,
    checked_flag,
    checked_max_radius,
    checked_number,
    default_cell_height,
)
from navbake.shapes import Faces
from navbake.support.arrays import Floats
from navbake.support.threads import usable_cores
from navbake.support.warn import warn
from navbake.surface.specs import checked_cost

if TYPE_CHECKING:
    from navbake.baker.tiling.schedule import Execution

_MAX_CELLS_PER_RADIUS = 100
"""Beyond this a tile, which grows with its border, outgrows exact arithmetic on the lattice."""
_CHUNK_CELLS = 8, 1 << 16
"""The least and the most cells along a side of a chunk."""


def checked_agent(agent: object) -> Agent:
    if agent is None:
        return Agent()
    if not isinstance(agent, Agent):
        raise SettingsError(f"agent is {agent!r}; it must be an Agent, such as Agent(radius=0.3, height=1.8).")
    return agent


def checked_settings(agent: Agent, keywords: Mapping[str, Any]) -> BakeSettings:
    """The settings that some keywords of `bake` give. Keywords that are not settings are skipped."""
    cell_size = _cell_size(agent, keywords.get("cell_size"))
    cell_height, bounds, seeds = map(keywords.get, ("cell_height", "bounds", "seeds"))
    roughness = _roughness(agent, keywords.get("roughness", 0))
    if keywords.get("live") and keywords.get("crouch_height") is not None:
        raise SettingsError(
            "crouch_height cannot go with live: the area 'crouch' would not follow the geometry. Leave one of them out."
        )
    default_height = default_cell_height(agent, roughness)
    return BakeSettings(
        cell_size=cell_size,
        cell_height=default_height if cell_height is None else checked_number("cell_height", cell_height),
        bounds=None if bounds is None else _bounds(bounds),
        seeds=() if seeds is None else tuple(map(as_point, _points("seeds", seeds, "a list of points (x, y, z)"))),
        min_island_area=checked_number("min_island_area", keywords.get("min_island_area", 0), allow_zero=True),
        two_sided=checked_flag("two_sided", keywords.get("two_sided", False)),
        max_gap=_max_gap(agent, cell_size, keywords.get("max_gap")),
        roughness=roughness,
        solids=checked_flag("solids", keywords.get("solids", True)),
        jumps=_jumps(keywords.get("jumps")),
        live=checked_flag("live", keywords.get("live", False)),
        max_radius=checked_max_radius(agent, keywords.get("max_radius")),
        crouch_height=checked_crouch_height(agent, keywords.get("crouch_height")),
    )


def checked_chunk_size(settings: BakeSettings, given: object) -> float:
    """Also refuses the settings that a world of chunks cannot have."""
    size, (least, most) = checked_number("chunk_size", given), _CHUNK_CELLS
    if not least <= size / settings.cell_size <= most:
        raise SettingsError(
            f"chunk_size is {size:g}; it is a length in the level's units, and at this cell size must be from "
            f"{least * settings.cell_size:g} to {most * settings.cell_size:g}."
        )
    if settings.live and (settings.seeds or settings.min_island_area):
        raise SettingsError(
            "A live world of chunks cannot have seeds or min_island_area: each change would have to read every chunk. "
            "Leave those out, or live."
        )
    return size


def checked_workers(workers: object) -> int:
    return usable_cores() if workers is None else checked_count("workers", workers, 1)


def checked_execution(keywords: Mapping[str, Any]) -> "Execution":
    """Where some keywords of `bake` make it run. Other keywords are skipped."""
    from navbake.baker.tiling.cache import TileCache  # These load numba, which a check of the settings must not.
    from navbake.baker.tiling.schedule import Execution

    tile_cache, progress = keywords.get("tile_cache"), keywords.get("progress")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise SettingsError(f"progress is {progress!r}; it must be True, False or a function of (done, total).")
    workers, executor = checked_workers(keywords.get("workers")), _executor(keywords.get("executor"))
    cache = tile_cache if isinstance(tile_cache, TileCache | None) else TileCache(tile_cache)
    return Execution(workers, executor, cache, progress)


def _executor(executor: Any) -> Executor | None:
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


def _max_gap(agent: Agent, cell_size: float, given: object) -> float | None:
    if given is None:
        return None
    gap, widest = checked_number("max_gap", given, allow_zero=True), max(2 * agent.radius, cell_size)
    if gap > widest:
        raise SettingsError(
            f"max_gap is {gap:g}; it must be at most {widest:g}, the larger of the agent's width and the cell size. "
            "Cross a wider gap by a link."
        )
    return gap


def _roughness(agent: Agent, given: object) -> float:
    roughness = checked_number("roughness", given, allow_zero=True)
    if roughness > agent.height / 4:
        raise SettingsError(
            f"roughness is {roughness:g}; it must be at most {agent.height / 4:g}, a quarter of the agent's height. "
            "It is a length, in the level's units."
        )
    return roughness


def _jumps(given: object) -> Jumps | None:
    if not isinstance(given, Jumps | None):
        raise SettingsError(f"jumps is {reprlib.repr(given)}; it must be such as Jumps(drop=4, gap=2.5, rise=1.2).")
    return None if given == Jumps() else given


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
    return [(named_faces(level, pattern), cost, pattern) for pattern, cost in checked_area_costs(areas).items()]


def checked_area_costs(areas: object) -> dict[str, float]:
    if areas is None:
        return {}
    if not isinstance(areas, Mapping) or not all(isinstance(pattern, str) for pattern in areas):
        raise SettingsError(f"areas is {reprlib.repr(areas)}; it must map patterns to costs, such as {{'mud*': 4}}.")
    return {pattern: checked_cost(f"The cost of {pattern!r}", cost) for pattern, cost in areas.items()}
