"""The arguments that say what to bake, and how."""

from argparse import BooleanOptionalAction

import navbake as nb
from navbake.commands.parsing import Parser, add_agent_argument, name_cost, number, pattern, point

LEVELS_HELP = (
    "OBJ, glTF, GLB, STL, PLY, COLLADA or PNG heightmap; several bake as one. Or one TOML file (default: navbake.toml)"
)


def add_bake_options(parser: Parser, agent_help: str, metavar: str = "LEVEL", levels_help: str = LEVELS_HELP) -> None:
    """No flag has a default here: one that is left out must not win over navbake.toml."""
    parser.add_argument("levels", nargs="*", metavar=metavar, help=levels_help)
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one for each core)")
    add_agent_argument(parser, agent_help)
    _add_agent_flags(parser)
    _add_jump_flags(parser)
    _add_level_flags(parser)
    _add_mesh_flags(parser)


def _add_agent_flags(parser: Parser) -> None:
    agent, default = parser.add_argument_group("the agent, in the level's units after --scale"), nb.Agent()
    for name, meaning in [
        ("radius", "clearance from walls and ledges"),
        ("height", "headroom needed"),
        ("climb", "highest step, up or down"),
        ("slope", "steepest ground, in degrees"),
    ]:
        text = f"{meaning} (default: {getattr(default, name):g})"
        agent.add_argument(f"--{name}", type=number, metavar=name[0].upper(), help=text)
    text = "let the mesh answer for every radius from --radius up to this"
    agent.add_argument("--max-radius", type=number, metavar="R", help=text)
    text = "keep ground with this much headroom; where the agent cannot stand, it is the area 'crouch'"
    agent.add_argument("--crouch-height", type=number, metavar="H", help=text)


def _add_jump_flags(parser: Parser) -> None:
    jumps = parser.add_argument_group("generated links", "The bake adds a link for every move within these limits.")
    jumps.add_argument("--drop", type=number, metavar="N", help="the farthest fall (default: 0)")
    jumps.add_argument("--jump-gap", type=number, metavar="N", help="the widest void, from ledge to ledge (default: 0)")
    jumps.add_argument("--rise", type=number, metavar="N", help="the most that the feet go up (default: 0)")


def _add_level_flags(parser: Parser) -> None:
    level = parser.add_argument_group("the level")
    level.add_argument("--up", type=str.lower, choices=["y", "z"], help="the up axis (default: y)")
    level.add_argument("--scale", type=number, metavar="K", help="multiplies every coordinate")
    level.add_argument("--two-sided", action=BooleanOptionalAction, help="walk on faces of either winding")
    text = "for scans: how far the ground may lie above or below its smooth self (default: 0)"
    level.add_argument("--roughness", type=number, metavar="N", help=text)
    text = "cracks and holes up to this wide are ground (default: half the radius)"
    level.add_argument("--max-gap", type=number, metavar="N", help=text)
    level.add_argument("--solids", action=BooleanOptionalAction, help="drop ground inside closed solids (default: on)")

    heightmap = parser.add_argument_group("a PNG heightmap", "It needs both, in the level's units before --scale.")
    heightmap.add_argument("--pixel-size", type=number, metavar="N", help="the distance between pixels")
    heightmap.add_argument("--white-height", type=number, metavar="H", help="the height of white; black is at 0")

    names = parser.add_argument_group(
        "choosing by name",
        "A pattern such as 'Wall*' matches node, mesh and material names. Each flag may be repeated.",
    )
    for name, meaning in [
        ("include", "bake only what matches"),
        ("exclude", "leave out what matches"),
        ("unwalkable", "what matches blocks, but is never stood on"),
    ]:
        names.add_argument(f"--{name}", type=pattern, action="append", metavar="PATTERN", help=meaning)
    text = "ground on what matches has this cost"
    names.add_argument("--area", type=name_cost, action="append", dest="areas", metavar="PATTERN=COST", help=text)
    names.add_argument(
        "--collision-only", action=BooleanOptionalAction, help="bake what Godot (-col) or Unreal (UCX_) collides with"
    )


def _add_mesh_flags(parser: Parser) -> None:
    mesh = parser.add_argument_group("the mesh")
    mesh.add_argument("--cell-size", type=number, metavar="N", help="side of a voxel column (default: half the radius)")
    mesh.add_argument("--cell-height", type=number, metavar="N", help="how far the surface may lie from the ground")
    mesh.add_argument(
        "--bounds", type=point, nargs=2, metavar="X,Y,Z", help="keep what lies between a lowest and a highest corner"
    )
    text = "keep only the ground that this point reaches; may be repeated"
    mesh.add_argument("--seed", type=point, action="append", dest="seeds", metavar="X,Y,Z", help=text)
    mesh.add_argument("--min-island-area", type=number, metavar="A", help="drop smaller islands")
    mesh.add_argument("--live", action=BooleanOptionalAction, help="keep the level, so that geometry can come and go")
