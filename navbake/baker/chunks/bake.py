"""`bake_chunks`: bakes a world into a folder, a few chunks at a time."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from navbake.baker.chunks.grid import chunk_grid
from navbake.baker.chunks.ground import world_of
from navbake.baker.chunks.job import ChunkJob, ChunkSummary, bake_chunk, finished_before
from navbake.baker.chunks.sources import ChunkSource, ManyFiles, NamedObjects, OneLevel
from navbake.baker.dropped import warn_of_lost_ground
from navbake.baker.options import (
    checked_agent,
    checked_area_costs,
    checked_areas,
    checked_chunk_size,
    checked_execution,
    checked_settings,
)
from navbake.baker.pipeline import bake
from navbake.baker.tiling.schedule import MAX_WAITING_FACES, Execution, reporter, run_jobs
from navbake.errors import FileError
from navbake.formats.nav.chunks import LEVEL_NAME, ChunkEntry, WorldIndex, chunk_file, chunk_files, write_index
from navbake.formats.nav.container import is_nav_file
from navbake.formats.nav.live import LiveContents
from navbake.formats.nav.mesh import MeshContents, encode_nav
from navbake.level.level import Level
from navbake.level.load_level import LevelFiles, LevelSource, are_paths, as_level, level_files
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import no_polygons
from navbake.polymesh.stats import Stats, summed
from navbake.settings import Agent, BakeSettings
from navbake.shapes import Shape
from navbake.support.atomic_write import FilePath, checked_path, write_whole
from navbake.surface.backend import backend_of
from navbake.surface.ground_specs import ChunkKey, LoadedChunks
from navbake.surface.specs import AreaSpec, joined_areas

_MOST_MEASURED_BYTES = 16 << 20
"""Of the chunks of a world that is loaded once, for the statistics in its index. A larger one is never held."""


class WorldFeatures(NamedTuple):
    """What a world has beside its ground."""

    adder: Callable[[Level | None], Callable[[NavMesh], None]]
    """Given a level with the named objects, it checks their shapes, and returns what adds all to the world."""
    objects: NamedObjects
    links: Sequence[Mapping[str, Any]] = ()
    """Those that the seeds follow, as keywords of `add_link`."""


class BakedWorld(NamedTuple):
    files: list[Path]
    reused: int
    """The chunks that an earlier run had finished."""
    polygons: int
    area: float
    """This and the polygons include the islands that the index leaves out."""


def bake_chunks(
    level: LevelSource, agent: Agent | None, folder: FilePath, chunk_size: float = 256.0, **keywords: Any
) -> list[Path]:
    """Bakes a world into a folder of square chunks, for `load(folder)`, and returns the chunks' files.

    Run again, it keeps each chunk that is already right, so a killed bake resumes.

    Args:
        level: What `bake` takes. Given a list of files, it holds only those that touch the chunks in hand; the workers
            of an executor must then be able to read them.
        agent: Who walks on it, or None for `Agent()`.
        folder: It is made if need be. Chunks of an earlier bake that are no longer part of the world are deleted.
        chunk_size: The side of a chunk in the level's units, to within a few cells.
        keywords: Those of `bake`. `progress` counts chunks.
    """
    inspect.signature(bake).bind(level, agent, **keywords)
    agent, costs = checked_agent(agent), checked_area_costs(keywords.get("areas"))
    settings, up, scale = checked_settings(agent, keywords), keywords.get("up"), keywords.get("scale", 1.0)
    execution = checked_execution(keywords)

    def area_adder(named: Level | None) -> Callable[[NavMesh], None]:
        return partial(_add_areas, checked_areas(named, costs) if named else [])

    files = level_files(level, "y" if up is None else up, scale) if are_paths(level) else None
    source = files if files and reads_by_chunk(files, settings) else as_level(level, up, scale)
    features = WorldFeatures(area_adder, NamedObjects(tuple(costs)))
    return bake_world(source, agent, settings, execution, folder, chunk_size, features).files


def _add_areas(areas: Iterable[tuple[Shape, float, str]], world: NavMesh) -> None:
    for area in areas:
        world.add_area(*area)


def reads_by_chunk(files: LevelFiles, settings: BakeSettings) -> bool:
    """A live world keeps its whole level."""
    return len(files.paths) > 1 and not settings.live


def bake_world(
    level: Level | LevelFiles,
    agent: Agent,
    settings: BakeSettings,
    execution: Execution,
    folder: FilePath,
    chunk_size: float,
    features: WorldFeatures,
) -> BakedWorld:
    """`bake_chunks`, with checked arguments."""
    grid = chunk_grid(agent, settings, checked_chunk_size(settings, chunk_size))
    folder = _made_folder(folder)
    source: ChunkSource
    if isinstance(level, Level):
        source = OneLevel(level, agent, settings, grid, features.objects)
    else:
        source = ManyFiles(level, agent, settings, grid, features.objects, partial(_mapped, execution))
    add_features = features.adder(source.named)  # A mistake must not wait for the bake.
    contents = MeshContents(no_polygons(), source.world.up, agent, settings, source.source_hash)
    index = WorldIndex(folder, contents, grid.tile_size, grid.chunk_tiles, 1.0, {})
    summaries, reused = _bake_all(source, folder, execution)
    index = _with_chunks(index, source, summaries)
    if settings.seeds or settings.min_island_area:
        from navbake.baker.chunks.islands import filter_world  # It loads scipy.

        index = filter_world(index, settings, features.links)
    if settings.live:
        parts = encode_nav(contents._replace(source=LiveContents({}, grid.tile_size, source.level)))
        write_whole(folder / LEVEL_NAME, parts)
        index = index._replace(level_checksum=parts[-1].hex())
    index = _with_features(index, add_features)
    write_index(index, _stats_if_small(index))
    _delete_leftovers(index)
    polygons, area = sum(each.polygons for each in summaries.values()), sum(each.area for each in summaries.values())
    return BakedWorld([chunk_file(folder, key) for key in index.chunks], reused, polygons, area)


def _made_folder(given: FilePath) -> Path:
    if given == "":
        raise FileError("The folder's name is empty. Name a folder for the chunks.")
    folder = checked_path(given)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot keep chunks in {folder}: {error.strerror}. Name a folder.") from error
    return folder


def _mapped(execution: Execution, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Each item counts as the largest job, so that few are in hand at once."""
    return run_jobs(work, ((item, MAX_WAITING_FACES) for item in items), execution.workers, execution.executor)


