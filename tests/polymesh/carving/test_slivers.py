"""Imported meshes have the dents and cracks of float32, which are about as wide as a cut."""

import numpy as np
import pytest

import navbake as nb
from tests.meshes import hills, mesh_of


@pytest.mark.parametrize("seed", range(3))
def test_cracked_faces_on_cracked_ground(tmp_path, seed):
    random = np.random.default_rng(seed)
    whole = mesh_of([each + np.array([60, 0, 80]) for each in hills(random, size=4)], nb.Agent())
    with whole.changes():
        for place in whole.random_points(5, seed):
            whole.add_obstacle(nb.Cylinder(place, 0.1, 1))
    whole.export(tmp_path / "a.navmesh", tile_size=1.7)
    mesh = nb.load(tmp_path / "a.navmesh")
    area, faces = mesh.stats().area, mesh.triangles()
    mesh.add_area(nb.Faces(faces + random.normal(0, 3e-6, faces.shape)), 3)
    mesh.validate()
    assert mesh.stats().area == pytest.approx(area)


@pytest.mark.parametrize("dent", [2e-7, 1e-6, 3e-6])
def test_a_cut_along_a_dented_side(dent):
    outline = [(0, 0, 0), (1, 0, dent), (2, 0, 0), (2, 0, 2), (0, 0, 2)]
    mesh = nb.NavMesh.from_polygons(outline, [range(5)], nb.Agent())
    ends = np.random.default_rng(0).uniform(-8, 8, (80, 2)) * max(dent, 1e-6)
    for near, far in ends:
        area = mesh.add_area(nb.Prism([(-1, near), (3, far), (3, 3), (-1, 3)], -1, 1), 2)
        mesh.validate()
        assert mesh.stats().area == pytest.approx(4)
        area.remove()
