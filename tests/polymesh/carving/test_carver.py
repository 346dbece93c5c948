"""Carving against plane geometry and against baking, and the live mesh against one that is built afresh."""

import itertools

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane, profile
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.polymesh.carving import carver as carver_module
from navbake.polymesh.carving.snapshot import compose
from navbake.polymesh.islands import label_islands
from navbake.polymesh.nearest import ANY_ISLAND, find_closest, new_stack
from navbake.polymesh.query_mesh import live_triangles
from navbake.polymesh.select import xy_areas
from navbake.polymesh.validate.validate import validate
from navbake.shapes import Box, CarveShape, Cylinder, Faces, Prism
from navbake.surface.backend import backend_of
from tests.baker.soups import random_soup
from tests.baker.yards import random_yard
from tests.polymesh.carving.terrains import carver_of, footprint, plan_of, random_shape, under

PERSON = nb.Agent(0.3, 1.8, 0.4)


def carved(mesh, obstacles=(), areas=()):
    carver = carver_of(mesh)
    shapes = [CarveShape(shape, False) for shape in areas] + [CarveShape(shape, True) for shape in obstacles]
    carver.apply(dict(enumerate(shapes)))
    snapshot = carver.snapshot()
    validate(snapshot.data)
    return snapshot


def scattered_shapes(seed, count, size=36):
    generator = np.random.default_rng(seed)
    return [random_shape(generator, x, 0, z) for x, z in generator.uniform(0, size, (count, 2))]


@pytest.mark.parametrize("seed", range(6))
def test_obstacles_take_the_radius_and_little_more(seed):
    mesh, shapes = nb.bake(soup_level(random_yard(seed)[0]), PERSON), scattered_shapes(seed, 25)
    data = carved(mesh, shapes).data
    before, after = (
        plan_of(backend_of(mesh).contents.data, under(backend_of(mesh).contents.data, 0.5)),
        plan_of(data, under(data, 0.5)),
    )
    taken = shapely.union_all([footprint(shape) for shape in shapes])
    assert after.distance(taken) >= 0.3
    assert (after - before).area < 1e-6
    assert (before - taken.buffer(1.04 * 0.3, quad_segs=64) - after).area < 1e-6


@pytest.mark.parametrize("seed", range(6))
def test_area_borders_are_exact(seed):
    mesh = nb.bake(soup_level(random_yard(seed)[0]), PERSON)
    shapes = [shape for shape in scattered_shapes(seed, 30) if not isinstance(shape, Cylinder)]
    snapshot = carved(mesh, areas=shapes)
    ground = plan_of(backend_of(mesh).contents.data, under(backend_of(mesh).contents.data, 0.5))
    assert xy_areas(snapshot.data).sum() == pytest.approx(mesh.stats().area)
    for key, shape in enumerate(shapes):
        covered = plan_of(snapshot.data, under(snapshot.data, 0.5) & [key in areas for areas in snapshot.areas])
        assert covered.symmetric_difference(ground & footprint(shape)).area < 1e-4


def test_a_round_area_and_one_with_a_hole():
    mesh = nb.bake(soup_level(plane((0, 20), 0, (0, 20))))
    frame = shapely.box(10, 10, 16, 18) - shapely.box(12, 12, 14, 14)
    snapshot = carved(mesh, areas=[Cylinder((5, 0, 5), 3, 1), Prism(frame, 0, 1)])
    areas = np.bincount([(*areas, 2)[0] for areas in snapshot.areas], xy_areas(snapshot.data))
    assert areas[:2] == pytest.approx([9 * np.pi, 44], rel=1e-3)


@pytest.mark.parametrize(
    ("bottom", "top", "floors"),
    [(0, 0.05, [0]), (1.7, 2, [0]), (1.8, 3, []), (-1, 0, []), (3, 4, [3]), (1, 3.1, [0, 3]), (4.8, 6, [])],
)
def test_an_obstacle_takes_only_the_floors_whose_headroom_it_touches(bottom, top, floors):
    mesh = nb.bake(soup_level(np.concatenate([plane((0, 9), height, (0, 9)) for height in (0, 3)])), PERSON)
    data = carved(mesh, [Prism([(3, 3), (6, 3), (6, 6), (3, 6)], bottom, top)]).data
    areas = np.bincount(~under(data, 1), xy_areas(data))
    assert [height for height, area in zip((0, 3), areas, strict=True) if area < 70] == floors


def ramp_and_bridge():
    """A floor, a ramp that rises over it to a deck, and the height of the ramp by x."""
    knots = [(4, 0), (14, 4), (24, 4)]
    return np.concatenate([plane((0, 24), 0, (0, 12)), profile(knots, (3, 9))]), np.transpose(knots)


