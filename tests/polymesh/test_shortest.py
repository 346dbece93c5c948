"""Paths are the true shortest ones."""

import itertools
import math

import numpy as np
import pytest
import shapely

from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, moved, read_polyanya, rectangle, spiral
from tests.visibility import shortest_length

SCENES = [(kind, seed) for kind in (blocks, boulders) for seed in range(6)]


@pytest.mark.parametrize(("mesh_file", "answers"), [("arena", "arena"), ("aurora-merged", "aurora")])
def test_published_optima(shared, mesh_file, answers):
    mesh = read_polyanya(shared / "data" / "paths" / f"{mesh_file}.mesh")
    rows = np.loadtxt(shared / "data" / "paths" / f"{answers}_euclidean.csv", delimiter=",", skiprows=1)
    paths = mesh.find_paths(lifted(rows[:, :2]), lifted(rows[:, 2:4]))
    assert paths.complete.all()
    assert paths.plan_lengths == pytest.approx(rows[:, 4], abs=1e-3)


def test_the_oracle_itself():
    region = shapely.box(0, 0, 10, 10).difference(shapely.box(4, 2, 6, 9)).union(shapely.box(10, 10, 12, 12))
    assert shortest_length(region, (0, 6), (10, 6)) == pytest.approx(12)
    assert shortest_length(region, (0, 6), (11, 11)) == math.inf


@pytest.mark.parametrize(("kind", "seed"), SCENES)
def test_agrees_with_a_visibility_graph(kind, seed):
    rng = np.random.default_rng(seed)
    cells_xy = kind(rng)
    region = shapely.union_all([shapely.Polygon(cell_xy) for cell_xy in cells_xy])
    mesh, allowed = mesh_of([lifted(cell_xy) for cell_xy in cells_xy]), region.buffer(1e-9)
    for start, goal in awkward_points(cells_xy, rng, 24).reshape(-1, 2, 2):
        path = mesh.find_path(lifted(start), lifted(goal))
        length = path.plan_length if path.complete else math.inf
        assert length == pytest.approx(shortest_length(region, start, goal), abs=1e-7)
        assert allowed.covers(shapely.LineString(path.points[:, ::2]))
        assert mesh.reachable(lifted(start), lifted(goal)) == path.complete


@pytest.mark.parametrize(("kind", "seed"), SCENES)
def test_corridor_holds_the_path_and_every_corner_bends(kind, seed):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 7)
    cells_xy = [moved(cell_xy, angle) for cell_xy in kind(rng)]
    mesh = mesh_of([lifted(cell_xy) for cell_xy in cells_xy])
    paths = mesh.find_paths(*lifted(awkward_points(cells_xy, rng, 120)).reshape(2, -1, 3))
    assert sum(len(path.points) > 2 for path in paths) >= 10
    for path in paths:
        corridor = path.polygons.tolist()
        for one, other in itertools.pairwise(corridor):
            assert len(set(mesh.polygons[one]) & set(mesh.polygons[other])) >= 2
        allowed = shapely.union_all([shapely.Polygon(cells_xy[polygon]).buffer(1e-9) for polygon in corridor])
        assert allowed.covers(shapely.LineString(path.points[:, ::2]))
        x, _, z = np.diff(path.points, axis=0).T
        assert (abs(x[:-1] * z[1:] - z[:-1] * x[1:]) > 1e-13).all()
        assert path.ground_points == pytest.approx(path.points)


# Turned, a straight seam only rounds to straight. Seeds 7 to 119 each once lost a path along one, or circled on it.
@pytest.mark.parametrize(("kind", "seed"), [*SCENES, *((blocks, seed) for seed in (7, 23, 77, 81, 99, 119))])
def test_same_length_both_ways_wherever_the_mesh_is_put(kind, seed):
    rng = np.random.default_rng(seed)
    cells_xy = kind(rng)
    starts, goals = awkward_points(cells_xy, rng, 1500), awkward_points(cells_xy, rng, 1500)
    expected = mesh_of([lifted(cell_xy) for cell_xy in cells_xy]).find_paths(lifted(starts), lifted(goals))
    near, far, rough = rng.uniform(0, 7, 3)
    transforms = [
        (lambda cell_xy: moved(cell_xy, near), 1, 1e-9),
        (lambda cell_xy: moved(cell_xy, np.pi / 4, 100, (3, 7)), 100, 1e-9),
        (lambda cell_xy: moved(cell_xy, far, 1, (5e5, 5e6)), 1, 2e-6),
    ]
    if kind is blocks:
        transforms.append((lambda cell_xy: moved(cell_xy, rough).astype(np.float32), 1, 1e-4))
    for transform, scale, error in transforms:
        mesh = mesh_of([lifted(transform(cell_xy)) for cell_xy in cells_xy])
        for a, b in (starts, goals), (goals, starts):
            paths = mesh.find_paths(lifted(transform(a)), lifted(transform(b)))
            assert (paths.complete == expected.complete).all()
            assert abs(paths.plan_lengths / scale - expected.plan_lengths)[paths.complete].max() < error


def test_spiral_takes_every_turn():
    mesh = mesh_of(spiral(turns=3, sides=12))
    side = 2 * math.sin(math.pi / 12)
    # From radius 2, the corner that is 60 degrees on is touched by a tangent, which is the root of 3 long.
    for turns in 1, 2, 3:
        for ends in ((2, 0, 0), (2, 3 * turns, 0)), ((2, 3 * turns, 0), (2, 0, 0)):
            path = mesh.find_path(*ends)
            assert path.complete
            assert path.plan_length == pytest.approx(2 * math.sqrt(3) + (12 * turns - 4) * side)
            assert abs(np.diff(path.ground_points[:, 1])).max() < 0.5


def test_round_the_foot_of_a_ramp_that_runs_beside_the_floor():
    floor = [rectangle(-2, 0, 0, 2), rectangle(-2, 2, 0, 4), rectangle(0, 0, 8, 2)]
    mesh = mesh_of([*floor, rectangle(0, 2, 8, 4, 0, 4)])
    path = mesh.find_path((4, 0, 1), (4, 2, 3))
    assert path.points.tolist() == [[4, 0, 1], [0, 0, 2], [4, 2, 3]]


def test_never_through_a_pinch():
    squares = [(0, 1), (1, 0)]
    assert mesh_of([rectangle(x, z, x + 1, z + 1) for x, z in squares]).stats().islands == 2
    squares += [(0, 2), (0, 3), (1, 3), (2, 3), (3, 3), (3, 2), (3, 1), (3, 0), (2, 0)]
    mesh = mesh_of([rectangle(x, z, x + 1, z + 1) for x, z in squares])
    path = mesh.find_path((0.5, 0, 1.5), (1.5, 0, 0.5))
    assert path.points[1:-1, ::2].tolist() == [[1, 3], [3, 3], [3, 1]]


def test_a_long_path_has_no_cap():
    rows, width = 1500, 3
    cells = [(x, 2 * row) for row in range(rows) for x in range(width)]
    cells += [((width - 1) * (row % 2 == 0), 2 * row + 1) for row in range(rows - 1)]
    mesh = mesh_of([rectangle(x, z, x + 1, z + 1) for x, z in cells])
    ends = (0, 0, 0), (0, 0, 2 * rows - 1)
    path = mesh.find_path(*ends)
    assert path.complete
    assert len(path.points) == 2 * rows
    assert path.plan_length == pytest.approx(2 * math.sqrt(5) + (rows - 1) + (rows - 2) * math.sqrt(2))
    assert path.length == pytest.approx(path.plan_length)
