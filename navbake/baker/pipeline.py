"""The whole bake: `bake` checks its arguments, and `bake_level` runs the phases."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from numpy.typing import ArrayLike

from navbake.baker.config import bounds_in_cells, make_bake_config
from navbake.baker.crouch import crouch_areas
from navbake.baker.dropped import dropped_in_solids, warn_of_lost_ground
from navbake.baker.filter_islands import filter_islands
from navbake.baker.input.prepare import prepare_faces
from navbake.baker.jumps import JumpBaker
from navbake.baker.live.live_level import LiveLevel
from navbake.baker.no_ground import no_ground_error
from navbake.baker.options import checked_agent, checked_areas, checked_execution, checked_settings
from navbake.baker.stitch import outlines_by_key, tiles_by_key
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tile import BakedTile, keep_freed_memory
from navbake.baker.tiling.cache import TileCache
from navbake.baker.tiling.schedule import Execution, Progress, run_tiles
from navbake.baker.tiling.split import LevelTiles, split_in_tiles
from navbake.baker.valid_mesh import stitch_valid
from navbake.formats.nav.live import LiveContents
from navbake.formats.nav.mesh import MeshContents
from navbake.level.level import Level
from navbake.level.load_level import LevelSource, as_level
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.ground import tiled_ground
from navbake.polymesh.seams import seam_limits
from navbake.polymesh.select import xy_areas
from navbake.settings import Agent, BakeSettings, Jumps
from navbake.support.atomic_write import FilePath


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
    jumps: Jumps | None = None,
    live: bool = False,
    max_radius: float | None = None,
    crouch_height: float | None = None,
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
        cell_height: How far the surface may lie above or below the ground. By default height / 200, or roughness / 2.
        bounds: The lowest and highest corner of a box that the mesh is cut to.
        seeds: Points on the ground. Only the islands that they are on are kept.
        min_island_area: Islands with less area in plan are dropped.
        two_sided: Walk on faces of either winding.
        max_gap: Cracks and holes up to this wide are ground. By default half the radius; at most twice the radius.
        roughness: For scans: how far the ground may lie above or below the smooth ground that it stands for.
        solids: Drop the ground inside closed solids.
        jumps: Adds a link for every drop, jump and climb within these limits that the body can make.
        live: Keep the level's triangles, also in the .nav file, for `add_geometry` and `select_geometry`.
        max_radius: Queries and crowds then take any radius from the agent's up to this, and keep it exactly.
        crouch_height: Keep ground with this much headroom. Where the agent cannot stand, it is the area "crouch".
        up: For a path or a trimesh object, the axis that points up: "y", the default, or "z".
        scale: Multiplies every coordinate.
        areas: Costs by pattern. The faces whose names match become an area, which is named by the pattern.
        workers: Threads to use. By default, one for each core. The mesh does not depend on it.
        executor: Runs the tiles instead of navbake's own threads: any `concurrent.futures` executor, or a Dask client.
            Set `workers` to its size, so that a small level is split among them all.
        tile_cache: A folder, or a `TileCache`. Tiles that it holds are not baked again, and new ones are added.
        progress: True for a bar on standard error, or a function of the tiles done and the tiles in all.

    Raises:
        BakeError: There is no walkable ground. The message gives the likely cause.
    """
    cells = {"cell_size": cell_size, "cell_height": cell_height}
    ground = {"two_sided": two_sided, "max_gap": max_gap, "roughness": roughness, "solids": solids}
    kept = {"bounds": bounds, "seeds": seeds, "min_island_area": min_island_area}
    bodies = {"max_radius": max_radius, "crouch_height": crouch_height}
    agent = checked_agent(agent)
    settings = checked_settings(agent, cells | ground | kept | bodies | {"jumps": jumps, "live": live})
    execution = checked_execution(
        {"workers": workers, "executor": executor, "tile_cache": tile_cache, "progress": progress}
    )
    level = as_level(level, up, scale)
    named_areas = checked_areas(level, areas)
    mesh = bake_level(level, agent, settings, execution)
    with mesh.changes():
        for shape, cost, name in named_areas:
            mesh.add_area(shape, cost, name)
    return mesh


def bake_level(
    level: Level, agent: Agent, settings: BakeSettings, execution: Execution, links: Iterable[Mapping[str, Any]] = ()
) -> NavMesh:
    """`bake`, with checked arguments. The seeds follow the links, which are keywords of `add_link`, and not added."""
    config, watch = make_bake_config(agent, settings), Stopwatch()
    keep_freed_memory()
    prepared = prepare_faces(level, settings, config)
    # The tiles of a live mesh must not depend on what is in it.
    tiles = (LevelTiles if settings.live else split_in_tiles)(
        prepared.faces, bounds_in_cells(settings, level.up), config
    )
    watch.lap("faces")
    baked = run_tiles(tiles, execution)
    watch.lap_parallel(_seconds_per_stage(baked))
    data = stitch_valid(tiles, baked, level.up, agent, settings, watch)
    area = float(xy_areas(data).sum()) if data else 0.0
    in_solids = dropped_in_solids(level, prepared, tiles, baked, settings.cell_size, area)
    if data is None:
        raise no_ground_error(level, agent, settings, in_solids)
    warn_of_lost_ground(level, agent, settings, in_solids)
    contents = MeshContents(data, level.up, agent, settings, level.source_hash(), (), (in_solids,) if in_solids else ())
    outlines = outlines_by_key(tiles, baked, settings)
    polygons = tiles_by_key(tiles, baked, settings, level.up) if settings.live or settings.jumps else {}
    if settings.jumps:
        watch.lap("stitch")
        ground = tiled_ground(polygons, seam_limits(agent, settings), level.up == "y")
        baker = JumpBaker(agent, settings, tiles.config)
        outlines = baker.with_jumps(outlines, ground, polygons, prepared.faces, execution)
        if settings.bounds and not settings.live:
            outlines = baker.with_links_beyond(outlines, prepared.faces, level.up, execution)
        watch.lap("jumps")
    contents = contents._replace(outlines=outlines)
    if settings.live:
        saved = LiveContents(polygons, config.tile_size, level, tuple(links), outlines=outlines)
        contents = contents._replace(source=LiveLevel(contents._replace(source=saved), prepared))
    else:
        contents = filter_islands(contents, links)[0]
    watch.lap("stitch")
    if settings.crouch_height:
        contents = contents._replace(specs=crouch_areas(contents, tiles, execution))
        watch.lap("crouch")
    return NavMesh(**contents._asdict(), timings=watch.seconds)


def _seconds_per_stage(tiles: Sequence[BakedTile]) -> dict[str, float]:
    stages = dict.fromkeys(stage for tile in tiles for stage in tile.seconds)
    return {stage: sum(tile.seconds.get(stage, 0.0) for tile in tiles) for stage in stages} or {"tile cache": 1.0}