@pytest.mark.parametrize("seed", range(16))
def test_carving_leaves_the_ground_that_baking_the_shape_in_does(seed):
    generator, placement = np.random.default_rng(seed), Placement.random(seed)
    level, ramp = ramp_and_bridge()
    x, z, half = generator.uniform(2, 22), generator.uniform(2, 10), generator.uniform(0.2, 2, 3)
    y = generator.choice([0, np.interp(x, *ramp)]) + generator.uniform(-0.1, 3)
    solid = box(*((middle - size, middle + size) for middle, size in zip((x, y, z), half, strict=True)))
    soup = placement.to_world(np.concatenate([level, solid]))
    faces, unwalkable = np.arange(3 * len(soup)).reshape(-1, 3), np.arange(len(soup)) >= len(level)
    baked_in = nb.bake(nb.Level(soup.reshape(-1, 3), faces, unwalkable=unwalkable), PERSON)
    plain = nb.bake(soup_level(soup[~unwalkable]), PERSON)
    data = carved(plain, [Box(placement.to_world((x, y, z)), half, placement.turn)]).data
    carved_out = nb.NavMesh(data, up="y", agent=PERSON, settings=plain.settings)
    for one, other in (baked_in, carved_out), (carved_out, baked_in):
        corners = one.triangles().reshape(-1, 3)
        # Round corners and simplifying are each allowed 3.5% of the radius; a narrow wedge moves further.
        assert np.quantile(np.linalg.norm(other.closest_points(corners) - corners, axis=1), 0.95) < 0.07 * 0.3
    assert carved_out.stats().area == pytest.approx(baked_in.stats().area, abs=0.1)


def test_faces_mark_only_the_ground_that_lies_on_them():
    mud = profile([(8, 0), (10, 1), (12, 0)], (0, 10))
    level = np.concatenate([plane((0, 8), 0, (0, 10)), mud, plane((12, 20), 0, (0, 10)), plane((0, 20), 4, (0, 10))])
    snapshot = carved(nb.bake(soup_level(level)), areas=[Faces(mud)])
    assert xy_areas(snapshot.data)[[bool(areas) for areas in snapshot.areas]].sum() == pytest.approx(36, abs=0.01)


def same_mesh(one, other):
    return all(np.array_equal(mine, theirs) for mine, theirs in zip(one, other, strict=True))


def live_islands(mesh):
    """The live island of each polygon, in the order of `compose`."""
    detail = mesh.detail
    polygons = np.sort(detail.polygons[detail.polygons["is_live"]], order=["base", "ordinal"])
    islands = polygons["label"]
    while (detail.labels[islands, 0] != islands).any():
        islands = detail.labels[islands, 0]
    return islands


