"""Batches of rays, slides and wall distances, their bans and radii, and the edges of the ground."""

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.meshes import boulders, lifted, mesh_of, moved, rectangle, spiral
from tests.surface.scenes import KINDS, floor, rocky, two_rooms

both = pytest.mark.parametrize("kind", KINDS)


@both
def test_a_batch_is_its_single_queries(kind):
    surface = rocky(kind, np.random.default_rng(0), obstacles=3, areas=3)
    starts, ends = surface.random_points(10_000).reshape(2, -1, 3)
    for keywords in ({}, {"avoid": {"area 0", "area 1"}, "radius": 0.2, "snap": 3}):
        rays, slid = surface.raycasts(starts, ends, **keywords), surface.slides(starts, ends, **keywords)
        rooms = surface.wall_distances(starts, **keywords)
        assert 0 < rays.clear.mean() < 1
        for row in range(0, len(rays), 97):
            ray = surface.raycast(starts[row], ends[row], **keywords)
            assert (ray.clear, ray.fraction) == (rays.clear[row], rays.fractions[row])
            assert [ray.point.tolist(), ray.normal.tolist()] == [rays.points[row].tolist(), rays.normals[row].tolist()]
            assert surface.slide(starts[row], ends[row], **keywords).tolist() == slid[row].tolist()
            assert surface.wall_distance(starts[row], **keywords) == rooms[row]


def test_a_ray_through_more_polygons_than_its_first_buffer_holds():
    mesh = mesh_of([rectangle(x, 0, x + 1, 1) for x in range(900)])
    assert mesh.raycasts((0.5, 0, 0.5), [(899, 0, 0.5), (999, 0, 0.5)]).clear.tolist() == [True, False]
    assert mesh.slides((0.5, 0, 0.5), (999, 0, 0.5)) == pytest.approx(np.array([[900, 0, 0.5]]))
    assert len(mesh.boundary_edges((0.5, 0, 0.5), 1000)) == 1802


@both
def test_one_end_may_be_shared_and_bad_rows_are_named(kind):
    surface = floor(kind, 10, 10)
    assert surface.raycasts((5, 0, 5), [(15, 0, 5), (5, 0, 9)]).fractions == pytest.approx([0.5, 1])
    assert surface.raycasts([(50, 0, 5)], (5, 0, 5)).fractions.tolist() == [0]
    assert surface.wall_distances([(50, 0, 5), (2, 0, 5)]) == pytest.approx([0, 2])
    assert len(surface.raycasts([], [])) == len(surface.slides([], [])) == len(surface.wall_distances([])) == 0
    with pytest.raises(nb.QueryError, match=r"starts\[1\] is \(50.0, 0.0, 5.0\), which is off the surface"):
        surface.slides([(5, 0, 5), (50, 0, 5)], (1, 0, 1))
    with pytest.raises(nb.QueryError, match="2 starts and 3 ends"):
        surface.slides(np.ones((2, 3)), np.ones((3, 3)))


@both
def test_a_banned_door_is_a_wall_that_can_only_be_left(kind):
    surface, avoid = two_rooms(kind), {"door"}
    assert surface.raycast((5, 0, 5), (15, 0, 5)).clear
    ray = surface.raycast((5, 0, 5), (15, 0, 5), avoid=avoid)
    assert not ray.clear
    assert [*ray.point, *ray.normal] == pytest.approx([9.5, 0, 5, -1, 0, 0])
    at = ray.point
    for _ in range(9):
        at = surface.slide(at, at + np.array([0.3, 0, 0.05]), avoid=avoid)
    assert at == pytest.approx([9.5, 0, 5.45])
    assert surface.wall_distance((9.25, 0, 5), avoid=avoid) == pytest.approx(0.25)
    assert surface.slide((10, 0, 5), (12, 0, 5), avoid=avoid) == pytest.approx([12, 0, 5])


@pytest.mark.parametrize(("kind", "radius"), [("mesh", None), ("grid", None), ("grid", 0.2), ("grid", 0.4)])
@pytest.mark.parametrize("seed", range(3))
def test_a_slide_into_a_corner_or_along_a_ragged_wall_is_no_longer_than_its_step(kind, radius, seed):
    rng = np.random.default_rng(seed)
    if kind == "mesh":
        x, z = np.cumsum(rng.uniform(0.03, 0.2, 60)), rng.uniform(1, 1.25, 60)
        strips = [[(x[i], 0), (x[i + 1], 0), (x[i + 1], z[i + 1]), (x[i], z[i])] for i in range(59)]
        surface = mesh_of(list(lifted(moved(np.array(strips), rng.uniform(0, 7), shift=rng.uniform(-99, 99, 2)))))
    else:
        surface = nb.NavGrid(
            np.kron(rng.random((16, 16)) > 0.1, np.ones((3, 3), bool)) & (rng.random((48, 48)) > 0.01), 0.1
        )
    at, angles = surface.random_points(2000, radius=radius), rng.uniform(0, 7, 2000)
    step, slid = 0.25 * lifted(np.column_stack([np.cos(angles), np.sin(angles)])), 0
    for _ in range(6):
        after = surface.slides(at, at + step, radius=radius, snap=1e-6)
        assert np.linalg.norm(after - at, axis=1).max() <= 0.25 + 1e-6
        assert np.linalg.norm(at + step - after, axis=1).max() <= 0.25 + 1e-6
        slid += np.sum(np.linalg.norm(after - surface.raycasts(at, at + step, radius=radius).points, axis=1) > 0.01)
        at = after
    assert slid > 300


