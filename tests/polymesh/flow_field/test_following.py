"""Following a field arrives, at the cost of `find_path`."""

import json

import numpy as np
import pytest

import navbake as nb
from tests.meshes import (
    awkward_points,
    blocks,
    boulders,
    hills,
    lifted,
    mesh_of,
    moved,
    read_polyanya,
    rectangle,
    spiral,
)
from tests.polymesh.flow_field.following import hop, scatter

SCENES = [
    lambda rng: [lifted(cell_xy) for cell_xy in blocks(rng)],
    lambda rng: [lifted(cell_xy) for cell_xy in boulders(rng)],
    lambda rng: [rectangle(0, 0, 20, 20)],
    hills,
    lambda rng: spiral(),
]
FLAT = 3


def random_case(seed, kinds, **counts):
    rng = np.random.default_rng(seed)
    mesh = mesh_of(SCENES[seed % kinds](rng))
    scatter(mesh, rng, np.sqrt(mesh.stats().area) / 8, **counts)
    goals = mesh.random_points(rng.choice([1, 1, 3]), seed)
    awkward = awkward_points([mesh.vertices[polygon] for polygon in mesh.polygons], rng, 9)
    near_goal = mesh.closest_points(goals[0] + rng.normal(0, 0.2, (3, 3)))
    return mesh, goals, np.concatenate([mesh.random_points(9, seed + 1), awkward, near_goal])


def cost_factors_at(mesh, points):
    """From the areas' own shapes, on flat ground."""
    factors = np.ones(points.shape[:-1])
    for area in mesh.areas.values():
        shape = area.shape
        if isinstance(shape, nb.Cylinder):
            inside = np.linalg.norm((points - shape.base)[..., ::2], axis=-1) <= shape.radius
        else:
            offsets = moved((points - shape.center)[..., ::2], np.radians(shape.yaw))
            inside = (np.abs(offsets) <= shape.half_extents[::2]).all(axis=-1)
        factors[inside] = area.cost
    return factors


def cost_of_walks(mesh, starts, ends):
    """A walk along a border takes the lower cost factor."""
    along = starts + (ends - starts) * np.linspace(0.05, 0.95, 10)[:, None, None]
    aside = np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])[:, None, None] * 6e-3
    return cost_factors_at(mesh, along + aside).min(axis=0).mean(axis=0) * np.linalg.norm(ends - starts, axis=1)


def check_field(mesh, goals, points):
    """Returns the field's cost from each point that reaches a goal, and the legs of the paths from those."""
    field, paths = mesh.flow_field(goals), [mesh.find_path(point, goals) for point in points]
    costs = field.costs(points)
    np.testing.assert_allclose(costs, [path.cost if path.complete else np.inf for path in paths], rtol=0.01, atol=1e-4)
    ends, legs = hop(field, points[costs < np.inf])
    assert legs
    assert (np.linalg.norm(ends[:, None] - goals, axis=2).min(axis=1) < 1e-3).all()
    return costs[costs < np.inf], legs


@pytest.mark.parametrize("seed", range(10))
def test_carved_ground_is_exact(seed):
    mesh, goals, points = random_case(seed, len(SCENES), obstacles=3, links=2)
    costs, legs = check_field(mesh, goals, points)
    for walker, start, end, link in legs:
        costs[walker] -= link.cost * np.linalg.norm(end - start) if link else np.linalg.norm((end - start)[::2])
        assert link or mesh.raycast(start, end).fraction > 0.999
    np.testing.assert_allclose(costs, 0, atol=1e-3)


@pytest.mark.parametrize("seed", range(15))
def test_ground_with_area_costs(seed):
    mesh, goals, points = random_case(seed, len(SCENES), obstacles=2, areas=6, links=2)
    costs, legs = check_field(mesh, goals, points)
    if seed % len(SCENES) < FLAT:
        walked = np.zeros(len(costs))
        for walker, start, end, link in legs:
            walk = cost_of_walks(mesh, start[None], end)[0]
            walked[walker] += link.cost * np.linalg.norm(end - start) if link else walk
        np.testing.assert_allclose(walked, costs, rtol=0.05, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_small_steps_along_the_directions_arrive(seed):
    mesh, goals, points = random_case(seed, FLAT, obstacles=2, areas=4, costs=(0.5, 2, 3))
    field, step = mesh.flow_field(goals), 0.01
    points = points[field.reachable(points)]
    assert len(points) >= 5
    best, walked = np.array([mesh.find_path(point, goals).cost for point in points]), np.zeros(len(points))
    for _ in range(10_000):
        going = np.linalg.norm(points[:, None] - goals, axis=2).min(axis=1) > step
        if not going.any():
            break
        onward = mesh.closest_points(points[going] + step * field.directions(points[going]))
        walked[going] += cost_of_walks(mesh, points[going], onward)
        points[going] = onward
    assert not going.any()
    np.testing.assert_array_less(walked, 1.05 * best + step)


def test_published_optima(shared):
    mesh = read_polyanya(shared / "data/paths/arena.mesh")
    for *ends, length in np.loadtxt(shared / "data/paths/arena_euclidean.csv", delimiter=",", skiprows=1):
        assert mesh.flow_field(lifted(ends[2:])).costs(lifted(ends[:2])) == pytest.approx(length, abs=1e-3)


@pytest.mark.filterwarnings("ignore:A cell size of:navbake.errors.NavbakeWarning")
@pytest.mark.parametrize("name", ["nav_test.obj", "house.obj", "parking_garage.obj", "undulating.obj"])
def test_real_levels(shared, name):
    entry = json.loads((shared / "data/levels/levels.json").read_text())[name]
    mesh = nb.bake(nb.load_level(shared / "data/levels" / name, up=entry["up"]), nb.Agent(**entry["agent"]))
    for counts in ({}, {"obstacles": 5, "areas": 12, "links": 3}):
        scatter(mesh, np.random.default_rng(0), np.sqrt(mesh.stats().area) / 20, **counts)
        anywhere = mesh.random_points(15)
        points = np.vstack([anywhere, mesh.random_points(15, 1, reachable_from=anywhere[0])])
        assert len(check_field(mesh, anywhere[:2], points)[0]) > 10
