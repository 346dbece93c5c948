"""One suite for every kind of surface. Each holds the same ground, drawn here from above:

x: 0                   20  22  26
0  +---------+-+---------+   +---+
   |         | | wall    |   |   |  island
7  |         +-+         |   +---+  4
10 +---------------------+
             9 11
"""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import navbake as nb

RECTANGLES = [(0, 0, 9, 7), (0, 7, 9, 10), (9, 7, 11, 10), (11, 7, 20, 10), (11, 0, 20, 7), (22, 0, 26, 4)]
CELL = 0.25
ROUND_THE_WALL = 2 * math.hypot(7, 5) + 2
WEST, EAST, ISLAND, NOWHERE = (2, 2), (18, 2), (24, 2), (60, 60)


class Ground:
    """A surface, and points and shapes in its frame."""

    def __init__(self, kind, up, in_pairs=False):
        self.up, self.in_pairs = up, in_pairs
        x, y = (np.mgrid[:104, :40].transpose(0, 2, 1) + 0.5) * CELL
        cells = np.any([(x0 < x) & (x < x1) & (y0 < y) & (y < y1) for x0, y0, x1, y1 in RECTANGLES], axis=0)
        corners = [self.point(c) for x0, y0, x1, y1 in RECTANGLES for c in [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]]
        if kind == "mesh":
            self.surface = nb.NavMesh.from_polygons(corners, np.arange(24).reshape(6, 4), nb.Agent(radius=0), up)
        else:
            grid = nb.NavGrid(cells, CELL, self.point((CELL / 2, CELL / 2)), up=up)
            self.surface = grid if kind == "grid" else grid.to_mesh()

    def point(self, pair, height=0):
        return np.insert(np.array(pair, float), 1 if self.up == "y" else 2, height, axis=-1)

    def __call__(self, *pairs):
        points = np.array(pairs, float) if self.in_pairs else self.point(pairs)
        return points[0] if len(pairs) == 1 else points

    def block(self, x0, y0, x1, y1):
        halves = ((x1 - x0) / 2, (y1 - y0) / 2)
        return nb.Box(self(((x0 + x1) / 2, (y0 + y1) / 2)), halves if self.in_pairs else self.point(halves, 1))


@pytest.fixture(
    params=[
        ("mesh", "y"),
        ("mesh", "z"),
        ("grid", "y"),
        ("grid", "z"),
        ("grid", "y", True),
        ("grid", "z", True),
        ("converted", "y"),
    ],
    ids=str,
)
def at(request):
    return Ground(*request.param)


@pytest.fixture
def surface(at):
    return at.surface


def close(value):
    return pytest.approx(value, abs=1e-4)


def about(length):
    """A grid's paths bend at the centres of cells."""
    return pytest.approx(length, rel=0.025)


def test_a_complete_path(surface, at):
    path = surface.find_path(at(WEST), at(EAST))
    assert isinstance(surface, nb.Surface)
    assert isinstance(path, nb.Path)
    assert (path.status, path.complete, path.valid, path.links, path.goal_distance) == ("complete", True, True, {}, 0)
    assert path.points[[0, -1]].tolist() == at(WEST, EAST).tolist() == path.ground_points[[0, -1]].tolist()
    assert ROUND_THE_WALL - 1e-9 <= path.plan_length == about(ROUND_THE_WALL)
    assert path.length == close(path.plan_length) == path.cost
    assert all(surface.raycast(a, b).clear for a, b in zip(path.points, path.points[1:], strict=False))
    assert path.polygons[[0, -1]].tolist() == [surface.closest_point(at(end)).polygon for end in (WEST, EAST)]
    assert not path.points.flags.writeable
    assert surface.find_path(at(WEST), at(WEST)).plan_length == 0
    assert surface.find_path(at(WEST), at(ISLAND, EAST, (3, 9))).goal_index == 2


