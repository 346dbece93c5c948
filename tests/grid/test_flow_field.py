"""Following a grid's flow field."""

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.grid.grids import RULES, drawn, integral, open_centres, scattered, walls_of


def follow(field, points, costs, step=0.1, by_waypoints=False):
    """Where walkers end, what they paid under their feet, and every step. Links need `by_waypoints`."""
    at, paid, steps = np.array(points), np.zeros(len(points)), []
    walking, goals = np.ones(len(at), bool), field.goals[:, ::2]
    for _ in range(int(120 / step)):
        flow = field.read(at[walking])
        here, remaining = at[walking], np.linalg.norm(flow.waypoints - at[walking], axis=1)
        lands = (remaining <= step) & (
            flow.takes_link | (np.abs(flow.waypoints - goals[flow.goal_indices]) < 1e-6).all(axis=1)
        )
        lengths = np.minimum(remaining, step) if by_waypoints else np.where(lands, remaining, step)
        there = here + flow.directions * lengths[:, None]
        x, y = np.floor(np.stack([here + (there - here) * t for t in (0.1, 0.3, 0.5, 0.7, 0.9)]) + 0.5).astype(int).T
        step_costs = costs[y, x].mean(axis=1) * lengths
        steps.append(np.stack([here, there], axis=1))
        for index, link in flow.links.items():
            if lands[index]:
                step_costs[index] += link.cost * np.linalg.norm(flow.link_ends[index] - there[index])
                there[index] = flow.link_ends[index]
        at[walking], paid[walking] = there, paid[walking] + step_costs
        walking[walking] = ~lands | flow.takes_link
        if not walking.any():
            return at, paid, np.concatenate(steps)
    raise AssertionError(f"The walkers from {np.array(points)[walking]} are stuck at {at[walking]}.")


def starts_on(rng, grid, field, count):
    points = np.concatenate([open_centres(rng, np.array(grid.walkable), count), grid.random_points(count)[:, ::2]])
    starts = points[field.reachable(points)]
    assert len(starts)
    return starts


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(4))
def test_following_arrives_within_5_percent_of_find_path(rule, seed):
    rng = np.random.default_rng([seed, RULES.index(rule)])
    walkable, costs = scattered(rng)
    grid, goals = nb.NavGrid(walkable, diagonal=rule), open_centres(rng, walkable, 1 + seed % 2 * 2) + 0.2 * (seed > 1)
    field = grid.flow_field(goals)
    starts = starts_on(rng, grid, field, 40)
    ends, paid, steps = follow(field, starts, costs, 0.25)
    paths = [grid.find_path(start, goals) for start in starts]
    assert all(path.complete for path in paths)
    assert np.linalg.norm(ends[:, None] - goals, axis=2).min(axis=1).max() < 1e-6
    assert (np.maximum(paid, field.costs(starts)) <= 1.05 * np.array([path.cost for path in paths]) + 1e-9).all()
    assert not shapely.intersects(walls_of(walkable).buffer(-1e-6), shapely.linestrings(steps)).any()


@pytest.mark.parametrize("seed", range(8))
def test_following_honours_costs_and_links(seed):
    rng = np.random.default_rng(seed)
    walkable, costs = scattered(rng, with_costs=True)
    grid, goal = nb.NavGrid(walkable, costs=costs), open_centres(rng, walkable, 1)[0]
    for a, b in open_centres(rng, walkable, 6 * (seed % 2)).reshape(-1, 2, 2):
        grid.add_link(a, b, bidirectional=rng.random() < 0.5, cost=rng.choice([0.05, 1]))
    field = grid.flow_field(goal)
    starts = starts_on(rng, grid, field, 25)
    paid, paths = follow(field, starts, costs, 0.25, by_waypoints=True)[1], grid.find_paths(starts, goal)
    assert (field.costs(starts) <= 1.05 * paths.costs + 1e-9).all()
    for walked, path in zip(paid, paths, strict=True):
        legs = np.split(path.points, np.add(list(path.links), 1).astype(int))
        link_costs = [link.cost * np.linalg.norm(path.points[i + 1] - path.points[i]) for i, link in path.links.items()]
        assert walked <= 1.05 * (sum(integral(leg, costs) for leg in legs) + sum(link_costs)) + 1e-9