def test_on_a_grid_a_body_keeps_its_radius_and_slides_round_a_corner():
    grid = floor("grid", 20, 10, (8, -1, 12, 5))
    assert grid.slides([(2, 8)], [(18, 12)], radius=1) == pytest.approx(np.array([[18, 9]]), abs=1e-6)
    assert grid.slide((5, 5.5), (10, 6.5), radius=1) == pytest.approx([10, 6.5], abs=0.1)
    assert grid.wall_distance((5, 3), radius=1) == pytest.approx(2)
    assert grid.closest_point((7.9, 3), radius=1).point == pytest.approx([7, 3])


def test_on_a_mesh_a_larger_radius_warns():
    for query in ("raycasts", "slides", "slide", "raycast", "distances"):
        with pytest.warns(nb.NavbakeWarning, match="wider than"):
            getattr(mesh_of([rectangle(0, 0, 4, 4)]), query)((1, 0, 1), (2, 0, 2), radius=2)


def lines(edges):
    return shapely.multilinestrings(edges.segments[..., ::2])


def test_the_edges_are_the_outline_of_the_ground():
    polygons = boulders(np.random.default_rng(0))
    edges = mesh_of([lifted(each) for each in polygons]).boundary_edges()
    outline = shapely.union_all([shapely.Polygon(each) for each in polygons]).boundary
    assert lines(edges).length == pytest.approx(outline.length)
    assert lines(edges).hausdorff_distance(outline) < 1e-9
    assert set(edges.kinds) == {"unknown"}


@pytest.mark.parametrize(("kind", "radius"), [("mesh", None), ("grid", None), ("grid", 0.4)])
def test_the_nearest_edge_is_at_the_wall_distance_and_normals_face_the_ground(kind, radius):
    surface = rocky(kind, np.random.default_rng(1), obstacles=3, areas=2)
    keywords = {"avoid": {"area 0"}, "radius": radius}
    whole = lines(surface.boundary_edges(**keywords)).buffer(0.01)
    for point in surface.random_points(15, **keywords):
        edges, room = surface.boundary_edges(point, 3, **keywords), surface.wall_distance(point, **keywords)
        distances = shapely.distance(shapely.get_parts(lines(edges)), shapely.Point(point[::2])) if len(edges) else []
        assert min(distances, default=3) == pytest.approx(min(room, 3), abs=0.01)
        assert max(distances, default=0) <= 3 + 1e-9
        if len(edges):
            nearest = np.argmin(distances)
            assert whole.contains(shapely.shortest_line(lines(edges), shapely.Point(point[::2])).interpolate(0))
            facing = (point - edges.segments[:, 0]) * edges.normals
            assert facing[distances <= distances[nearest] + 1e-9].sum(axis=1).max() > 0


@both
def test_kinds_and_rooms(kind):
    surface = two_rooms(kind)
    edges = surface.boundary_edges(near=(8, 0, 1), within=3.1)
    assert edges.segments[..., 0].min(axis=1).max() <= 9 + 1e-6  # None is of the other room.
    by_normal = dict(zip(map(tuple, edges.normals.round().tolist()), edges.kinds, strict=True))
    assert by_normal == {(-1, 0, 0): "obstacle", (0, 0, 1): "unknown"}
    with pytest.raises(nb.QueryError, match=r"near is .* off the surface"):
        surface.boundary_edges((50, 0, 1), 3)


def test_a_closed_cell_is_a_wall_and_pairs_give_pairs():
    edges = nb.NavGrid(np.arange(49).reshape(7, 7) != 24, up="z").boundary_edges((3, 2), 0.6)
    assert (edges.segments.tolist(), edges.normals.tolist()) == ([[[3.5, 2.5], [2.5, 2.5]]], [[0, -1]])
    assert edges.kinds.tolist() == ["wall"]


def test_edges_are_those_of_the_point_s_own_floor():
    heights = mesh_of(spiral(3)).boundary_edges((2, 3, 0), 1.5).segments[..., 1]
    assert 2 <= heights.min() < heights.max() <= 4
