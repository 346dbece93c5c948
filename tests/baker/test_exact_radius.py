"""The outline against plane geometry, and paths on it against a visibility graph."""

import numpy as np
import pytest
import shapely
from shapely import affinity

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from tests.baker.yards import ground_xy, pillar, random_yard, sheet
from tests.visibility import shortest_length

FARTHEST = 1.07
"""The outline lies at most this many radii from what it keeps clear of."""


@pytest.mark.parametrize(("radius", "cell_size"), [(0.5, None), (0.3, None), (0.37, 0.24), (0.6, 0.11)])
@pytest.mark.parametrize("seed", range(4))
def test_outline_keeps_the_radius_and_little_more(seed, radius, cell_size):
    triangles, free = random_yard(seed)
    plan = ground_xy(nb.bake(soup_level(triangles), nb.Agent(radius=radius), cell_size=cell_size))
    assert free.contains(plan)
    assert plan.distance(free.boundary) >= 0.999 * radius
    assert (free.buffer(-FARTHEST * radius, quad_segs=32) - plan).area < 1e-6


@pytest.mark.parametrize(("radius", "cell_size"), [(0.0, 0.1), (0.1, 0.25), (0.3, 0.25)])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("ignore:A cell size of:navbake.errors.NavbakeWarning")
def test_coarse_cells_are_safe_and_good_to_a_cell(seed, radius, cell_size):
    triangles, free = random_yard(seed)
    plan = ground_xy(nb.bake(soup_level(triangles), nb.Agent(radius=radius), cell_size=cell_size))
    assert free.contains(plan)
    assert plan.distance(free.boundary) >= 0.999 * radius
    diagonal = 1.001 * np.sqrt(2) * cell_size
    assert (free.buffer(-max(diagonal, FARTHEST * radius), quad_segs=32) - plan).area < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_paths_match_a_visibility_graph(seed):
    triangles, _ = random_yard(seed, size=24)
    mesh = nb.bake(soup_level(triangles), nb.Agent(radius=0.3))
    plan = ground_xy(mesh)
    points = np.random.default_rng(seed).uniform(0, 24, (200, 2))
    ends = points[shapely.contains_xy(plan, *points.T)][:8]
    for start, goal in ends.reshape(4, 2, 2):
        path = mesh.find_path(np.insert(start, 1, 0), np.insert(goal, 1, 0), snap=1e-6)
        assert (path.plan_length if path.complete else np.inf) == pytest.approx(shortest_length(plan, start, goal))


TIPS = {
    "corner": shapely.Polygon([(0, 0), (1.5, 3), (-1.5, 3)]),
    "spike": shapely.Polygon([(0, 0), (0.1, 3), (-0.1, 3)]),
    "flat": shapely.box(-1, 0, 1, 3),
    "round": shapely.Point(0, 1.5).buffer(1.5, 16),
}


@pytest.mark.parametrize(("width", "passes"), [(1.04, True), (0.998, False)])
@pytest.mark.parametrize(("north", "south"), [(a, b) for a in TIPS for b in TIPS if a <= b])
def test_a_gap_between_any_two_shapes(north, south, width, passes):
    first = affinity.translate(TIPS[north], yoff=width / 2)
    second = affinity.rotate(affinity.translate(TIPS[south], yoff=width / 2), 180, (0, 0))
    scene = np.concatenate([plane((-5, 5), 0, (-3, 3)), pillar(first), pillar(second)])
    for placement in map(Placement.random, range(12)):
        mesh = nb.bake(soup_level(placement.to_world(scene)))
        assert mesh.reachable(*placement.to_world([(-4, 0, 0), (4, 0, 0)])) == passes


@pytest.mark.parametrize(("width", "passes"), [(1.04, True), (0.998, False)])
def test_a_catwalk_is_as_exact_as_a_door(width, passes):
    floor = shapely.box(-6, -2, -2, 2) | shapely.box(-2, -width / 2, 2, width / 2) | shapely.box(2, -2, 6, 2)
    for placement in map(Placement.random, range(20)):
        mesh = nb.bake(soup_level(placement.to_world(sheet(floor))))
        assert mesh.reachable(*placement.to_world([(-4, 0, 0), (4, 0, 0)])) == passes


@pytest.mark.parametrize("cell_size", [0.04, 0.15, 0.2])
@pytest.mark.parametrize(("crack", "bridged"), [(0.14, True), (0.16, False)])
def test_cracks_are_bridged_up_to_half_the_radius_at_any_cell_size(cell_size, crack, bridged):
    scene = np.concatenate([plane((-3, 0), 0, (0, 2)), plane((crack, 3), 0, (0, 2))])
    for placement in map(Placement.random, range(6)):
        mesh = nb.bake(soup_level(placement.to_world(scene)), nb.Agent(radius=0.3), cell_size=cell_size)
        assert mesh.reachable(*placement.to_world([(-2, 0, 1), (2, 0, 1)])) == bridged


@pytest.mark.parametrize("seed", range(4))
def test_paving_with_staggered_joints_has_no_holes(seed):
    slabs = [
        box((x + z % 2 / 2, x + z % 2 / 2 + 0.95), (-0.1, 0), (z, z + 0.95)) for x in range(-3, 3) for z in range(-3, 3)
    ]
    placement = Placement.random(seed)
    mesh = nb.bake(soup_level(placement.to_world(np.concatenate(slabs))), nb.Agent(radius=0.3))
    plan = ground_xy(mesh, below=np.inf)
    assert plan.geom_type == "Polygon"
    assert not plan.interiors


@pytest.mark.parametrize("seed", range(4))
def test_stairs_on_open_floor_keep_their_width(seed):
    steps = [box((0.28 * k, 6), (0, 0.18 * (k + 1)), (0, 2)) for k in range(10)]
    placement = Placement.random(seed)
    level = soup_level(placement.to_world(np.concatenate([plane((-4, 10), 0, (-4, 6)), *steps])))
    mesh = nb.bake(level, nb.Agent(0.3, 1.8, 0.4))
    treads = placement.to_world([(0.28 * (k + 0.5), 0.18 * (k + 1), z) for k in range(10) for z in (0.31, 1.69)])
    assert mesh.closest_points(treads) == pytest.approx(treads, abs=1e-6)


def test_a_skirting_board_is_no_step():
    wall, skirting = box((0, 4), (0, 0.7), (0, 4)), box((-0.02, 4), (0, 0.35), (0, 4))
    for placement in map(Placement.random, range(6)):
        level = soup_level(placement.to_world(np.concatenate([plane((-4, 4), 0, (0, 4)), wall, skirting])))
        mesh = nb.bake(level, nb.Agent(0.3, 1.8, 0.4))
        assert not mesh.reachable(*placement.to_world([(-2, 0, 2), (2, 0.7, 2)]))


@pytest.mark.parametrize("seed", [150, 178, 189, 234, 296, 497])
def test_pillars_that_barely_poke_out_of_each_other_are_kept_clear_of(seed):
    triangles, free = random_yard(seed)
    radius = (0.3, 0.5, 0.8, 0.2)[seed % 4]
    plan = ground_xy(nb.bake(soup_level(triangles), nb.Agent(radius=radius)))
    assert plan.distance(free.boundary) >= 0.999 * radius
