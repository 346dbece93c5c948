"""`metric="ground"`, against geometry and a dense lattice that knows only the height of the ground."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from tests.meshes import lifted, mesh_of, rectangle

SIZE, SPACING, CLIMB = 16, 0.2, 0.4


def lattice_costs(height, sources, targets, factor=lambda x, z: 1.0):
    """Between points of a lattice whose arcs go up to 4 points far, in 48 directions. No arc passes a cliff."""
    count = round(SIZE / SPACING) - 5
    cells, parts = np.indices((count, count)).reshape(2, -1).T, []
    for step in itertools.product(range(5), range(-4, 5)):
        if math.gcd(*step) == 1 and step > (0, 0):
            tails = cells[((cells + step >= 0) & (cells + step < count)).all(axis=1)]
            x, z = ((tails[:, None] + np.linspace(0, 1, 17)[:, None] * step + 3) * SPACING).transpose(2, 0, 1)
            rises, run = np.abs(np.diff(height(x, z), axis=1)), math.hypot(*step) * SPACING / 16
            lengths = np.where(rises > 3 * run, np.where(rises > CLIMB, 1e9, rises + run), np.hypot(rises, run))
            weights = (lengths * factor((x[:, 1:] + x[:, :-1]) / 2, (z[:, 1:] + z[:, :-1]) / 2)).sum(axis=1)
            parts.append((weights, tails @ (count, 1), (tails + step) @ (count, 1)))
    weights, tails, heads = map(np.concatenate, zip(*parts, strict=True))
    first, last = (np.rint(each / SPACING - 3).astype(int) @ (count, 1) for each in (sources, targets))
    return dijkstra(coo_array((weights, (tails, heads)), (count**2,) * 2), directed=False, indices=first)[:, last]


def hills(rng):
    """Squares of 0.5, each cut in two, and their height at any point."""
    x, z = np.indices((2 * SIZE + 1,) * 2) / 2
    centres = rng.uniform(2, SIZE - 2, (5, 2))
    y = sum(2.5 * np.exp(-((x - a) ** 2 + (z - b) ** 2) / 4) for a, b in centres) + rng.uniform(0, 0.12, x.shape)
    ids = np.arange(x.size).reshape(x.shape)
    a, b, c, d = ids[:-1, :-1], ids[:-1, 1:], ids[1:, 1:], ids[1:, :-1]
    level = nb.Level(np.stack([x, y, z], axis=-1).reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))

    def height(x, z):
        i, j, u, v = (2 * x).astype(int), (2 * z).astype(int), 2 * x % 1, 2 * z % 1
        between = np.where(u > v, y[i + 1, j], y[i, j + 1])
        return y[i, j] * (1 - np.maximum(u, v)) + between * np.abs(u - v) + y[i + 1, j + 1] * np.minimum(u, v)

    return level.vertices[level.faces], height


def stairs(rng):
    """Two stepped pyramids on a floor, and their height at any point."""
    tiers = [
        (x - half, x + half, z - half, z + half, 0.3 * (tier + 1))
        for x, z in np.array([(4.5, 5), (11.5, 11)]) + rng.uniform(-0.4, 0.4, (2, 2))
        for tier, half in enumerate(np.arange(2.9, 0.6, -0.45))
    ]
    boxes = [box((x0, x1), (top - 0.3, top), (z0, z1)) for x0, x1, z0, z1, top in tiers]

    def height(x, z):
        return np.max([top * ((x0 < x) & (x < x1) & (z0 < z) & (z < z1)) for x0, x1, z0, z1, top in tiers], axis=0)

    return np.concatenate([plane((0, SIZE), 0, (0, SIZE)), *boxes]), height


@pytest.mark.parametrize(("scene", "seed", "mud"), [(hills, 0, 1), (hills, 1, 3), (stairs, 0, 1), (stairs, 1, 0.5)])
def test_paths_and_fields_are_within_3_percent_of_a_dense_lattice(scene, seed, mud):
    rng = np.random.default_rng(seed)
    (triangles, height), turn = scene(rng), 37 * seed
    place = Placement(turn=turn).to_world
    mesh = nb.bake(soup_level(place(triangles)), nb.Agent(0.3, 1.8, CLIMB, 70))
    if mud != 1:
        mesh.add_area(nb.Prism(place(lifted([(6.1, 3.1), (9.1, 3.1), (9.1, 12.1), (6.1, 12.1)]))[:, ::2], -1, 9), mud)
    plan = rng.integers(3, round(SIZE / SPACING) - 3, (44, 2)) * SPACING
    points = place(lifted(plan, height(*plan.T)))
    truth = lattice_costs(
        height, plan[:4], plan[4:], lambda x, z: np.where((abs(x - 7.6) < 1.5) & (abs(z - 7.6) < 4.5), mud, 1)
    )
    assert (mesh.find_paths(points[4:], points[0]).costs < 0.9 * truth[0]).any()
    for goal, expected in zip(points, truth, strict=False):
        paths = mesh.find_paths(points[4:], goal, metric="ground")
        field = mesh.flow_field(goal, metric="ground").costs(points[4:])
        assert (paths.costs <= 1.03 * expected).all()
        assert np.median(paths.costs / expected) == pytest.approx(
            1, abs=0.01
        )  # On a tread, the lattice can be too coarse.
        assert field == pytest.approx(paths.costs, rel=0.03)
        assert (field <= 1.03 * expected).all()
        for path in itertools.islice(paths, 10):
            assert mud != 1 or path.cost == pytest.approx(path.length, rel=1e-6)
            assert all(mesh.raycast(*pair).clear for pair in itertools.pairwise(path.points))
            corridor = (set(mesh.polygons[polygon].tolist()) for polygon in path.polygons)
            assert all(len(one & other) >= 2 for one, other in itertools.pairwise(corridor))


@pytest.fixture
def ridge():
    """A floor of 20 by 10 with a ridge across it from z = 0 to 7, which is 2 high at x = 10."""
    slopes = [rectangle(8, 0, 10, 7, 0, 2), rectangle(10, 0, 12, 7, 2, 0), rectangle(8, 7.5, 12, 10)]
    west, east = ([(x, 0), (x, 7), (x, 7.5), (x, 10), (far, 10), (far, 0)] for x, far in ((8, 0), (12, 20)))
    return mesh_of([*slopes, lifted(west), lifted(east)])


def test_a_path_crosses_a_ridge_as_if_it_were_unfolded_or_goes_round(ridge):
    across = ridge.find_path((7, 0, 0.5), (13, 0, 3), metric="ground")
    assert [across.cost, across.length] == pytest.approx([math.hypot(2 + 4 * math.sqrt(2), 2.5)] * 2, rel=0.003)
    assert ridge.find_path((2, 0, 6), (18, 0, 6)).cost == 16
    around = ridge.find_path((2, 0, 6), (18, 0, 6), metric="ground")
    assert around.points.tolist() == [[2, 0, 6], [8, 0, 7.5], [12, 0, 7.5], [18, 0, 6]]
    assert around.valid
    clear = ridge.find_path((7, 0, 0.1), (13, 0, 0.1), metric="ground", margin=0.5)
    assert clear.cost == pytest.approx(clear.length)
    assert clear.points[:, 2].max() >= 0.49


def test_the_nearest_goal_is_not_the_one_up_the_slope(ridge):
    start, goals = (7.5, 0, 3), [(10, 2, 3), (4.5, 0, 3)]
    assert ridge.find_path(start, goals).goal_index == 0
    path, flow = ridge.find_path(start, goals, metric="ground"), ridge.flow_field(goals, metric="ground").read(start)
    assert (path.goal_index, path.cost, path.goal_distance) == pytest.approx((1, 3, 0))
    assert (flow.goal_indices, flow.costs) == pytest.approx((1, 3))


def test_links_bans_and_changes_count(ridge):
    start, goal, ground = (2, 0, 2), (18, 0, 2), {"metric": "ground"}
    field = ridge.flow_field(goal, **ground)
    tunnel = ridge.add_link([(7, 0, 0), (7, 0, 6)], [(13, 0, 0), (13, 0, 6)], False, cost=1.1, name="tunnel")
    path = ridge.find_path(start, goal, **ground)
    assert (list(path.links.values()), path.cost) == ([tunnel], pytest.approx(16.6, rel=0.002))
    assert field.costs(start) == pickle.loads(pickle.dumps(field)).costs(start) == pytest.approx(16.6, rel=0.005)
    assert field.read((7, 0, 2.1)).takes_link
    assert not ridge.find_path(goal, start, **ground).links
    assert ridge.flow_field(goal, max_cost=16, **ground).costs([start, (6, 0, 2)]) == pytest.approx(
        [math.inf, 12.6], 0.01
    )
    ridge.add_area(nb.Box((5, 0, 5), (1, 1, 9)), name="moat")
    partial = ridge.find_path(goal, start, avoid={"moat"}, **ground)
    assert (partial.status, partial.cost) == ("partial", pytest.approx(8 + 4 * math.sqrt(2), rel=0.003))
    wet, keywords = (5.5, 0, 2), {"avoid": {"moat", "tunnel"}, **ground}
    costs = [ridge.find_path(wet, goal, **keywords).cost, ridge.flow_field(goal, **keywords).costs(wet)]
    assert costs == pytest.approx([8.5 + 4 * math.sqrt(2)] * 2, rel=0.01)
    assert ridge.find_path((99, 0, 0), goal, **ground).status == "off_surface"


def test_a_crowd_follows_such_a_field_round_the_ridge(ridge):
    crowd = nb.Crowd(ridge)
    crowd.set_targets(crowd.add([(2, 0, 6), (2, 0, 8)]), ridge.flow_field((18, 0, 6), metric="ground"))
    for _ in range(250):
        crowd.step(0.1)
        assert crowd.positions[:, 1].max() < 0.01
    assert np.linalg.norm(crowd.positions - (18, 0, 6), axis=1).max() < 1.5


def test_an_unknown_metric_is_refused(ridge):
    for query in (ridge.find_path, ridge.find_paths):
        with pytest.raises(nb.QueryError, match="plan, ground"):
            query((2, 0, 2), (3, 0, 3), metric="3d")
