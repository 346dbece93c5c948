"""All arrive, never closer than 95% of their radii and never off the surface, on default settings."""

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles
from tests.crowd import scenes
from tests.crowd.scenes import GridWorld, Scene, World, assert_all_arrive, block

WORLDS = {
    "as-built": (World, 1 / 10),
    "turned": (lambda scene: World(scene, Placement.random(1)), 1 / 60),
    "z-up": (lambda scene: World(scene, Placement.random(2), "z"), 1 / 20),
    "far-away": (lambda scene: World(scene, Placement(33, (500_000, 0, 5_000_000))), 1 / 10),
    "grid": (GridWorld, 1 / 15),
}
in_every_world = pytest.mark.parametrize(("build", "dt"), WORLDS.values(), ids=WORLDS)


@in_every_world
@pytest.mark.parametrize(
    "make", [scenes.circle, scenes.doorway, scenes.doorway_both_ways, scenes.streams], ids=lambda make: make.__name__
)
def test_each_gets_to_its_own_target(make, build, dt):
    world = build(make(np.random.default_rng(round(1 / dt))))
    ends = world.to_xy(assert_all_arrive(world.crowd(), dt, 45).trajectory[-1])
    assert np.linalg.norm(ends - world.scene.targets, axis=1).max() < world.scene.radius


@in_every_world
def test_head_on_each_keeps_right(build, dt):
    world = build(scenes.head_on())
    result = assert_all_arrive(world.crowd(), dt, 5)
    trajectory = world.to_xy(result.trajectory)
    eastward, westward = trajectory[np.abs(trajectory[:, 0, 0]).argmin(), :, 1]
    assert eastward > 0.4 > -0.4 > westward  # With Y up, z is to the right of x.
    assert result.min_separation >= 1 - 1e-9


@in_every_world
def test_a_crowd_settles_round_one_point(build, dt):
    world = build(scenes.doorway_to_one_point(np.random.default_rng(0)))
    crowd = world.crowd()
    assert_all_arrive(crowd, dt, 20)
    for _ in range(round(2 / dt)):
        crowd.step(dt)
    assert crowd.arrived.all()
    assert np.abs(crowd.velocities).max() < 1e-3
    assert np.linalg.norm(world.to_xy(crowd.positions) - (6, 0), axis=1).max() < 1.7 * 0.3 * np.sqrt(15)


@pytest.mark.parametrize("seed", range(4))
def test_a_door_for_one_is_passed_both_ways(seed):
    world = World(scenes.doorway_both_ways(np.random.default_rng(seed), 1.0), Placement.random(seed))
    assert_all_arrive(world.crowd(max_speed=1.4), 1 / 15, 45)


@in_every_world
@pytest.mark.parametrize("shuts_at", [0.3, 1.6], ids=["ahead", "on-them"])
def test_a_door_shuts_on_the_way(shuts_at, build, dt):
    walls = [((-0.2, 0.2), interval) for interval in ((-6, -0.8), (0.8, 3.6), (5.2, 6))]
    world = build(Scene((10, 6), block(2, 4, 0.9, (-4, 0)), block(2, 4, 1.0, (6, 0)), walls=walls))
    outline = world.from_xy([(-0.19, -0.8), (0.19, -0.8), (0.19, 0.8), (-0.19, 0.8)])
    height = 0.0
    if outline.shape[1] == 3:
        up = "xyz".index(world.surface.up)
        outline, height = np.delete(outline, up, axis=1), outline[0, up]
    door = world.surface.add_obstacle(nb.Prism(outline, height, height + 2), enabled=False)

    def shut(crowd):
        door.enabled = bool(crowd.time >= shuts_at)

    trajectory = world.to_xy(assert_all_arrive(world.crowd(), dt, 30, shut).trajectory)
    by_the_other_door = trajectory[..., 1].max(axis=0) > 3.6
    assert by_the_other_door.all() if shuts_at < 1 else by_the_other_door.any()


@in_every_world
def test_of_two_too_wide_to_pass_one_backs_out(build, dt):
    assert_all_arrive(build(scenes.corridor(0.8)).crowd(), dt, 25)


def test_two_that_just_fit_pass():
    assert_all_arrive(World(scenes.corridor(1.3)).crowd(), 1 / 30, 10)


