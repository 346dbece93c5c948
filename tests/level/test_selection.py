import fnmatch
import random

import pytest

import navbake as nb
from navbake.level.names import Label
from navbake.level.patterns import matching_labels
from tests.gltfs import Gltf


@pytest.fixture
def town():
    gltf = Gltf()
    grass, stone = (
        gltf.mesh(name=f"{name}Mesh", material=gltf.add("materials", name=name)) for name in ("grass", "stone")
    )
    gltf.top(name="Lawn", mesh=grass)
    gltf.top(name="Wall [2]", mesh=stone)
    gltf.top(name="Props", children=[gltf.add("nodes", name="Rock", mesh=stone, translation=[50, 0, 0])])
    return gltf.glb()


def nodes(level, mask=None):
    return {level.label(face).node for face in range(len(level.faces)) if mask is None or mask[face]}


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"include": "lawn"}, {"Lawn"}),
        ({"include": ["Wall [2]", "R?ck"]}, {"Wall [2]", "Rock"}),
        ({"include": "stone"}, {"Wall [2]", "Rock"}),
        ({"exclude": "grassMesh"}, {"Wall [2]", "Rock"}),
        ({"exclude": "Props"}, {"Lawn", "Wall [2]"}),
        ({"include": "stone", "exclude": ["Lawn", "Ro*"]}, {"Wall [2]"}),
    ],
)
def test_include_and_exclude(load, town, options, kept):
    assert nodes(load("a.glb", town, **options)) == kept


def test_what_is_left_out_leaves_no_vertices_or_names(load, town):
    level = load("a.glb", town, exclude="Rock", unwalkable="stone")
    assert (level.vertices.max(), nodes(level, level.unwalkable)) == (1, {"Wall [2]"})
    with pytest.raises(nb.SettingsError, match="area pattern 'Rock' matches nothing"):
        level.matching("Rock", option="area")


def test_names_of_several_files(tmp_path, town):
    (tmp_path / "a.glb").write_bytes(town)
    (tmp_path / "b.obj").write_text("o Empty\no Pond\nv 0 9 0\nv 0 9 1\nv 1 9 0\nf 1 2 3\n")
    level = nb.load_level([tmp_path / "a.glb", tmp_path / "b.obj"], unwalkable="Pond")
    assert level.vertices[level.faces[level.unwalkable], 1].tolist() == [[9, 9, 9]]


@pytest.mark.parametrize("option", ["include", "exclude", "unwalkable"])
def test_pattern_that_matches_nothing_lists_the_names(load, town, option):
    with pytest.raises(nb.SettingsError, match=rf"{option} pattern 'Wal' matches nothing.*'Wall \[2\]'") as raised:
        load("a.glb", town, **{option: ["Lawn", "Wal"]})
    assert all(repr(name) in str(raised.value) for name in ("Lawn", "Props", "Rock", "stone", "grassMesh"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exclude": "*"}, "no triangles are left"),
        ({"include": [3]}, "include is"),
        ({"exclude": ""}, "exclude is"),
        ({"collision_only": "no"}, "True or False"),
        ({"collision_only": True}, "matches nothing.*'Lawn'"),
    ],
)
def test_bad_choices(load, town, options, words):
    with pytest.raises(nb.SettingsError, match=words):
        load("a.glb", town, **options)


def test_patterns_agree_with_fnmatch():
    rng = random.Random(0)
    names = ["".join(rng.choices("ab.\\", k=rng.randint(1, 6))) for _ in range(200)]
    for _ in range(200):
        pattern = "".join(rng.choices("ab.\\**?", k=rng.randint(1, 6)))
        if any(expected := [fnmatch.fnmatchcase(name, pattern) for name in names]):
            assert matching_labels(list(map(Label, names)), [pattern], "include") == expected, pattern
        else:
            with pytest.raises(nb.SettingsError, match="matches nothing"):
                matching_labels(list(map(Label, names)), [pattern], "include")


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        ("a-col b-convcol c-colonly d-convcolonly E_COL f$col g-col.001 h-col2", "grass protocol x-color y-navmesh"),
        ("UCX_Wall UBX_Crate_01 USP_Ball.001 UCP_Post_02 Floor Ball", "Wall Crate Ball.001 Post z-noimp y-navmesh"),
        ("UCX_Wall_01 Wall", "Wall_01"),
        ("UCX_Wall Floor-col", "Wall Tree"),
    ],
)
def test_collision_names(load, kept, dropped):
    objects = "".join(f"o {name}\nf 1 2 3\n" for name in f"{kept} {dropped}".split())
    assert nodes(load("a.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\n" + objects, collision_only=True)) == set(kept.split())


def test_collision_goes_by_mesh_names_and_drops_what_is_under_noimp(load):
    gltf = Gltf()
    mesh = gltf.mesh(name="Crate-col")
    gltf.top(name="Kept", mesh=mesh)
    gltf.top(name="Sketches-noimp", children=[gltf.add("nodes", name="Lost", mesh=mesh)])
    assert nodes(load("a.glb", gltf.glb(), collision_only=True)) == {"Kept"}


@pytest.mark.parametrize(
    ("node", "mesh", "collides"),
    [
        ("a$col_x", "m", True),
        ("a$color", "m", True),
        ("a-col 2", "m", True),
        ("a-col", "m-noimp", True),
        ("a-col", "m-navmesh", True),
        ("a", "m-convcol", True),
        ("a", "m$colonly", True),
        ("a", "m-colonly", False),
        (None, "m-colonly", False),
        ("a-occonly", "m-col", False),
        ("a-rigid", "m-col", False),
        ("a$noimp_x", "m-col", False),
        ("a$navmesh_x", "m-col", False),
    ],
)
def test_names_make_the_static_bodies_that_godot_4_6_makes(load, node, mesh, collides):
    gltf = Gltf()
    gltf.top(name="Floor-col", mesh=gltf.mesh())
    gltf.top(name=node, mesh=gltf.mesh(name=mesh))
    assert len(load("a.glb", gltf.glb(), collision_only=True).faces) == (4 if collides else 2)


def test_an_obj_group_is_a_node(load):
    text = "v 0 0 0\nv 0 0 1\nv 1 0 0\ng Wall-colonly\nf 1 2 3\ng Grass\nf 1 2 3\n"
    assert len(load("a.obj", text, collision_only=True).faces) == 1
