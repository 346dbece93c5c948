"""Landmarks change how long a search takes, and never how long its path is."""

import numpy as np
import pytest

import navbake as nb
from benchmarks.levels import car_park
from navbake.polymesh.search.alt_heuristic import LANDMARKS
from navbake.polymesh.search.alt_tables import build_landmark_table
from navbake.polymesh.search.lazy_table import LazyTable
from navbake.polymesh.search.weighted.landmarks import build_landmark_costs
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import DEFAULT_FILTER
from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, spiral
from tests.polymesh.flow_field.following import scatter

KINDS = {
    "blocks": lambda rng: [lifted(each) for each in blocks(rng)],
    "boulders": lambda rng: [lifted(each) for each in boulders(rng)],
    "spiral": lambda rng: spiral(),
}


def without_graph(mesh):
    """Until the next change."""
    mesh._backend.router.corner_graph.is_final = True
    return mesh


def twins(polygons):
    """A mesh that never gets landmarks, and the same with them."""
    plain, with_alt = mesh_of(polygons), mesh_of(polygons)
    plain._backend.router.landmarks.is_final = with_alt._backend.router.landmarks.is_final = True
    with_alt._backend.router.landmarks.table = build_landmark_table(
        backend_of(with_alt).search_context().base, fewest_corners=1
    )
    assert with_alt._backend.router.landmarks.table.distances[:, :LANDMARKS].any()
    return plain, with_alt


@pytest.mark.parametrize("obstacles", [0, 6])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS)
def test_paths_are_as_short_with_them_and_after_carving(kind, seed, obstacles):
    rng = np.random.default_rng(seed)
    plain, with_alt = twins(KINDS[kind](rng))
    for mesh in plain, with_alt:
        scatter(mesh, np.random.default_rng(seed), 0.5, obstacles=obstacles)
        without_graph(mesh)
    corners = [plain.vertices[polygon] for polygon in plain.polygons]
    points = np.concatenate([plain.random_points(30, seed), awkward_points(corners, rng, 30)])
    starts, goals = points.repeat(len(points), axis=0), np.tile(points, (len(points), 1))
    expected = plain.find_paths(starts, goals).plan_lengths
    assert with_alt.find_paths(starts, goals).plan_lengths == pytest.approx(expected, abs=1e-7)


def test_the_table_holds_the_lengths_of_shortest_paths():
    plain, with_alt = twins(spiral())
    table, corners = with_alt._backend.router.landmarks.table.distances, np.concatenate(plain.polygons)
    for distances in table.T[:LANDMARKS]:
        landmark = plain.vertices[corners[np.argmin(distances)]]
        assert plain.find_paths(landmark, plain.vertices[corners]).plan_lengths == pytest.approx(distances, abs=1e-7)


@pytest.mark.parametrize("in_one_batch", [False, True])
def test_they_come_only_after_long_searches_and_then_shorten_them(in_one_batch):
    mesh = without_graph(nb.bake(car_park(4)))
    starts, goals = mesh.random_points(600).reshape(2, -1, 3)
    first = mesh.find_paths(starts[:4], goals[:4])
    assert not len(mesh._backend.router.landmarks.table.distances)
    if in_one_batch:
        many = mesh.find_paths(starts, goals)
        assert [path.plan_length for path in many] == pytest.approx(mesh.find_paths(goals, starts).plan_lengths)
    else:
        list(map(mesh.find_path, starts, goals))
    again = mesh.find_paths(starts[:4], goals[:4])
    assert again.plan_lengths == pytest.approx(first.plan_lengths, abs=1e-9)
    assert again._summaries["excess_nodes"].sum() < first._summaries["excess_nodes"].sum() / 3


def test_spare_and_replaced_rows_do_not_delay_a_table():
    scatter(mesh := mesh_of(KINDS["boulders"](np.random.default_rng(0))), np.random.default_rng(0), 1.0, areas=5)
    live, corners, table = backend_of(mesh).state().mesh, sum(map(len, mesh.polygons)), LazyTable("empty")
    assert len(live.edges) > 1.3 * corners
    table.count_excess(45 * corners, live, lambda _: "built")
    assert table.table == "empty"
    table.count_excess(10 * corners, live, lambda _: "built")
    assert table.table == "built"


def paths_without_and_with_landmark_costs(kind, seed, areas, links, wide_links):
    """For each of the two: a batch, and the costs of some paths to several goals."""
    rng = np.random.default_rng(seed)
    polygons = KINDS[kind](rng)
    scatter(mesh := mesh_of(polygons), rng, 1.0, obstacles=2, areas=areas, links=links)
    for first, second in rng.integers(len(polygons), size=(wide_links, 2)):
        sides = ((polygons[each][:2] + polygons[each].mean(axis=0)) / 2 for each in (first, second))
        mesh.add_link(*sides, bidirectional=seed % 2 == 0)
    points = np.concatenate([mesh.random_points(15, seed), awkward_points(polygons, rng, 15)])
    backend = backend_of(mesh)
    costs = backend.state().costs(DEFAULT_FILTER)
    backend.state().contexts[DEFAULT_FILTER] = backend.search_context(), costs
    costs.landmarks.is_final = True
    for table in None, build_landmark_costs(backend.search_context(), costs, fewest_corners=1):
        costs.landmarks.table = table
        batch = mesh.find_paths(points.repeat(len(points), axis=0), np.tile(points, (len(points), 1)))
        yield batch, [mesh.find_path(start, points[-3:]).cost for start in points[:9]]


@pytest.mark.parametrize(("areas", "links", "wide_links"), [(5, 0, 0), (0, 4, 0), (2, 1, 4)])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_those_with_costs_spare_nodes_and_keep_paths_as_cheap(kind, seed, areas, links, wide_links):
    without, with_alt = paths_without_and_with_landmark_costs(kind, seed, areas, links, wide_links)
    error = 1e-3 if areas else 1e-9
    assert with_alt[0].costs == pytest.approx(without[0].costs, rel=error, abs=1e-7)
    assert with_alt[1] == pytest.approx(without[1], rel=error, abs=1e-7)
    assert with_alt[0]._summaries["nodes"].sum() < without[0]._summaries["nodes"].sum()
