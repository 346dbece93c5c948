"""The whole bake: `bake_tiles` runs phases 1 to 7, and `bake` stitches its tiles and filters their islands."""

import contextlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor

import numpy as np
from numpy.typing import ArrayLike

from navbake.baker.config import BakeConfig, make_bake_config, to_cells
from navbake.baker.filter_islands import filter_islands
from navbake.baker.input.components import find_components
from navbake.baker.input.faces import make_faces
from navbake.baker.input.solids import mark_solids
from navbake.baker.no_ground import no_ground_error
from navbake.baker.options import checked_agent, checked_areas, checked_executor, checked_settings, checked_workers
from navbake.baker.stitch import stitch
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tile import BakedTile, keep_freed_memory
from navbake.baker.tiling.cache import TileCache
from navbake.baker.tiling.schedule import Progress, run_tiles
from navbake.baker.tiling.split import split_in_tiles
from navbake.errors import BakeError, MeshError, SettingsError
from navbake.jit.records import Records
from navbake.level.level import Level
from navbake.level.load_level import LevelSource, as_level
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import MeshData
from navbake.polymesh.validate.validate import validate
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats
from navbake.support.atomic_write import FilePath
from navbake.support.progress import progress_bar

_FARTHEST_CELL = 1 << 30


def bake(
    level: LevelSource,
    agent: Agent | None = None,
    *,
    cell_size: float | None = None,
    cell_height: float | None = None,
    bounds: ArrayLike | None = None,
    seeds: ArrayLike | None = (),
    min_island_area: float = 0.0,
    two_sided: bool = False,
    max_gap: float | None = None,
    roughness: float = 0.0,
    solids: bool = True,
    up: str | None = None,
    scale: float = 1.0,
    areas: Mapping[str, float] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    tile_cache: TileCache | FilePath | None = None,
    progress: Progress | bool | None = None,
) -> NavMesh:
    """Bakes the ground on which the agent's centre can stand.

    Args:
        level: A `Level`, the path of a level file, or a trimesh mesh or scene.
        agent: Who walks on it. By default, `Agent()`.
        cell_size: Side of a voxel column. By default half the radius, which is exact; at radius 0, height / 20.
        cell_height: How far the surface may lie above or below the ground. By default, height / 200.
        bounds: The lowest and highest corner of a box that the mesh is cut to.
        seeds: Points on the ground. Only the islands that they are on are kept.
        min_island_area: Islands with less area in plan are dropped.
        two_sided: Walk on faces of either winding.
        max_gap: Cracks and holes up to this wide are ground. By default half the radius; at most twice the radius.
        roughness: For scans: how far the ground may lie above or below the smooth ground that it stands for.
        solids: Drop the ground inside closed solids.
        up: For a path or a trimesh object, the axis that points up: "y", the default, or "z".
        scale: For a path or a trimesh object, multiplies every coordinate.
        areas: Costs by pattern. The faces whose names match become an area, which is named by the pattern.
        workers: Threads to use. By default, one for each core. The mesh does not depend on it.
        executor: Runs the tiles instead of navbake's own threads: any `concurrent.futures` executor, or a Dask client.
            Set `workers` to its size, so that a small level is split among them all.
        tile_cache: A folder, or a `TileCache`. Tiles that it holds are not baked again, and new ones are added.
        progress: True for a bar on standard error, or a function of the tiles done and the tiles in all.

    Raises:
        BakeError: There is no walkable ground. The message gives the likely cause.
    """
    agent, workers = checked_agent(agent), checked_workers(workers)
    cells = {"cell_size": cell_size, "cell_height": cell_height}
    ground = {"two_sided": two_sided, "max_gap": max_gap, "roughness": roughness, "solids": solids}
    kept = {"bounds": bounds, "seeds": seeds, "min_island_area": min_island_area}
    settings = checked_settings(agent, cells | ground | kept)
    executor = checked_executor(executor)
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise SettingsError(f"progress is {progress!r}; it must be True, False or a function of (done, total).")
    level = as_level(level, up, scale)
    cache = tile_cache if isinstance(tile_cache, TileCache | None) else TileCache(tile_cache)
    named_areas = checked_areas(level, areas)
    watch = Stopwatch()
    tiles = bake_tiles(level, agent, settings, workers, executor, cache, progress, watch)
    if not any(len(tile.corners) for tile in tiles):
        raise no_ground_error(level, agent, settings)
    data = filter_islands(stitch(tiles, agent, settings), level.up, agent, settings)
    watch.lap("stitch")
    _check(data)
    watch.lap("validate")
    mesh = NavMesh(
        data, up=level.up, agent=agent, settings=settings, source_hash=level.source_hash(), timings=watch.seconds
    )
    with mesh.changes():
        for shape, cost, name in named_areas:
            mesh.add_area(shape, cost, name)
    return mesh


def bake_tiles(
    level: Level,
    agent: Agent,
    settings: BakeSettings,
    workers: int = 1,
    executor: Executor | None = None,
    cache: TileCache | None = None,
    progress: Progress | bool | None = None,
    watch: Stopwatch | None = None,
) -> list[BakedTile]:
    """Bakes every tile that has walkable faces, in the order that `stitch` takes. The arguments are not checked."""
    config, watch = make_bake_config(agent, settings), watch or Stopwatch()
    keep_freed_memory()
    tiles = split_in_tiles(_prepare_faces(level, settings, config), _bounds_in_cells(level, settings), config)
    watch.lap("faces")
    with progress_bar() if progress is True else contextlib.nullcontext(progress or None) as report:
        baked = run_tiles(tiles, workers, executor, cache, report)
    watch.lap_parallel(_seconds_per_stage(baked))
    return baked


def _prepare_faces(level: Level, settings: BakeSettings, config: BakeConfig) -> Records:
    farthest = float(np.abs(level.vertices).max(initial=0))
    if farthest > _FARTHEST_CELL * settings.cell_size:
        raise BakeError(
            f"The level has a vertex {farthest:.3g} from the origin; at a cell size of {settings.cell_size:g} the "
            f"limit is {_FARTHEST_CELL * settings.cell_size:.3g}. Check its units, or remove the stray vertex."
        )
    points = to_cells(level.vertices, level.up, settings.cell_size)
    faces, corner_keys = make_faces(points, level.faces, level.unwalkable, config, settings.two_sided)
    return mark_solids(faces, *find_components(faces, corner_keys), config)


def _check(data: MeshData) -> None:
    try:
        validate(data)
    except MeshError as error:
        raise BakeError(
            "The baked mesh is not valid. This is a fault in navbake; a slightly different cell size avoids it. "
            f"{error}"
        ) from error


def _bounds_in_cells(level: Level, settings: BakeSettings) -> Floats:
    if settings.bounds is None:
        return np.array([[-np.inf] * 3, [np.inf] * 3])
    return np.sort(to_cells(np.array(settings.bounds), level.up, settings.cell_size), axis=0)


def _seconds_per_stage(tiles: Sequence[BakedTile]) -> dict[str, float]:
    stages = dict.fromkeys(stage for tile in tiles for stage in tile.seconds)
    return {stage: sum(tile.seconds.get(stage, 0.0) for tile in tiles) for stage in stages} or {"tile cache": 1.0}