@pytest.mark.parametrize("radius", [0.3, 0.5, 0.9, 1.4])
def test_following_keeps_a_body_clear(radius):
    rng = np.random.default_rng(int(radius * 10))
    walkable, costs = scattered(rng, closed=0.2 if radius <= 0.5 else 0.04)
    grid = nb.NavGrid(walkable)
    paths = grid.find_paths(open_centres(rng, walkable, 30), (12, 12), radius=radius)
    goal = max((path for path in paths if len(path.points)), key=lambda path: path.cost).points[-1]
    starts = np.array([path.points[0] for path in paths if len(path.points)])
    field, paths = grid.flow_field(goal, radius=radius), grid.find_paths(starts, goal, radius=radius)
    assert field.reachable(starts).tolist() == paths.complete.tolist()
    assert paths.complete.sum() > 1
    _, paid, steps = follow(field, starts[paths.complete], costs, 0.2, by_waypoints=True)
    assert (paid <= 1.05 * paths.costs[paths.complete] + 1e-9).all()
    assert shapely.distance(walls_of(walkable), shapely.linestrings(steps)).min() >= radius - 1e-6


def test_on_open_ground_it_points_straight_at_the_goal():
    grid = nb.NavGrid(np.ones((120, 150), bool), cell_size=0.5)
    points = grid.random_points(200)
    offsets = (10.2, 0, 7.1) - points
    flow = grid.flow_field((10.2, 0, 7.1)).read(points)
    np.testing.assert_allclose(flow.costs, np.linalg.norm(offsets, axis=1), atol=1e-8)
    np.testing.assert_allclose(flow.directions, offsets / flow.costs[:, None], atol=1e-8)


def test_it_knows_when_cells_have_changed():
    grid = drawn(".....", terrain={"bog": [[0, 0, 1, 0, 0]]})
    field, filtered = grid.flow_field((4, 0)), grid.flow_field((4, 0), costs={"bog": 5})
    assert (field.costs((0, 0)), filtered.costs((0, 0)), field.stale) == (4, pytest.approx(8), False)
    grid.costs[0, 1] = 3
    assert (field.stale, field.costs((0, 0)), field.stale) == (True, pytest.approx(6), False)
    with grid.changes():
        grid.walkable[0, 2] = False
        assert (field.stale, field.costs((0, 0)), field.directions((0, 0)).tolist()) == (True, np.inf, [0, 0])
        grid.walkable[0, 2] = True
    assert field.costs((0, 0)) == pytest.approx(6)
    assert not grid.can_place(nb.Box((2, 0), (0.5, 0.5)), nb.Route((0, 0), (4, 0)))
    assert (field.stale, field.costs((0, 0))) == (False, pytest.approx(6))


@pytest.mark.parametrize("radius", [0, 0.3, 0.8])
def test_a_goal_in_a_closed_cell_is_met_on_the_near_side(radius):
    grid = nb.NavGrid(np.ones((9, 9), bool))
    grid.walkable[4, 4] = False
    starts = [(4, 1), (4, 7), (1, 4), (7, 4)]
    np.testing.assert_allclose(grid.find_paths(starts, (4, 4), radius=radius).costs, 2.5 - radius, atol=1e-6)
    np.testing.assert_allclose(grid.flow_field((4, 4), radius=radius).costs(starts), 2.5 - radius, atol=1e-6)
    grid.walkable[4] = False
    assert grid.flow_field((4, 4), radius=radius).reachable(starts[:2]).all()


def test_it_leads_out_of_an_avoided_maze():
    grid = drawn(".#...", ".#.#.", "...#.", "####.")
    grid.terrain[:3, 1:] = "gas"
    field = grid.flow_field((0, 0), avoid="gas")
    assert not field.reachable((4, 2))  # The nearest way out is a dead end.
    grid.walkable[3, 4] = False
    assert field.costs((4, 2)) == pytest.approx(grid.find_path((4, 2), (0, 0), avoid="gas").cost)
    np.testing.assert_allclose(follow(field, [(4.0, 2.0), (2.2, 0.1)], np.array(grid.costs), 0.25)[0], 0, atol=1e-6)
    grid.walkable[0, 3] = False
    assert not field.reachable((4, 2))
    link = grid.add_link((4, 0), (0, 1))
    assert field.read([(4, 2), (4, 0)]).links == {0: link, 1: link}


def test_a_wide_body_does_not_dither_on_the_borders_between_costs():
    rng = np.random.default_rng(0)
    costs = rng.uniform(0.5, 4, (24, 24))
    grid = nb.NavGrid(np.ones(costs.shape, bool), costs=costs)
    starts = rng.uniform(1, 22, (60, 2))
    for goal in [(3, 4), (20, 12), (11, 21)]:
        np.testing.assert_allclose(
            follow(grid.flow_field(goal, radius=0.8), starts, costs, 0.2)[0] - goal, 0, atol=1e-6
        )


def test_a_wide_body_is_not_stranded_in_a_slanted_gap_that_it_just_fits():
    grid = nb.NavGrid(np.ones((14, 14), bool))
    grid.walkable[5, 5] = grid.walkable[8, 7] = False
    assert grid.reachable((6, 6.5), (2, 11), radius=1.1)
    assert grid.flow_field((2, 11), radius=1.1).reachable((6, 6.5))
