"""Small uses of navbake that together call every kernel, with each signature that it can have.

Each job stands alone, so that processes can share them out. Most use a mesh made by hand, and so wait for no bake.
"""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from navbake.analysis.diff.compare import diff
from navbake.baker.pipeline import bake
from navbake.crowd.crowd import Crowd
from navbake.formats.engines.godot.polygons import godot_polygons
from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.search.alt_tables import build_landmark_table
from navbake.polymesh.search.corner_graph import build_corner_graph
from navbake.polymesh.search.weighted.landmarks import build_landmark_costs
from navbake.precompile.late_stages import LATE_STAGES
from navbake.settings import Agent, Jumps
from navbake.shapes import Box, Cylinder, Faces, Prism
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import DEFAULT_FILTER
from navbake.surface.required_route import Route
from navbake.surface.surface import Surface
from navbake.waypoints.graph import WaypointGraph

_BOX_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_BOXES = [
    ((-30, -1, -30), (30, 0, 30)),  # A floor of several tiles,
    ((-2, 0, -2), (2, 3, 2)),  # a block to walk round, whose roof is an island,
    ((6, 0, -4), (12, 0.4, 4)),  # a step,
    ((-12, 3, -4), (-6, 3.2, 4)),  # and a deck.
]
_START, _GOAL, _ROOF, _NOWHERE = (-9, 0, 0), (9, 0.4, 0), (0, 3, 0), (99, 99, 99)
_MUD = Prism([(3, -9), (5, -9), (5, 9), (3, 9)], -1, 1)


def _bake() -> None:
    level = _level()
    bake(level)
    bake(level, Agent(radius=0), bounds=((-10, -1, -5), (10, 5, 5)), seeds=[_START], min_island_area=1, two_sided=True)


def _bake_rough() -> None:
    bake(_level(), roughness=0.05, max_gap=0.4, bounds=((-10, -1, -5), (10, 5, 5)))


def _bake_heightmap() -> None:
    bake(Level.from_heightmap([(0, 0, 0, 0, 0, 0, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4)] * 9, 0.3))  # A bevelled step.


def _live_jumps() -> None:
    mesh = bake(_level(), jumps=Jumps(drop=4, gap=2, rise=1), live=True)
    mesh.add_obstacle(Cylinder((2, 3, 0), 0.5, 2))
    mesh.add_geometry(Box((5, 3, 0.5), (1, 1, 1)))
    mesh.boundary_edges()
    mesh.find_path(_START, _GOAL)


def _any_body() -> None:
    bake(_level(), max_radius=1, crouch_height=1).find_path(_START, _GOAL, radius=1)


def _links() -> None:
    mesh = _mesh()
    mesh.add_link((-3, 0, 0), _ROOF)
    mesh.find_path(_START, _ROOF)
    build_landmark_table(backend_of(mesh).search_context().base, fewest_corners=1)
    build_corner_graph(backend_of(mesh).search_context().base)


def _areas() -> None:
    mesh = _mesh()
    mesh.add_area(_MUD, 2)
    for z in range(-12, 12, 2):  # So many that their polygon is carved by cells.
        mesh.add_obstacle(Box((20, 0, z), (0.2, 1, 0.2)))
    mesh.triangles()
    mesh.find_path(_START, _GOAL)


def _flow_field() -> None:
    _mesh().flow_field(_GOAL).read(_START)


def _ground_metric() -> None:
    """On a pyramid, since on flat ground the path in plan is already the answer."""
    corners = [(-10, 0, -10), (-10, 0, 10), (10, 0, 10), (10, 0, -10), (0, 8, 0)]
    mesh = NavMesh.from_polygons(corners, [(side, (side + 1) % 4, 4) for side in range(4)])
    mesh.find_path((-10, 0, 0), (10, 0, 0), metric="ground")
    mesh.flow_field((10, 0, 0), metric="ground").read((-10, 0, 0))


def _batches() -> None:
    _run_shared_queries(_mesh(), _START, _GOAL)


def _queries() -> None:
    _run_queries(_mesh())


def _crowd() -> None:
    _run_crowd(_mesh(), _START, _GOAL)


def _grid() -> None:
    _run_grid_queries(NavGrid([[True] * 9] * 3), (0, 1), (8, 1))


def _graph() -> None:
    WaypointGraph([_START, _GOAL], [(0, 1)]).find_path(_START, _GOAL)


def _files() -> None:
    mesh = _mesh()
    mesh.add_obstacle(Cylinder((9.01, 0, 9.01), 0.05, 2))  # Its edges are shorter than Godot's cells.
    with tempfile.TemporaryDirectory() as scratch:
        mesh.export(Path(scratch, "mesh.obj"))
        mesh.export(Path(scratch, "mesh.tres"), godot=3)
        mesh.export(Path(scratch, "mesh.navmesh"))
        mesh.save(Path(scratch, "mesh.nav"))
        loaded = load(Path(scratch, "mesh.nav"))
    assert isinstance(loaded, NavMesh)
    diff(loaded, mesh)
    source = backend_of(mesh).export_mesh()
    godot_polygons(source, np.zeros_like(source.polygon_zone), 0.25, False, limit=1)  # It takes every resort.


def _changes() -> None:
    _run_changes(_mesh())


def _grid_crowd() -> None:
    _run_crowd(NavGrid([[True] * 9] * 3), (0, 1), (8, 1))