def test_paths_that_fall_short(surface, at):
    partial = surface.find_path(at(EAST), at(ISLAND))
    assert (partial.status, partial.goal_distance, partial.points[-1]) == ("partial", close(4), close(at((20, 2))))
    lost = surface.find_path(at((2, -8)), at(WEST))
    assert (lost.status, len(lost.points), lost.cost, lost.goal_distance) == ("off_surface", 0, 0, 10)
    assert surface.find_path(at((2, -8)), at(WEST), snap=8.1).plan_length == close(2)
    assert surface.find_path(at.point(WEST, 50), at(WEST)).status == "off_surface"
    assert surface.find_path(at.point(WEST, 1), at(EAST)).complete
    near = surface.find_path(at(WEST), at((2, -0.05)))
    assert (near.status, near.goal_distance) == ("complete", close(0.05))


def test_batches_and_reachable_agree_with_find_path(surface, at):
    starts, goals = at(WEST, EAST, NOWHERE, ISLAND), at(EAST, ISLAND, WEST, (23, 1))
    paths, singles = surface.find_paths(starts, goals), list(map(surface.find_path, starts, goals))
    assert isinstance(paths, nb.Paths)
    assert paths.complete.tolist() == [True, False, False, True] == list(map(surface.reachable, starts, goals))
    assert paths.costs.tolist() == [path.cost for path in singles] == close(paths.plan_lengths)
    assert [path.points.tolist() for path in paths] == [path.points.tolist() for path in singles]
    assert (len(surface.find_paths(at(WEST), goals)), len(surface.find_paths([], []))) == (4, 0)


def test_closest_points_and_islands(surface, at):
    hit = surface.closest_point(at((21.5, 2)))
    assert (hit.point, hit.distance, hit.island) == (close(at((22, 2))), close(0.5), 1)
    assert surface.closest_point(at((21.5, 2)), reachable_from=at(WEST)).point == close(at((20, 2)))
    assert surface.closest_point(at.point(WEST, 3)).distance == close(3)
    assert surface.closest_points(at((1.23, 4.56), (-3, -4), (9.5, 3))) == close(at((1.23, 4.56), (0, 0), (9, 3)))
    assert surface.islands_at(at(WEST, ISLAND, NOWHERE)).tolist() == [0, 1, -1]
    stats = surface.stats()
    assert (stats.islands, stats.area, stats.island_areas) == (2, close(202), close((186, 16)))
    assert np.array(stats.bounds) == close(at.point([(0, 0), (26, 10)]))


def test_walking_straight(surface, at):
    ray = surface.raycast(at(WEST), at(EAST))
    assert (ray.clear, ray.fraction, ray.point, ray.normal) == (
        False,
        close(7 / 16),
        close(at((9, 2))),
        close(at((-1, 0))),
    )
    clear = surface.raycast(at((1, 9)), at((19, 8)))
    assert (clear.clear, clear.fraction, clear.point, clear.normal.any()) == (True, 1, close(at((19, 8))), False)
    assert (surface.raycast(at(NOWHERE), at(WEST)).fraction, surface.wall_distance(at(NOWHERE))) == (0, 0)
    assert surface.slide(at(WEST), at((10, 4))) == close(at((9, 4)))
    assert surface.slide(at(WEST), at((-5, -7))) == close(at((0, 0)))
    assert surface.slide(at((8, 5)), at((12, 8))) == close(at((12, 8)))
    assert [surface.wall_distance(at(point)) for point in (WEST, (8, 8))] == close([2, math.sqrt(2)])


def test_random_points(surface, at):
    points = surface.random_points(2000, seed=3)
    assert np.array_equal(points, surface.random_points(2000, seed=3))
    assert surface.closest_points(points) == close(points)
    assert surface.islands_at(points).mean() == pytest.approx(16 / 202, abs=0.02)
    assert (surface.islands_at(surface.random_points(50, reachable_from=at(ISLAND))) == 1).all()


def test_a_door_gives_back_what_was_there(surface, at):
    path, stats = surface.find_path(at(WEST), at(EAST)), surface.stats()
    door = surface.add_obstacle(at.block(9, 5, 11, 11), name="door")
    assert (surface.obstacles["door"], surface.revision, surface.stats().area) == (door, 1, close(196))
    assert (path.valid, surface.reachable(at(WEST), at(EAST))) == (False, False)
    door.shape = at.block(0, 8, 1, 10)
    assert path.valid
    door.enabled = False
    assert (surface.stats(), surface.revision) == (stats, 3)
    surface.add_obstacle(nb.Box(at.point((10, 8), 6), (3, 3, 3)))  # It is overhead.
    assert surface.find_path(at(WEST), at(EAST)).points.tolist() == path.points.tolist()