def assert_finds_its_ground(mesh, data):
    centres = from_z_up(data.detail_triangles.mean(axis=1)[:: len(data.detail_triangles) // 200 + 1], "y")
    found, triangles = np.empty_like(centres), np.empty(len(centres), np.int32)
    find_closest(mesh.detail, new_stack(), centres, ANY_ISLAND, found, triangles)
    assert np.abs(found - centres).max() < 1e-6
    assert mesh.detail.polygons["is_live"][mesh.detail.owner[triangles]].all()


def assert_ids_hold_their_pieces(carver):
    detail, snapshot = carver.mesh.detail, carver.snapshot()
    triangles = live_triangles(detail)
    pieces = detail.polygons[detail.owner[triangles]]
    areas = doubled_areas(detail.triangles[triangles]) / 2
    by_id = np.bincount(snapshot.polygon_ids(pieces["base"], pieces["ordinal"]), areas)
    assert by_id == pytest.approx(xy_areas(snapshot.data), abs=1e-3)


def churn(mesh, seed, changes, keys=12, size=2.5):
    """Makes random changes, and checks after each that the live mesh is as a fresh one."""
    generator, carver, shapes = np.random.default_rng(seed), carver_of(mesh), {}
    points, checked = mesh.random_points(500), 0
    for _ in range(changes):
        batch = {}
        for key in generator.integers(keys, size=generator.integers(1, keys // 3)).tolist():
            shape = random_shape(generator, *points[generator.integers(len(points))], size)
            batch[key] = None if generator.random() < 0.3 else CarveShape(shape, key % 3 > 0)
        carver.apply(batch)
        shapes |= batch
        data = compose(carver.mesh)
        if len(data.detail_triangles):
            validate(data)
            assert_finds_its_ground(carver.mesh, data)
            pairs = set(zip(label_islands(data).tolist(), live_islands(carver.mesh).tolist(), strict=True))
            assert len(pairs) == len(dict(pairs)) == len({island for _, island in pairs})
            checked += 1
    assert checked
    direct, is_dense = carver_of(mesh), np.diff(backend_of(mesh).contents.data.detail_start).max() > 512
    direct.apply(dict(sorted(shapes.items(), reverse=True)))
    assert same_mesh(carver.snapshot().data, direct.snapshot().data)
    assert is_dense or same_mesh(compose(carver.mesh), compose(direct.mesh))
    assert_ids_hold_their_pieces(carver)
    carver.apply(dict.fromkeys(shapes))
    assert_ids_hold_their_pieces(carver)
    assert same_mesh(carver.snapshot().data, backend_of(mesh).contents.data)
    if not is_dense:
        assert same_mesh(compose(carver.mesh), compose(carver_of(mesh).mesh))


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 6, 7, 8, 9])
@pytest.mark.parametrize("radius", [0.0, 0.3])
def test_any_history_ends_in_the_same_mesh(seed, radius):
    churn(nb.bake(soup_level(random_soup(seed)), nb.Agent(radius=radius), cell_size=0.2), seed, 15)


@pytest.mark.parametrize("seed", range(3))
def test_many_shapes_on_one_polygon(seed):
    corners = Placement.random(seed).to_world([(0, 0, 0), (40, 0, 0), (40, 0, 30), (0, 0, 30), (60, 0, 10)])
    churn(nb.NavMesh.from_polygons(corners, [[0, 1, 2, 3], [1, 2, 4]], PERSON), seed, 12, keys=90, size=1.5)


@pytest.mark.parametrize("seed", range(2))
def test_shapes_on_dense_ground(seed):
    level = nb.Level.from_heightmap(np.random.default_rng(seed).normal(0, 0.02, (60, 60)), 0.2)
    with pytest.warns(nb.NavbakeWarning, match="looks like a scan"):
        mesh = nb.bake(level, PERSON)
    churn(mesh, seed, 10, size=0.5)


def test_a_shape_on_a_crowded_polygon_replaces_only_what_is_near():
    mesh = nb.NavMesh.from_polygons([(0, 0, 0), (200, 0, 0), (200, 0, 200), (0, 0, 200)], [[0, 1, 2, 3]], PERSON)
    carver, places = carver_of(mesh), np.random.default_rng(0).uniform(0, 200, (401, 2))
    shapes = [CarveShape(Box((x, 0, z), (0.5, 1, 0.5)), True) for x, z in places]
    carver.apply(dict(enumerate(shapes[:400])))
    before = carver.mesh.detail.polygons["is_live"].copy()
    carver.apply({400: shapes[400]})
    assert 0 < (before & ~carver.mesh.detail.polygons["is_live"][: len(before)]).sum() < before.sum() / 25


def test_far_from_the_origin():
    churn(nb.bake(soup_level(random_yard(0)[0] + np.array([5e5, 0, 5e6])), PERSON), 0, 25)


def test_garbage_is_cleared_away(monkeypatch):
    monkeypatch.setattr(carver_module, "_MIN_GARBAGE", 0)
    mesh = nb.bake(soup_level(plane((0, 10), 0, (0, 10))))
    churn(mesh, 0, 30)
    carver = carver_of(mesh)
    for step in range(400):
        carver.apply({0: CarveShape(Box((5 + step / 400, 0, 5), (1, 1, 1)), True)})
    assert len(carver.mesh.edges) < 5000


def test_towers_on_a_grid_share_edges_exactly():
    mesh = nb.NavMesh.from_polygons([(0, 0, 0), (12, 0, 0), (12, 0, 12), (0, 0, 12)], [[0, 1, 2], [0, 2, 3]])
    cells = np.argwhere(np.random.default_rng(0).random((12, 12)) < 0.45)
    data = carved(mesh, [Box((x + 0.5, 0.5, z + 0.5), (0.5, 0.5, 0.5)) for x, z in cells]).data
    free = shapely.box(0, 0, 12, 12) - shapely.union_all(shapely.box(*cells.T, *(cells + 1).T))
    assert xy_areas(data).sum() == pytest.approx(free.area, abs=1e-3)
    assert label_islands(data).max() + 1 == len(shapely.get_parts(free))


@pytest.mark.parametrize("seed", range(8))
def test_a_path_along_a_shape_has_no_point_where_that_crosses_a_seam(seed):
    placement = Placement.random(seed)
    mesh = nb.bake(soup_level(placement.to_world(plane((0, 60), 0, (0, 10)))), PERSON)
    mesh.add_area(Box(placement.to_world((30, 0, 3)), (22, 1, 5), placement.turn), cost=10)
    path = mesh.find_path(*placement.to_world([(2, 0, 4), (58, 0, 4)]))
    assert placement.to_scene(path.points)[:, ::2] == pytest.approx(
        np.array([(2, 4), (8, 8), (52, 8), (58, 4)]), abs=1e-4
    )
    assert all(mesh.raycast(start, end).clear for start, end in itertools.pairwise(path.points))