def _jammed_crowd() -> None:
    """Two agents want a door that a cart blocks, and a third takes a link."""
    walkable = np.ones((7, 11), bool)
    walkable[:3, 5] = walkable[4:, 5] = False
    grid = NavGrid(walkable)
    grid.add_link((4, 0), (6, 0))
    crowd = Crowd(grid)
    crowd.add_moving_obstacle((6, 3), 0.6)
    crowd.set_targets(crowd.add([(3, 3), (2, 3), (3, 0)], radius=0.4), [(9, 3), (9, 4), (9, 0)])
    crowd.step(20.0)


JOBS = (
    *(_bake, *LATE_STAGES, _links, _ground_metric, _grid, _areas, _bake_rough, _live_jumps, _crowd, _batches),
    *(_flow_field, _files, _queries, _jammed_crowd, _graph, _bake_heightmap, _any_body, _changes, _grid_crowd),
)
"""Those that compile longest come first, and those that need the kernels of many others last."""


def _mesh() -> NavMesh:
    """A floor round a hole, and an island over the hole."""
    square = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
    vertices = [(x * half, y, z * half) for half, y in ((30, 0), (2, 0), (1, 3)) for x, z in square]
    return NavMesh.from_polygons(vertices, [(0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7), (8, 9, 10, 11)])


def _level() -> Level:
    vertices = [(x, y, z) for box in np.transpose(_BOXES, (0, 2, 1)) for x in box[0] for y in box[1] for z in box[2]]
    faces = np.array([triangle for a, b, c, d in _BOX_SIDES for triangle in ((a, b, c), (a, c, d))])
    return Level(vertices, np.concatenate([faces + 8 * box for box in range(len(_BOXES))]))


def _run_queries(mesh: NavMesh) -> None:
    goals = [_GOAL, _ROOF, _NOWHERE]
    mesh.validate()
    mesh.stats()
    mesh.triangles()
    mesh.closest_point(_ROOF, reachable_from=_START)
    mesh.closest_points(goals)
    mesh.islands_at(goals)
    mesh.reachable(_START, _GOAL)
    mesh.raycast(_START, _GOAL)
    mesh.slide(_START, _GOAL)
    mesh.wall_distance(_START)
    mesh.random_points(1, reachable_from=_START)
    _run_shared_queries(mesh, _START, _GOAL)
    mesh.find_path(_START, goals)
    mesh.flow_field(goals).read(_START)
    for goal in goals:
        mesh.closest_point(goal)
    for path in (mesh.find_path(_START, _GOAL), *mesh.find_paths([_START] * len(goals), goals)):
        _ = path.ground_points, path.polygons, path.length  # These are worked out when first read.


def _run_changes(mesh: NavMesh) -> None:
    """Repeats the queries after each kind of change, since each may need kernels of its own."""
    path = mesh.find_path(_START, _GOAL)
    wall = mesh.add_obstacle(Box((-4, 0, 0), (0.5, 1, 40)))
    _ = path.valid
    _run_queries(mesh)
    wall.shape = Cylinder((-4, 0, 8), 1, 2)
    ladder = mesh.add_link((-3, 0, 0), _ROOF)
    _run_queries(mesh)
    ladder.end = (0, 3, 1)
    backend = backend_of(mesh)
    build_landmark_costs(backend.search_context(), backend.state().costs(DEFAULT_FILTER), fewest_corners=1)
    mesh.add_area(_MUD, 2, "mud")
    mesh.add_area(Faces([[(20, 0, 20), (20, 0, 25), (25, 0, 20)]]), 0.5)
    _run_queries(mesh)
    for goal in (_GOAL, _ROOF, _NOWHERE, (4, 0, 0)):
        mesh.find_path(_START, goal, avoid={"mud"})
        mesh.reachable(_START, goal, avoid={"mud"})
    mesh.find_path((4, 0, 0), _START, avoid={"mud"})
    Crowd(mesh).add(_START, avoid={"mud"})
    mesh.closest_point((4, 0, 0), avoid={"mud"})
    mesh.random_points(1, reachable_from=_START, avoid={"mud"})
    mesh.can_place(Cylinder(_GOAL, 1, 2), Route(_START, _GOAL))


def _run_grid_queries(grid: NavGrid, start: ArrayLike, goal: ArrayLike) -> None:
    grid.flow_field(goal).read(start)
    grid.walkable[1, 4] = False  # A path with no bend would skip a kernel.
    grid.find_path(start, goal, margin=0.5)
    grid.add_link(start, goal, name="ferry")
    Crowd(grid).add(start, avoid={"ferry"})
    grid.find_path(start, goal)
    grid.raycast(start, goal)
    grid.slide(start, goal)
    grid.wall_distance(start)
    _run_shared_queries(grid, start, goal)


def _run_shared_queries(surface: Surface, start: ArrayLike, goal: ArrayLike) -> None:
    many = surface.random_points(16, near=start, within=3)
    surface.distances(many, many)
    surface.flee(start, goal, 1)
    surface.find_path(start, goal, margin=0.5).smoothed()
    surface.raycasts(start, goal)
    surface.wall_distances(many)
    surface.boundary_edges(start, 1)


def _run_crowd(surface: Surface, start: ArrayLike, goal: ArrayLike) -> None:
    """One agent follows a route, one a field, and one is at rest."""
    crowd = Crowd(surface)
    ids = crowd.add(np.array([start, goal, start]))
    crowd.set_targets(ids, goal)
    crowd.set_targets(ids[2], surface.flow_field(goal))
    crowd.step(5.0)
