"""A mesh's own data, and that nothing handed out can change it."""

import contextlib
import copy
import pickle

import numpy as np
import pytest

from navbake.polymesh.islands import label_islands
from navbake.polymesh.select import keep_polygons, xy_areas
from navbake.polymesh.stats import Stats
from navbake.polymesh.validate.validate import validate
from navbake.surface.backend import backend_of
from tests.meshes import AGENT, mesh_of, rectangle, ring

ENDS = (0, 0, 1.25), (3, 0, 1.25)


def test_stats():
    stats = mesh_of([rectangle(5, 0, 7, 1, 1, 2), *ring()]).stats()
    assert stats == Stats(9, 20, 18, 2, 10, (8, 2), ((0, 0, 0), (7, 2, 3)))


def test_polygons_keep_their_order_and_face_up_in_either_winding():
    polygons = ring()
    mesh = mesh_of([polygon[::-1] if number % 2 else polygon for number, polygon in enumerate(polygons)])
    for given, indices in zip(polygons, mesh.polygons, strict=True):
        corners = mesh.vertices[indices]
        assert sorted(corners.tolist()) == sorted(given.tolist())
        assert np.cross(corners[1] - corners[0], corners[2] - corners[1]).tolist() == [0, 1, 0]
    a, b, c = mesh.triangles().transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[0, 1, 0]] * 16


def test_ground_follows_the_corners_on_a_straight_side():
    corners = np.array([(0, 0, 0), (2, 1, 0), (4, 0, 0), (4, 0, 4), (0, 0, 4)], float)
    mesh = mesh_of([corners])
    a, b, c = mesh.triangles().transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 1] > 0).all()
    assert mesh.find_path((0, 0, 0), (4, 0, 0)).ground_points == pytest.approx(corners[:3])


def test_keep_polygons():
    data = backend_of(mesh_of(ring())).contents.data
    kept = keep_polygons(data, np.array([1, 0, 0, 0, 0, 1, 1, 1], bool))
    validate(kept)
    assert (len(kept.vertices), len(kept.detail_triangles)) == (12, 8)
    assert xy_areas(kept).tolist() == [1] * 4
    assert label_islands(kept).tolist() == [1, 0, 0, 0]
    assert len(label_islands(keep_polygons(data, np.zeros(8, bool)))) == 0


def test_arrays_handed_out_cannot_change_the_mesh(tmp_path):
    mesh = mesh_of(ring())
    mesh.save(tmp_path / "before.nav")
    path = mesh.find_path(*ENDS)
    length = path.plan_length
    arrays = [mesh.vertices, mesh.polygons[0], mesh.triangles(), mesh.closest_point(ENDS[0]).point]
    for array in [*arrays, path.points, path.ground_points, path.polygons]:
        with contextlib.suppress(ValueError):
            array.setflags(write=True)
            array[...] = 99
    mesh.save(tmp_path / "after.nav")
    assert (tmp_path / "after.nav").read_bytes() == (tmp_path / "before.nav").read_bytes()
    assert mesh.find_path(*ENDS).length == pytest.approx(length)


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies(clone):
    mesh = mesh_of(ring())
    expected = mesh.find_path(*ENDS).ground_points.tolist()
    assert clone(mesh).agent == AGENT
    assert clone(mesh).find_path(*ENDS).ground_points.tolist() == expected
    assert clone(mesh.find_path(*ENDS)).ground_points.tolist() == expected
    assert clone(mesh.find_paths(*ENDS))[0].ground_points.tolist() == expected