def test_those_at_rest_let_others_by_and_go_back():
    line = block(1, 5, 0.65, (0, 0))
    walls = [((-4, 4), (-6, -1.7)), ((-4, 4), (1.7, 6))]
    world = World(Scene((10, 6), np.vstack([line, (-7, 0.2)]), np.vstack([line, (7, 0.2)]), walls=walls))
    ends = world.to_xy(assert_all_arrive(world.crowd(), 1 / 30, 15).trajectory[-1])
    assert np.linalg.norm(ends - world.scene.targets, axis=1).max() < 0.3


@pytest.mark.parametrize(("spacing", "seed"), [(0.6, 0), (0.62, 1), (0.65, 2)])
def test_each_finds_its_own_target_in_a_close_formation(spacing, seed):
    scene = scenes.doorway(rng := np.random.default_rng(seed))
    scene.targets = rng.permutation(block(3, 5, spacing, (5, 0)))
    world = World(scene)
    ends = world.to_xy(assert_all_arrive(world.crowd(max_speed=1.4), 1 / 20, 40).trajectory[-1])
    assert np.linalg.norm(ends - scene.targets, axis=1).max() < scene.radius


def test_one_that_is_pressed_into_a_corner_gets_out(floors):
    crowd = nb.Crowd(floors((0, 0, 10, 10)))
    ids = crowd.add([(0, 0, 0), (0.7, 0, 0.8)], priority=[1, 2])
    crowd.set_targets(ids, [(1, 0, 6), (0.1, 0, 0.2)])
    assert_all_arrive(crowd, 1 / 20, 10)


def test_a_huddle_gets_up_to_speed_at_a_long_step(yard):
    crowd = nb.Crowd(yard)
    crowd.set_targets(crowd.add([(5, 0, 5)] * 12, radius=0.3), (45, 0, 5))
    crowd.step(10)
    assert crowd.positions[:, 0].min() > 25


def test_a_narrow_flight_of_stairs():
    mesh = nb.bake(soup_level(triangles(cases.stairs())), nb.Agent(0.3, 1.8, 0.4))
    points = mesh.random_points(500)
    low, high = points[points[:, 0].argmin()], points[points[:, 0].argmax()]
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add(low), high)
    trajectory = assert_all_arrive(crowd, 1 / 10, 10).trajectory
    assert np.ptp(trajectory[..., 1]) == pytest.approx(1.8)


def test_stairs_of_a_real_level_in_both_directions(shared):
    mesh = nb.bake(shared / "data/levels/zdm2.glb", nb.Agent(0.3, 1.8, 0.4))
    foot = mesh.closest_points(np.insert(block(4, 3, 0.8, (-1, -8.5)), 1, -6.8, axis=1))
    top = mesh.closest_points(np.insert(block(4, 3, 0.8, (-1, 2.5)), 1, -3.2, axis=1))
    assert top[:, 1].min() - foot[:, 1].max() > 3
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add(np.vstack([foot, top])), np.vstack([top, foot]))
    assert_all_arrive(crowd, 1 / 30, 40)
    assert np.linalg.norm(crowd.positions - np.vstack([top, foot]), axis=1).max() < 0.3


def test_up_the_floors_of_a_real_garage_by_a_flow_field(shared):
    mesh = nb.bake(nb.load_level(shared / "data/levels/parking_garage.obj", up="z"))
    points = mesh.random_points(300)
    points = points[mesh.islands_at(points) == 0]
    points = points[points[:, 2].argsort()]
    starts = [
        point
        for index, point in enumerate(points)
        if np.linalg.norm(points[:index] - point, axis=1).min(initial=9) > 1.5
    ]
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add(starts[:12]), mesh.flow_field(points[-1]))
    trajectory = assert_all_arrive(crowd, 1 / 10, 90).trajectory
    assert (trajectory[-1, :, 2] - trajectory[0, :, 2]).min() > 2


@pytest.mark.parametrize("radius", [0.3, 0.5])
def test_agents_thread_a_maze_of_gaps_as_wide_as_they_are(radius):
    generator = np.random.default_rng(0)
    grid = nb.NavGrid(generator.random((20, 20)) > 0.2, origin=(-7.3, 4, 11.1), up="z")
    cells = np.argwhere(np.ones((20, 20)))[:, ::-1] + (-7.3, 4)
    cells = generator.permutation(cells[grid.islands_at(cells, snap=0) == 0])
    crowd = nb.Crowd(grid)
    crowd.set_targets(crowd.add(cells[:8], radius=radius), cells[8])
    trajectory = assert_all_arrive(crowd, 1 / 20, 40).trajectory
    assert trajectory.shape[2] == 2
    assert min(grid.wall_distance(point) for point in trajectory[::3].reshape(-1, 2)) >= 0.95 * radius