def test_areas_cost_what_each_unit_says(surface, at):
    ends = at((1, 9), (19, 9))
    mud = surface.add_area(at.block(9, 0, 11, 10), cost=3, name="mud")
    assert [surface.find_path(*ends, costs=costs).cost for costs in (None, {"mud": 1})] == [about(22), about(18)]
    assert not surface.reachable(*ends, avoid={"mud"})
    assert surface.find_path(at((10, 9)), ends[1], avoid={"mud"}).cost == about(9)
    mud.cost = 0.5
    assert surface.find_path(*ends).cost == about(17)
    surface.add_area(at.block(9, 0, 11, 10), cost=2)
    assert surface.find_path(*ends).cost == about(20)
    with pytest.raises(nb.QueryError, match="nearest name is 'mud'"):
        surface.find_path(*ends, avoid={"mudd"})


def test_links(surface, at):
    ferry = surface.add_link(at((19, 2)), at((23, 2)), bidirectional=False, cost=2, name="ferry")
    path = surface.find_path(at(EAST), at(ISLAND))
    assert (path.links, path.points) == ({1: ferry}, close(at(EAST, (19, 2), (23, 2), ISLAND)))
    assert (path.plan_length, path.cost) == close((6, 10))
    assert not surface.reachable(at(ISLAND), at(EAST))
    assert not surface.reachable(at(EAST), at(ISLAND), avoid={"ferry"})
    assert surface.closest_point(at((21.5, 2)), reachable_from=at(WEST)).island == 1
    crate = surface.add_obstacle(at.block(22, 0, 23.75, 4))
    assert (ferry.attached, path.valid) == (False, False)
    crate.remove()
    assert (ferry.attached, path.valid) == (True, True)
    ferry.end = at((23, 3))
    assert not path.valid
    with pytest.warns(nb.NavbakeWarning, match="joins nothing"):
        surface.add_link(at(WEST), at(NOWHERE))


def test_a_block_of_changes_is_one_or_none(surface, at):
    def shut_and_fail():
        with surface.changes():
            surface.add_obstacle(at.block(9, 5, 11, 11))
            assert not surface.reachable(at(WEST), at(EAST))
            raise KeyError

    with pytest.raises(KeyError):
        shut_and_fail()
    assert (surface.revision, surface.reachable(at(WEST), at(EAST))) == (0, True)
    with surface.changes():
        surface.add_obstacle(at.block(0, 0, 1, 1))
        surface.add_link(at(WEST), at(EAST))
    assert surface.revision == 1


def test_placement(surface, at):
    routes = [nb.Route(at(WEST), at(EAST, ISLAND))]
    assert surface.can_place(at.block(0, 8, 2, 10), routes).ok
    assert surface.can_place(at.block(1, 1, 3, 3), routes).cause == "covers_spawn"
    assert (
        surface.can_place(at.block(0, 8, 2, 10), nb.Route(at(WEST), at(EAST, ISLAND), "all")).cause == "already_broken"
    )
    assert surface.revision == 0
    assert surface.try_place(at.block(9, 8.5, 11, 10), routes).obstacle is not None
    assert surface.try_place(nb.Cylinder(at((5, 9)), 0.5, 1), routes).ok
    refused = surface.try_place(at.block(9, 7, 11, 8.5), routes)
    assert (refused.cause, refused.broken, refused.obstacle, surface.revision) == ("blocks", tuple(routes), None, 2)
    surface.obstacles.all()[0].remove()
    assert surface.try_place(at.block(9, 7, 11, 8.5), routes).ok
    assert not surface.can_place(at.block(9, 8.5, 11, 10), routes)


