"""`navbake bake`."""

import time
from argparse import Namespace
from pathlib import Path

import navbake as nb
from navbake.commands.destination import check_destination
from navbake.commands.interrupt import writing_output
from navbake.commands.parsing import Parser, number, point
from navbake.commands.printing import report, report_json
from navbake.commands.summary import summary_document, summary_lines

SUMMARY = "Bake a level into a navigation mesh."


def add_arguments(parser: Parser) -> None:
    parser.add_argument("levels", nargs="+", metavar="LEVEL", help="OBJ, glTF, GLB, STL or PLY; several bake as one")
    parser.add_argument(
        "-o", "--output", metavar="OUT.nav", help="default: the first level's name with .nav, in the current folder"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one for each core)")

    agent, usual = parser.add_argument_group("the agent, in the level's units after --scale"), nb.Agent()
    for name, meaning in [
        ("radius", "clearance from walls and ledges"),
        ("height", "headroom needed"),
        ("climb", "highest step, up or down"),
        ("slope", "steepest ground, in degrees"),
    ]:
        agent.add_argument(
            f"--{name}",
            type=number,
            default=getattr(usual, name),
            metavar=name[0].upper(),
            help=f"{meaning} (default: %(default)g)",
        )

    level = parser.add_argument_group("the level")
    level.add_argument("--up", type=str.lower, choices=["y", "z"], default="y", help="the up axis (default: y)")
    level.add_argument("--scale", type=number, default=1.0, metavar="K", help="multiplies every coordinate")
    level.add_argument("--two-sided", action="store_true", help="walk on faces of either winding")

    mesh = parser.add_argument_group("the mesh")
    mesh.add_argument("--cell-size", type=number, metavar="N", help="side of a voxel column (default: half the radius)")
    mesh.add_argument("--cell-height", type=number, metavar="N", help="how far the surface may lie from the ground")
    mesh.add_argument(
        "--bounds", type=point, nargs=2, metavar="X,Y,Z", help="keep what lies between a lowest and a highest corner"
    )
    mesh.add_argument(
        "--seed",
        type=point,
        action="append",
        default=[],
        dest="seeds",
        metavar="X,Y,Z",
        help="keep only the ground that this point reaches; may be repeated",
    )
    mesh.add_argument("--min-island-area", type=number, default=0.0, metavar="A", help="drop smaller islands")


def run(options: Namespace) -> int:
    agent = nb.Agent(options.radius, options.height, options.climb, options.slope)
    output = f"{Path(options.levels[0]).stem}.nav" if options.output is None else options.output
    check_destination(output, options.levels)

    started = time.perf_counter()
    level = nb.load_level(options.levels, up=options.up, scale=options.scale)
    read_seconds = time.perf_counter() - started
    mesh = nb.bake(
        level,
        agent,
        cell_size=options.cell_size,
        cell_height=options.cell_height,
        bounds=options.bounds,
        seeds=options.seeds,
        min_island_area=options.min_island_area,
        two_sided=options.two_sided,
        workers=options.workers,
        progress=True,
    )
    with writing_output():
        mesh.save(output)

    timings = {"read": read_seconds, **mesh.timings}
    if options.json:
        report_json({"output": output, **summary_document(mesh), "timings": timings})
    else:
        stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in timings.items())
        report(
            f"Wrote {output} in {time.perf_counter() - started:.2f} s", *summary_lines(mesh), f"  seconds   {stages}"
        )
    return 0
