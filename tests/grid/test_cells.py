"""Making a grid, and changing its cells."""

import contextlib
import math
import pickle

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.grid.grids import drawn, open_centres, scattered


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"walkable": []}, "rows and columns"),
        ({"walkable": [[1, 1], [1]]}, "as long"),
        ({"walkable": [[1, 255]]}, r"walkable\[0, 1\] is 255"),
        ({"walkable": ["..", ".#"]}, "True and False"),
        ({"cell_size": 0}, "cell_size is 0"),
        ({"cell_size": 1e-9, "origin": (1e9, 0, 0)}, "cannot tell"),
        ({"origin": (0, math.nan, 0)}, "origin"),
        ({"costs": [[1, 0]]}, r"costs\[0, 1\] is 0"),
        ({"costs": [[math.nan, math.inf]]}, "nan, and 1 more"),
        ({"costs": [1, 2]}, "shape"),
        ({"diagonal": True}, "past_one_corner"),
        ({"terrain": [[1, 2]]}, "names"),
        ({"up": "x"}, "up is"),
    ],
)
def test_bad_grids(options, message):
    with pytest.raises(nb.SettingsError, match=message):
        nb.NavGrid(**{"walkable": [[True, True]]} | options)


def test_cells_and_points():
    grid = nb.NavGrid(np.ones((2, 3)), 0.1, (5, 7, 1), up="z")
    assert (grid.shape, grid.cell_at((5.2, 7.1)), grid.cell_at((5.05, 7, 9))) == ((2, 3), (1, 2), (0, 1))
    assert grid.center_of([(1, 2)]) == pytest.approx(np.array([(5.2, 7.1, 1)]))
    assert grid.find_path((5, 7), (5.2, 7), method="astar").polygons.tolist() == [0, 1, 2]
    with pytest.raises(nb.QueryError, match="outside"):
        grid.cell_at((4, 7))


def test_every_write_counts_or_is_refused():
    mask = np.ones((4, 6), bool)
    grid, copy = nb.NavGrid(mask), np.ones((4, 6))

    def both(write):
        revision = grid.revision
        write(grid.costs), write(copy)
        assert (grid.prices().tolist(), grid.revision) == (copy.tolist(), revision + 1)

    both(lambda costs: costs.__setitem__((1, 2), 3))
    both(lambda costs: costs[2].__setitem__(3, 4))
    both(lambda costs: costs.T[::-2].__setitem__((slice(None), 1), [5, 6, 7]))
    both(lambda costs: costs.__setitem__(costs > 4, 2))
    both(lambda costs: costs[1:3].__imul__(2))
    both(lambda costs: np.add.at(costs, ([0, 0], [1, 1]), 1))
    both(lambda costs: costs.reshape(-1)[5:9].fill(0.5))
    for write in (lambda: np.copyto(grid.costs, 9), lambda: np.asarray(grid.costs).fill(9), grid.costs.sort):
        with pytest.raises(ValueError, match="read-only"):
            write()
    for key, value in [((0, 0), -1), ((9, 9), 1), (0, [1, 2])]:
        with pytest.raises(nb.SettingsError):
            grid.costs[key] = value
    for own in (grid.costs.copy(), grid.costs + 1, grid.costs[[0]], pickle.loads(pickle.dumps(grid.costs)), mask):
        own[0] = 0
    assert grid.prices().tolist() == copy.tolist()


def test_flipping_cells_breaks_and_mends_a_path():
    grid = drawn("...", "...")
    path = grid.find_path((0, 0), (2, 0))
    grid.walkable[0, 0] = True
    grid.walkable[1, 1] = False
    assert (grid.revision, path.valid) == (1, True)
    grid.walkable &= [True, False, True]
    assert (grid.revision, path.valid, grid.reachable((0, 0), (2, 0))) == (2, False, False)
    grid.walkable = True
    assert path.valid
    with grid.changes():
        grid.walkable[0] = False
        grid.walkable[0] = True
    with contextlib.suppress(KeyError), grid.changes():
        grid.walkable[:, 1], grid.costs[0], grid.terrain[0] = False, 5, "bog"
        assert not path.valid
        raise KeyError
    assert (grid.revision, path.valid, grid.terrain_names, grid.prices().max()) == (3, True, (), 1)


def test_a_door_keeps_edits_made_under_it():
    grid = drawn("..#..")
    door = grid.add_obstacle(nb.Box((2, 0), (1.5, 0.5)))
    grid.walkable[0, 1:3] = False, True
    assert np.isfinite(grid.prices()).tolist() == [[True, False, False, False, True]]
    door.remove()
    assert np.isfinite(grid.prices()).tolist() == grid.walkable.tolist() == [[True, False, True, True, True]]


