"""Links between segments, against a search along their width."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box as solid, plane
from tests.meshes import mesh_of, rectangle
from tests.surface.scenes import KINDS, box, floor, rocky

WEST_EDGE, EAST_EDGE = ((8, 0, 1), (8, 0, 9)), ((12, 0, 1), (12, 0, 9))


def chasm(kind):
    return floor(kind, 20, 10, (9, -1, 11, 11))


def cheapest(start, goal, first, last, factor=1.0):
    """By a link from the segment `first` to `last`, with straight walks at both ends."""

    def cost(t):
        enter, leave = (np.array(a) + t * np.subtract(b, a) for a, b in (first, last))
        return math.dist(start[::2], enter[::2]) + factor * math.dist(enter, leave) + math.dist(leave[::2], goal[::2])

    return min(cost(0), cost(1), minimize_scalar(cost, bounds=(0, 1), options={"xatol": 1e-10}).fun)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_a_wide_link_is_left_where_that_is_shortest(kind, seed):
    rng, surface = np.random.default_rng(seed), chasm(kind)
    first = [(rng.uniform(5, 8.5), 0, z) for z in rng.uniform((0.5, 6), (4, 9.5))]
    last = [(rng.uniform(11.5, 15), 0, z) for z in rng.uniform((0.5, 6), (4, 9.5))]
    first, last = [first[0]] * 2 if seed == 2 else first, [last[0]] * 2 if seed == 3 else last
    link = surface.add_link(first, last, cost=rng.uniform(0.5, 2))
    starts, goal = rng.uniform((0.2, 0, 0.2), (8.8, 0, 9.8), (30, 3)), rng.uniform((11.2, 0, 0.2), (19.8, 0, 9.8))
    truth = [cheapest(start, goal, first, last, link.cost) for start in starts]
    paths, flow = surface.find_paths(starts, goal), surface.flow_field(goal).read(starts)
    close = 2e-4 if kind == "mesh" else 0.01
    assert paths.costs == pytest.approx(truth, rel=close)
    assert surface.find_paths(goal, starts).costs == pytest.approx(truth, rel=close)
    assert flow.costs == pytest.approx(truth, rel=2 * close)
    if kind == "mesh":
        assert flow.takes_link.all()
        legs = np.linalg.norm(np.diff([starts, flow.waypoints, flow.link_ends, [goal] * 30], axis=0), axis=2)
        assert [1, link.cost, 1] @ legs == pytest.approx(truth, rel=2 * close)
    assert all(list(path.links.values()) == [link] for path in paths)


def test_parallel_segments_are_crossed_exactly_and_either_may_be_reversed():
    mesh = chasm("mesh")
    mesh.add_link(WEST_EDGE, EAST_EDGE[::-1], bidirectional=False)
    path = mesh.find_path((2, 0, 2), (18, 0, 8))
    assert path.points == pytest.approx(np.array([(2, 0, 2), (8, 0, 5), (12, 0, 5), (18, 0, 8)]), abs=1e-9)
    assert path.trajectories[1].tolist() == path.points[1:3].tolist()
    assert not mesh.reachable((18, 0, 8), (2, 0, 2))


def test_a_drop_may_lead_back_under_its_ledge():
    mesh = mesh_of([rectangle(0, 0, 8, 10, 3, 3), rectangle(0, 0, 20, 10)])
    first, last = ((8, 3, 0), (8, 3, 10)), ((9, 0, 0), (9, 0, 10))
    mesh.add_link(first, last)
    truth = cheapest((2, 3, 1), (3, 0, 9), first, last)
    assert mesh.find_path((2, 3, 1), (3, 0, 9)).cost == pytest.approx(truth, rel=1e-9)
    assert mesh.flow_field((3, 0, 9)).costs((2, 3, 1)) == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_wide_links_among_rocks_equal_rows_of_point_links(seed):
    wide, rows = (rocky("mesh", np.random.default_rng(seed), areas=2 * (seed % 2)) for _ in range(2))
    rng = np.random.default_rng(seed)
    with rows.changes(), wide.changes():
        for a, c in wide.random_points(12, seed).reshape(-1, 2, 3):
            along = rng.normal(0, 3, (2, 3)) * (1, 0, 1)
            options = {"bidirectional": rng.random() < 0.5, "snap": 1e-6, "cost": rng.choice([0.3, 1])}
            segments = wide.add_link((a, a + along[0]), (c, c + along[1]), **options).segments
            for t in np.linspace(0, 1, 150):
                ends = segments[:, 0] + t * (segments[:, 1] - segments[:, 0])
                if (wide.islands_at(ends, snap=1e-7) >= 0).all():
                    rows.add_link(*ends, **options)
    starts, goals = wide.random_points(300, seed).reshape(2, -1, 3)
    found, truth = wide.find_paths(starts, goals), rows.find_paths(starts, goals)
    assert found.complete.tolist() == truth.complete.tolist()
    assert sum(bool(path.links) for path in found) > 10
    assert (found.costs <= truth.costs * 1.001).all()
    assert (found.costs >= truth.costs - 0.15).all()
    paths = wide.find_paths(starts, goals[0])
    assert wide.flow_field(goals[0]).costs(starts)[paths.complete] == pytest.approx(
        paths.costs[paths.complete], rel=0.01
    )
    for path in itertools.islice(found, 40):
        walks = (pair for segment, pair in enumerate(itertools.pairwise(path.points)) if segment not in path.links)
        assert all(wide.raycast(*pair).clear for pair in walks)


@pytest.mark.parametrize("kind", KINDS)
def test_an_obstacle_shuts_only_the_part_that_it_covers(kind):
    surface, ends = chasm(kind), ((2, 0, 5), (18, 0, 5))
    link = surface.add_link(WEST_EDGE, EAST_EDGE, snap=0)
    before = surface.find_path(*ends)
    surface.add_obstacle(box(7, -1, 9, 2))
    assert before.valid
    crate = surface.add_obstacle(box(11, 4, 13, 11))
    assert not before.valid
    path = surface.find_path(*ends)
    assert path.complete
    assert 2 <= path.points[min(path.links), 2] <= 4 + 1e-5
    crate.shape = box(11, 1, 13, 11)
    assert not link.attached
    assert not surface.reachable(*ends)
    crate.remove()
    assert before.valid


@pytest.mark.parametrize("kind", KINDS)
def test_a_wide_link_is_saved_pickled_exported_and_drawn(kind, tmp_path):
    surface = chasm(kind)
    bare = nb.draw(surface, tmp_path / "a.svg") or (tmp_path / "a.svg").read_text()
    surface.add_link(WEST_EDGE, EAST_EDGE, name="leap")
    for name in ("a.nav", "a.json", "a.navmesh", "a.svg", "a.html"):
        surface.save(tmp_path / name) if name == "a.nav" else surface.export(tmp_path / name)
    assert (tmp_path / "a.svg").read_text() != bare
    assert nb.load(tmp_path / "a.navmesh").reachable((2, 0, 2), (18, 0, 2))
    for copy in (nb.load(tmp_path / "a.nav"), nb.load(tmp_path / "a.json"), pickle.loads(pickle.dumps(surface))):
        assert copy.links["leap"].start.tolist() == list(map(list, WEST_EDGE))
        assert copy.find_path((2, 0, 2), (18, 0, 2)).cost == pytest.approx(16, rel=0.01)
    assert not nb.diff(surface, nb.load(tmp_path / "a.nav")).features


@pytest.mark.parametrize("end", [[(0, 0, 0)] * 3, [(0, 0), (1, 1)], [(0, 0, 0), (1, math.nan, 1)]])
def test_bad_segments_are_refused(end):
    with pytest.raises(nb.SettingsError, match="end"):
        chasm("mesh").add_link(WEST_EDGE, end)


@pytest.mark.parametrize(("radius", "turn"), [(0.5, 0), (0.5, 31), (1.2, 77)])
def test_a_ladder_from_a_walls_foot_to_its_top_edge_attaches(radius, turn):
    place = Placement(turn=turn).to_world
    level = soup_level(place(np.concatenate([plane((-10, 10), 0, (-10, 10)), solid((0, 8), (0, 3), (-4, 4))])))
    mesh = nb.bake(level, nb.Agent(radius=radius))
    start, goal = place(np.array([(-5.0, 0, 2), (5, 3, 2)]))
    ladder = mesh.add_link(*place(np.array([(0.0, 0, 0), (0, 3, 0)])))
    assert ladder.attached
    assert mesh.find_path(start, goal).links == {1: ladder}
    wall = mesh.add_link(*place(np.array([[(0.0, 0, -4), (0, 0, 4)], [(0, 3, -4), (0, 3, 4)]])))
    assert mesh.find_path(start, goal).cost == pytest.approx(10 - 2 * radius + math.hypot(3, 2 * radius), rel=0.01)
    assert wall.attached
    with pytest.warns(nb.NavbakeWarning, match="joins nothing"):
        mesh.add_link(ladder.start, ladder.end, snap=0.2)
