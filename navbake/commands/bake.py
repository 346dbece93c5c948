"""`navbake bake`."""

import time
from argparse import BooleanOptionalAction, Namespace
from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import navbake as nb
from navbake.commands.bake_options import add_bake_options
from navbake.commands.cluster import check_address, cluster_keywords
from navbake.commands.early_checks import check_folder, check_plan
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, number
from navbake.commands.printing import hint, report, report_json, to_stderr
from navbake.commands.summary import near_miss_lines, summary_lines
from navbake.errors import SettingsError
from navbake.settings import checked_number
from navbake.support.file_watch import watched_by
from navbake.support.formatting import decimal

if TYPE_CHECKING:
    from navbake.analysis.explain.near_misses import NearMiss
    from navbake.project.baking import Baked
    from navbake.project.plan import BakePlan

SUMMARY = "Bake a level into a navigation mesh."


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="OUT.nav", help="default: the first level's name with .nav, in the current folder"
    )
    parser.add_argument(
        "--near-misses",
        action=BooleanOptionalAction,
        default=True,
        help="name the places that only just cut ground off (default: on)",
    )
    add_bake_options(parser, "bake only this agent of the TOML file; may be repeated")
    large = parser.add_argument_group("large worlds")
    text = "write a folder of square chunks of this side, which -o names; run it again to resume"
    large.add_argument("--chunk-size", type=number, metavar="N", help=text)
    large.add_argument("--tile-cache", metavar="FOLDER", help="keep baked tiles here, and redo only those that change")
    text = "the most that the tile cache may hold (default: 2048)"
    large.add_argument("--tile-cache-size", type=number, default=2048, metavar="MIB", help=text)
    large.add_argument("--scheduler", metavar="ADDRESS", help="bake the tiles on this Dask cluster")


def run(options: Namespace) -> int:
    from navbake.project.plan import make_plan

    plan = make_plan(options.levels, vars(options), options.agents)
    checked_number("--tile-cache-size", options.tile_cache_size)
    check_address(options.scheduler)
    if options.tile_cache is not None:
        check_folder("--tile-cache", options.tile_cache)
    if plan.chunk_size is not None:
        return _run_in_chunks(plan, options)
    for target in plan.targets:
        is_from_file = plan.file and options.output is None
        chooser = f"the agent {target.name!r}" if is_from_file else "-o"
        options.guard.declare(target.output, plan.inputs(), chooser, is_nav=True)
    check_plan(plan)

    from navbake.precompile.first_bake import compiling_in_parallel  # Slow to import, so mistakes are reported first.
    from navbake.project.baking import bake_plan

    cache = _tile_cache(options)
    bakes_tiles_here = options.scheduler is None and plan.grid is None
    with (
        cluster_keywords(options.scheduler) as execution,
        compiling_in_parallel() if bakes_tiles_here else nullcontext(),
    ):
        results = bake_plan(plan, hint, progress=True, tile_cache=cache, **execution)
    if cache:
        to_stderr(f"Tiles: {cache.reused} from the cache, {cache.baked} baked.")
    with writing_output():
        for result in results:
            options.guard.save(result.mesh, result.target.output)

    with_misses = [(result, _near_misses(result) if options.near_misses else None) for result in results]
    if not options.json:
        report(*(line for result, misses in with_misses for line in _lines(result, misses or [])))
    elif plan.file:
        report_json({"agents": {result.target.name: _document(result, misses) for result, misses in with_misses}})
    else:
        report_json(_document(*with_misses[0]))
    return 0


def _tile_cache(options: Namespace) -> "nb.TileCache | None":
    max_bytes = options.tile_cache_size * 2**20
    return None if options.tile_cache is None else nb.TileCache(options.tile_cache, max_bytes)


def _run_in_chunks(plan: "BakePlan", options: Namespace) -> int:
    """The guard is off: this writes only files with the names of chunks, and reads each before it replaces it."""
    if plan.grid is not None:
        raise SettingsError(f"{plan.file} is for a grid, which has no chunks. Leave out the chunk size.")
    chunk_size = checked_number("--chunk-size", plan.chunk_size)
    for target in plan.targets:
        check_folder("the output of a bake in chunks", target.output)
    check_plan(plan, chunk_size)

    from navbake.precompile.first_bake import compiling_in_parallel
    from navbake.project.baking import bake_plan_in_chunks

    documents, lines = {}, []
    with (
        cluster_keywords(options.scheduler) as execution,
        compiling_in_parallel() if options.scheduler is None else nullcontext(),
        watched_by(None),
    ):
        for target in plan.targets:
            folder, started = target.output, time.perf_counter()
            keywords = {"progress": True, "tile_cache": _tile_cache(options), **execution}
            world = bake_plan_in_chunks(plan, target, chunk_size, hint, **keywords)
            documents[target.name] = {"output": folder, **world._asdict(), "files": list(map(str, world.files))}
            lines += [
                f"Wrote {folder} in {time.perf_counter() - started:.2f} s",
                f"  chunks    {len(world.files):,}, of which {world.reused:,} were there already",
                f"  polygons  {world.polygons:,}",
                f"  area      {decimal(world.area)}",
            ]
    if options.json:
        report_json({"agents": documents} if plan.file else documents[plan.targets[0].name])
    else:
        report(*lines)
    return 0


def _near_misses(result: "Baked") -> list["NearMiss"]:
    if result.level is None or not isinstance(result.mesh, nb.NavMesh) or result.mesh.stats().islands < 2:
        return []
    from navbake.analysis.explain.near_misses import near_misses
    from navbake.navmesh.current_level import current_level

    return near_misses(current_level(result.mesh, result.level), result.mesh)


def _document(result: "Baked", misses: list["NearMiss"] | None) -> dict[str, Any]:
    summary = asdict(result.mesh.stats())
    return {"output": result.target.output, **summary, "near_misses": misses, "timings": result.timings}


def _lines(result: "Baked", misses: list["NearMiss"]) -> list[str]:
    stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in result.timings.items())
    heading = f"Wrote {result.target.output} in {sum(result.timings.values()):.2f} s"
    return [heading, *summary_lines(result.mesh.stats()), f"  seconds   {stages}", *near_miss_lines(misses)]
