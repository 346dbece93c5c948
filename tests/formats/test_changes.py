"""Obstacles, areas and links in files and copies."""

import copy
import json
import pickle
from pathlib import Path

import pytest

import navbake as nb
from navbake.formats.nav.container import pack, unpack
from tests.surface.yard import EAST, WEST, form, wall, yard

MESH_SECTIONS = "vertices", "corner_start", "corner_vertex", "corner_neighbour", "ground_start", "ground"


def furnished():
    mesh = yard()
    mesh.add_obstacle(wall(), name="door")
    mesh.add_area(wall(15), 4, "mud")
    mesh.add_area(nb.Prism([(14, -1), (16, -1), (16, 11), (14, 11)], -1, 1), 2)
    mesh.add_obstacle(nb.Cylinder((3, 0, 3), 1, 2), enabled=False)
    mesh.add_link((8, 0, 5), (12, 0, 5), bidirectional=False, snap=0.25, cost=1.5, name="jump")
    return mesh


@pytest.mark.parametrize("how", ["file", "pickle", "copy", "deepcopy"])
def test_all_is_kept_and_the_ground_comes_back(tmp_path, how):
    mesh = furnished()
    mesh.save(tmp_path / "a.nav")
    clones = {"file": lambda _: nb.load(tmp_path / "a.nav"), "pickle": lambda value: pickle.loads(pickle.dumps(value))}
    clone = (clones.get(how) or getattr(copy, how))(mesh)
    clone.save(tmp_path / "b.nav")
    assert (tmp_path / "a.nav").read_bytes() == (tmp_path / "b.nav").read_bytes()
    assert (form(clone), clone.revision) == (form(mesh), 0)
    assert (clone.find_path(WEST, EAST).cost, clone.reachable(EAST, WEST)) == (pytest.approx(22), False)
    assert [(each.name, each.enabled) for each in clone.obstacles.all()] == [("door", True), (None, False)]
    clone.obstacles["door"].enabled = False
    assert (clone.stats().area, mesh.stats().area) == pytest.approx((200, 174))


def test_a_plain_mesh_has_no_such_section(tmp_path):
    mesh = furnished()
    for handle in mesh.obstacles.all() + mesh.areas.all() + mesh.links.all():
        handle.remove()
    mesh.save(tmp_path / "a.nav")
    assert len(unpack(tmp_path / "a.nav", ["meta", *MESH_SECTIONS])) == 7


def test_exports_are_carved(tmp_path):
    with pytest.warns(nb.NavbakeWarning, match="OBJ holds no (areas|links|doors)"):
        furnished().export(tmp_path / "a.obj")
    level = nb.load_level(tmp_path / "a.obj")
    assert abs(level.vertices[:, 0] - 10).min() == pytest.approx(1.3, abs=1e-4)


def test_answers_can_be_copied():
    mesh = furnished()
    path, hit = pickle.loads(pickle.dumps((mesh.find_path(WEST, EAST), mesh.closest_point(EAST))))
    assert (path.links[1].name, path.length, hit.island) == ("jump", pytest.approx(18), mesh.closest_point(EAST).island)


@pytest.mark.parametrize(
    ("index", "values", "message"),
    [
        (1, {"cost": 0}, "cost is 0"),
        (1, {"name": "door"}, "'door' twice"),
        (0, {"kind": "trap"}, "cannot be read"),
        (0, {"shape": {"kind": "box"}}, "A box has"),
        (0, {"enabled": "yes"}, "enabled is 'yes'"),
        (4, {"end": [1, 2]}, "end is"),
    ],
)
def test_a_bad_section_is_refused(tmp_path, index, values, message):
    path = tmp_path / "a.nav"
    furnished().save(path)
    sections = {name: bytes(part) for name, part in unpack(path, ["meta", "changes", *MESH_SECTIONS]).items()}
    items = json.loads(sections["changes"])
    items[index] |= values
    path.write_bytes(b"".join(pack(sections | {"changes": json.dumps(items).encode()})))
    with pytest.raises(nb.FileError, match=f"is damaged: .*{message}"):
        nb.load(path)


def test_a_file_of_version_1_with_every_kind_of_change_opens_whole():
    mesh = nb.load(Path(__file__).with_name("version1_changes.nav"))
    assert [(each.name, each.enabled, each.shape) for each in mesh.obstacles.all()] == [
        ("gate", True, nb.Box((15, 1, 5), (0.1, 1, 6))),
        (None, False, nb.Cylinder((3, 0, 5), 1, 2)),
    ]
    assert [(each.name, each.cost, each.shape) for each in mesh.areas.all()] == [
        ("mud", 3, nb.Prism([(4, 0), (6, 0), (6, 10), (4, 10)], 0, 1)),
        ("tile", 2, nb.Faces([[(8, 0, 0), (8, 0, 2), (10, 0, 0)]])),
    ]
    # 14 of plain ground, 2 of mud at 3, and the one-way link of 2 at 4.
    assert mesh.find_path((1, 0, 5), (19, 0, 5)).cost == pytest.approx(14 + 6 + 8)
    assert not mesh.reachable((19, 0, 5), (1, 0, 5))
