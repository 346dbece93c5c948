"""Exported files, read back by another program."""

import pytest
import trimesh

from navbake.errors import FileError
from tests.meshes import mesh_of, ring, spiral


@pytest.mark.parametrize(("up", "axes"), [("y", [0, 1, 2]), ("z", [0, 2, 1])])
def test_obj_holds_the_exact_ground(tmp_path, up, axes):
    mesh = mesh_of([polygon[:, axes] + 5e6 for polygon in spiral()], up=up)
    mesh.export(tmp_path / "mesh.OBJ")
    read = trimesh.load_mesh(tmp_path / "mesh.OBJ", process=False)
    assert (read.triangles == mesh.triangles()).all()
    assert len(read.vertices) == len(mesh.vertices)
    assert (read.face_normals[:, "xyz".index(up)] > 0).all()


def test_format_overrides_the_suffix(tmp_path):
    mesh_of(ring()).export(tmp_path / "mesh.txt", format="obj")
    assert (tmp_path / "mesh.txt").read_text().count("\nf ") == 16


@pytest.mark.parametrize(
    ("name", "message"), [("a.fbx", "'fbx' is not known.*: obj"), ("a", "no suffix"), ("a.nav", "use save")]
)
def test_unknown_format(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        mesh_of(ring()).export(tmp_path / name)
    assert not list(tmp_path.iterdir())