def _bake_all(source: ChunkSource, folder: Path, execution: Execution) -> tuple[dict[ChunkKey, ChunkSummary], int]:
    """Each chunk is written as soon as it is baked. Also returns how many were there already."""
    summaries: dict[ChunkKey, ChunkSummary] = {}
    baked: list[ChunkKey] = []
    with reporter(execution.progress, "chunks") as report:

        def finish(key: ChunkKey, summary: ChunkSummary) -> None:
            summaries[key] = summary
            if report:
                report(len(summaries), len(source.keys))

        def jobs() -> Iterator[ChunkJob]:
            for job in map(source.job, range(len(source.keys))):
                if summary := finished_before(job, chunk_file(folder, job.key)):
                    finish(job.key, summary)
                else:
                    baked.append(job.key)
                    yield job

        for number, (summary, content) in _mapped(execution, partial(bake_chunk, cache=execution.cache), jobs()):
            if content:
                write_whole(chunk_file(folder, baked[number]), [content])
            finish(baked[number], summary)
    return dict(sorted(summaries.items())), len(summaries) - len(baked)


def _with_chunks(index: WorldIndex, source: ChunkSource, summaries: Mapping[ChunkKey, ChunkSummary]) -> WorldIndex:
    area = sum(summary.area for summary in summaries.values())
    dropped = summed([each for summary in summaries.values() for each in summary.dropped], area)
    in_solids = next(iter(dropped), None)
    if not area:
        raise source.no_ground(in_solids)
    warn_of_lost_ground(source.level, source.world.agent, source.world.settings, in_solids)
    chunks = {key: ChunkEntry(summary.checksum) for key, summary in summaries.items() if summary.checksum}
    reach = max(summary.reach for summary in summaries.values())
    low = joined_areas([spec for each in summaries.values() for spec in each.specs if isinstance(spec, AreaSpec)])
    return index._replace(contents=index.contents._replace(specs=low, dropped=dropped), reach=reach, chunks=chunks)


def _with_features(index: WorldIndex, add_features: Callable[[NavMesh], None]) -> WorldIndex:
    world = world_of(index, stream=True)
    with world.changes():
        add_features(world)
    specs = tuple(spec for spec in backend_of(world).specs() if not isinstance(spec, LoadedChunks))
    return index._replace(contents=index.contents._replace(specs=specs))


def _stats_if_small(index: WorldIndex) -> Stats | None:
    size = sum(chunk_file(index.folder, key).stat().st_size for key in index.chunks)
    return world_of(index, stream=False).stats() if size <= _MOST_MEASURED_BYTES else None


def _delete_leftovers(index: WorldIndex) -> None:
    """The files of an earlier bake that the index does not list."""
    files = [file for key, file in chunk_files(index.folder).items() if key not in index.chunks]
    for file in filter(is_nav_file, files if index.level_checksum else [*files, index.folder / LEVEL_NAME]):
        file.unlink()