def test_flow_fields(surface, at):
    field = surface.flow_field(at(EAST))
    assert field.costs(at(WEST, (18, 6), ISLAND, NOWHERE)).tolist() == [
        about(ROUND_THE_WALL),
        close(4),
        math.inf,
        math.inf,
    ]
    assert field.directions(at((18, 6), ISLAND, EAST)) == close(at((0, -1), (0, 0), (0, 0)))
    ferry = surface.add_link(at((23, 2)), at((19, 2)), bidirectional=False)
    assert field.stale
    flow = field.read(at(ISLAND, WEST))
    assert (flow.costs[0], flow.links, flow.link_ends[0], field.stale) == (
        close(6),
        {0: ferry},
        close(at((19, 2))),
        False,
    )


def test_a_field_leads_off_avoided_ground(surface, at):
    surface.add_area(at.block(12, 0, 16, 10), name="mud")
    flow = surface.flow_field(at(EAST), avoid={"mud"}).read(at((14, 2), WEST))
    assert (flow.costs.tolist(), flow.directions) == ([about(4), math.inf], close(at((1, 0), (0, 0))))


def test_copies_keep_everything(surface, at, tmp_path):
    surface.add_obstacle(at.block(9, 5, 11, 11), name="door")
    surface.add_area(at.block(0, 0, 4, 4), 2, "mud")
    surface.add_link(at((8, 2)), at((12, 2)), name="ladder")
    surface.save(tmp_path / "saved.nav")
    path = surface.find_path(at(WEST), at(EAST))
    for clone in (nb.load(tmp_path / "saved.nav"), pickle.loads(pickle.dumps(surface)), copy.deepcopy(surface)):
        assert (type(clone), clone.up, clone.revision) == (type(surface), surface.up, 0)
        assert clone.find_path(at(WEST), at(EAST)).cost == path.cost
        clone.obstacles["door"].enabled = False
        assert clone.stats().area == close(surface.stats().area + 6)
    assert pickle.loads(pickle.dumps(path)).points.tolist() == copy.deepcopy(path).points.tolist()


def test_a_query_sees_all_of_a_change_or_none(surface, at):
    low, high = (
        surface.add_obstacle(at.block(9, 7, 11, 8.5)),
        surface.add_obstacle(at.block(9, 8.5, 11, 10), enabled=False),
    )

    def work(turn):
        if turn % 4 == 0:
            with surface.changes():
                high.enabled, low.enabled = True, True
                (low if turn % 8 else high).enabled = False
        return surface.find_path(at(WEST), at(EAST)).complete

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(60)))


def test_bad_input_is_named(surface, at):
    for ask, message in [
        (lambda: surface.find_path((1, 2, 3, 4), at(WEST)), "start"),
        (lambda: surface.find_path(at(WEST), (math.nan, 0, 0)), "goal.*finite"),
        (lambda: surface.find_path(at(WEST), "east"), "goal"),
        (lambda: surface.find_path(at(WEST), at(EAST), radius=-1), "radius is -1"),
        (lambda: surface.find_path(at(WEST), at(EAST), snap=-1), "snap is -1"),
        (lambda: surface.find_paths(at(WEST, EAST), at(WEST, EAST, WEST)), "2 starts and 3 goals"),
        (lambda: surface.closest_points([(0, 0, 0), (math.inf, 0, 0)]), r"points\[1\]"),
        (lambda: surface.closest_point(at(WEST), at(NOWHERE)), "off the surface"),
        (lambda: surface.slide(at(NOWHERE), at(WEST)), "off the surface"),
        (lambda: surface.random_points(-1), "n is -1"),
    ]:
        with pytest.raises(nb.QueryError, match=message):
            ask()


def test_only_a_grid_takes_pairs():
    at = Ground("mesh", "y")
    for ask in (
        lambda: at.surface.add_obstacle(nb.Box((1, 1), (1, 1))),
        lambda: at.surface.add_area(nb.Cylinder((1, 1), 1, 1)),
        lambda: at.surface.add_link(WEST, EAST),
        lambda: at.surface.can_place(at.block(0, 0, 1, 1), nb.Route(WEST, EAST)),
    ):
        with pytest.raises(nb.NavbakeError, match="three numbers"):
            ask()
    assert at.surface.revision == 0
