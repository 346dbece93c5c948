"""Fills the kernel cache, by baking a small level and asking it one question of each kind."""

import tempfile
from pathlib import Path

import numpy as np

from navbake.baker.pipeline import bake
from navbake.errors import FileError
from navbake.jit import cache_folder
from navbake.level.level import Level
from navbake.mesh.navmesh import NavMesh, load
from navbake.settings import Agent

_BOX_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_BOXES = [
    ((-30, -1, -30), (30, 0, 30)),  # A floor of several tiles,
    ((-2, 0, -2), (2, 3, 2)),  # a block to walk round, whose roof is an island,
    ((6, 0, -4), (12, 0.4, 4)),  # a step,
    ((-12, 3, -4), (-6, 3.2, 4)),  # and a deck.
]
_START, _GOAL, _ROOF, _NOWHERE = (-9, 0, 0), (9, 0.4, 0), (0, 3, 0), (99, 99, 99)


def fill_kernel_cache() -> Path:
    """Compiles each kernel that is not yet in the cache, and returns the cache's folder."""
    folder = cache_folder()
    try:
        scratch = tempfile.TemporaryDirectory(dir=folder)
    except OSError as error:
        raise FileError(
            f"the kernels cannot be kept ({error.strerror}). Set NAVBAKE_CACHE_DIR to a folder that can be written."
        ) from None

    level = _level()
    mesh = bake(level)
    bake(level, Agent(radius=0), bounds=((-10, -1, -5), (10, 5, 5)), seeds=[_START], min_island_area=1, two_sided=True)
    with scratch:
        mesh.export(Path(scratch.name, "mesh.obj"))
        mesh.save(Path(scratch.name, "mesh.nav"))
        loaded = load(Path(scratch.name, "mesh.nav"))
    for each in (mesh, loaded, NavMesh.from_polygons(mesh.vertices, mesh.polygons)):
        _ask(each)
    return folder


def _level() -> Level:
    vertices = [(x, y, z) for box in np.transpose(_BOXES, (0, 2, 1)) for x in box[0] for y in box[1] for z in box[2]]
    faces = np.array([triangle for a, b, c, d in _BOX_SIDES for triangle in ((a, b, c), (a, c, d))])
    return Level(vertices, np.concatenate([faces + 8 * box for box in range(len(_BOXES))]))


def _ask(mesh: NavMesh) -> None:
    goals = [_GOAL, _ROOF, _NOWHERE]
    mesh.validate()
    mesh.stats()
    mesh.triangles()
    mesh.closest_point(_ROOF, reachable_from=_START)
    mesh.closest_points(goals)
    mesh.islands_at(goals)
    mesh.reachable(_START, _GOAL)
    for goal in goals:
        mesh.closest_point(goal)
    for path in (mesh.find_path(_START, _GOAL), *mesh.find_paths([_START] * len(goals), goals)):
        _ = path.ground_points, path.polygons, path.length  # These are worked out when first read.
