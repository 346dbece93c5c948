"""From a grid to a mesh, and from a floor of a mesh to a grid."""

import numpy as np
import pytest

import navbake as nb
from tests.grid.grids import drawn, open_centres, scattered


@pytest.mark.parametrize("up", ["y", "z"])
def test_there_and_back(up):
    rng = np.random.default_rng(3)
    walkable, costs = scattered(rng, with_costs=True)
    walkable[[0, -1], [0, -1]], costs = True, np.ceil(costs)
    grid = nb.NavGrid(walkable, 0.3, (10, -4, 7), costs, up=up)
    mesh = grid.to_mesh()
    mesh.validate()
    assert mesh.stats().island_areas == pytest.approx(grid.stats().island_areas)
    back = nb.NavGrid.from_mesh(mesh, 0.3)
    assert (back.origin, back.prices().tolist()) == (pytest.approx(grid.origin), grid.prices().tolist())


def test_the_mesh_joins_what_the_grid_does_by_no_longer_paths():
    rng = np.random.default_rng(5)
    walkable, _ = scattered(rng, closed=0.35)
    grid = nb.NavGrid(walkable)
    ends = np.insert(open_centres(rng, walkable, 60), 1, 0, axis=1).reshape(2, -1, 3)
    on_grid, on_mesh = grid.find_paths(*ends), grid.to_mesh().find_paths(*ends)
    assert on_grid.complete.tolist() == on_mesh.complete.tolist()
    assert on_grid.complete.any()
    assert (on_mesh.costs <= on_grid.costs + 1e-9)[on_grid.complete].all()


def test_terrain_becomes_a_named_area():
    mesh = drawn(".33.2.", terrain=[["", "bog", "bog", "", "", ""]]).to_mesh()
    assert [mesh.find_path((0, 0, 0), (5, 0, 0), costs=c).cost for c in (None, {"bog": 1})] == pytest.approx([10, 6])


def test_too_many_costs_are_not_dropped_in_silence():
    with pytest.warns(nb.NavbakeWarning, match="no cell costs"):
        nb.NavGrid(np.ones((20, 20)), costs=np.arange(1, 401).reshape(20, 20)).to_mesh()


def storeys():
    """Ground with a slit across it, narrower than a cell, and a deck over its west end."""
    floors = [(0, 0, 4.95, 0), (5.05, 0, 10, 0), (0, 3, 3, 3)]
    corners = [(x, y, z) for x0, y, x1, _ in floors for x, z in [(x0, 0), (x1, 0), (x1, 4), (x0, 4)]]
    return nb.NavMesh.from_polygons(corners, np.arange(12).reshape(3, 4), nb.Agent(radius=0))


def test_one_floor_of_several():
    mesh = storeys()
    with pytest.raises(nb.SettingsError, match="heights 0 and 3"):
        nb.NavGrid.from_mesh(mesh, 1)
    with pytest.raises(nb.SettingsError, match="no ground within"):
        nb.NavGrid.from_mesh(mesh, 1, floor=9)
    mesh.add_area(nb.Box((1, 3, 2), (1, 0.5, 2)), 4, "carpet")
    ground, deck = (nb.NavGrid.from_mesh(mesh, 1, floor) for floor in (0, 3))
    assert (deck.shape, deck.origin, deck.prices()[0].tolist()) == ((4, 3), (0.5, 3, 0.5), [4, 4, 1])
    assert (ground.shape, ground.stats().islands, list(ground.areas)) == ((4, 10), 2, [])


def test_links_stay_unless_they_leave_the_floor():
    mesh = storeys()
    mesh.add_link((4, 0, 2), (6, 0, 2), name="jump")
    mesh.add_link((2, 0, 2), (2, 3, 2))
    with pytest.warns(nb.NavbakeWarning, match="lead off its floor: 1"):
        grid = nb.NavGrid.from_mesh(mesh, 1, floor=0)
    assert list(grid.find_path((1, 1), (9, 1)).links.values()) == grid.links.all() == [grid.links["jump"]]