@pytest.mark.parametrize("radius", [0, 0.4, 1.2])
def test_a_changed_grid_answers_as_a_new_one(radius):
    rng = np.random.default_rng(4)
    walkable, costs = scattered(rng, 120, closed=0.05, with_costs=True)  # Large enough to be patched, not redone.
    grid = nb.NavGrid(walkable, costs=costs, diagonal="always")
    grid.add_link(*open_centres(rng, walkable, 2), cost=0.1, snap=3)
    mud, door = grid.add_area(nb.Box((9, 9), (3, 2)), 3), grid.add_obstacle(nb.Box((3, 3), (1, 1)))
    for turn in range(18):
        centre = rng.uniform(0, 24, 2)
        grid.walkable[tuple(rng.integers(24, size=2))] ^= True
        grid.costs[rng.integers(24)] = rng.choice([0.5, 1, 2])
        mud.cost, (mud if turn % 2 else door).shape = rng.choice([0.3, 5]), nb.Cylinder(centre, 1.5, 1)
        ends = rng.uniform(0, 30, (2, 4, 2))
        new, old = (each.find_paths(*ends, radius=radius) for each in (pickle.loads(pickle.dumps(grid)), grid))
        assert old.complete.any()
        assert [path.points.tolist() for path in new] == [path.points.tolist() for path in old]


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_shape_covers_the_cells_that_it_overlaps(up):
    y, x = np.mgrid[:12, :12]
    cells, ell = shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), [(1, 1), (9.2, 1), (9.2, 2.5), (2.5, 2.5), (1, 8)]
    turned = shapely.affinity.rotate(shapely.box(2, 5.9, 10, 6.1), 30 if up == "z" else -30)
    for shape, plan in [
        (nb.Box((6, 6), (4, 0.1), 30), turned),
        (nb.Box((3, 4), (0.5, 1.5)), shapely.box(2.5, 2.5, 3.5, 5.5)),
        (nb.Box((3.5, 4), (1e-8, 1)), shapely.box(3.4, 3, 3.6, 5)),
        (nb.Cylinder((11, 4.2), 2.4, 1), shapely.Point(11, 4.2).buffer(2.4, quad_segs=64)),
        (nb.Prism(ell, -1, 1), shapely.Polygon(ell)),
        (nb.Box((50, 50), (1, 1)), shapely.Polygon()),
    ]:
        grid = nb.NavGrid(np.ones((12, 12)), up=up)
        grid.add_obstacle(shape)
        assert np.isinf(grid.prices()).tolist() == (shapely.area(shapely.intersection(cells, plan)) > 1e-9).tolist()


@pytest.mark.parametrize("radius", [0, 0.5, 0.9])
def test_placement_agrees_with_trying_it(radius):
    rng = np.random.default_rng(2)
    grid, route = nb.NavGrid(np.ones((9, 14))), nb.Route((1, 4), (12, 4), radius=radius)
    refused = 0
    for centre in rng.uniform((4, 0), (9, 8), (40, 2)):
        shape, copy = nb.Box(centre, (0.4, 0.4), 20), pickle.loads(pickle.dumps(grid))
        copy.add_obstacle(shape)
        verdict = grid.try_place(shape, route)
        assert verdict.ok == copy.reachable((1, 4), (12, 4), radius=radius)
        refused += not verdict
    assert 0 < refused < 40


def test_a_grid_with_no_ground():
    grid = drawn("##")
    assert (grid.stats().area, grid.find_path((0, 0), (1, 0)).status) == (0, "off_surface")
    assert not grid.flow_field((0, 0)).reachable((1, 0))
    for ask in (lambda: grid.closest_point((0, 0)), lambda: grid.random_points(1), grid.to_mesh):
        with pytest.raises(nb.NavbakeError, match=r"no (ground|open cell)"):
            ask()


@pytest.mark.parametrize("last", range(4))
def test_a_base_may_be_built_round_on_all_sides_but_one(last):
    grid = nb.NavGrid(np.ones((7, 7), bool))
    grid.walkable[3, 3] = False
    route, sides = nb.Route((0, 0), (3, 3)), np.roll([(3, 2), (4, 3), (3, 4), (2, 3)], last, axis=0)
    assert [grid.try_place(nb.Box(side, (0.5, 0.5)), route).ok for side in sides] == [True, True, True, False]
