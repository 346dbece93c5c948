import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh

import navbake as nb
from fixtures import cases
from fixtures.demo import DEMO_FILE, demo
from fixtures.placement import Placement
from fixtures.scene import gltf_text, triangles
from navbake.level.load_level import as_level
from navbake.level.size_limits import LIMITS
from navbake.support.text_files import MAX_FILE_BYTES

TRIANGLE = "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n"


def volume(level):
    """Negative when the faces are inside out."""
    return np.linalg.det(level.vertices[level.faces]).sum() / 6


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_reads_every_object_of_an_obj():
    level = nb.load_level(DEMO_FILE)
    assert level.vertices[level.faces] == pytest.approx(triangles(demo()))


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".stl", ".ply", ".GLB"])
def test_reads_each_format(tmp_path, suffix):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / f"box{suffix}")
    assert volume(nb.load_level(tmp_path / f"box{suffix}")) == pytest.approx(6)


def test_scale_multiplies_and_up_does_not_turn(tmp_path):
    level = nb.load_level(str(written(tmp_path / "a.obj", TRIANGLE)), up="z", scale=0.5)
    assert level.up == "z"
    assert level.vertices.tolist() == [[0, 0, 0], [0, 0, 0.5], [0.5, 0, 0]]


def test_several_files_are_one_level(tmp_path):
    higher = "v 0 5 0\nv 0 5 1\nv 1 5 0\nf 1 2 3\n"
    level = nb.load_level([written(tmp_path / "a.obj", TRIANGLE), written(tmp_path / "b.obj", higher)])
    assert level.vertices[level.faces][:, :, 1].tolist() == [[0, 0, 0], [5, 5, 5]]


@pytest.mark.parametrize("node_scale", [(1, 1, 1), (-1, 1, 1), (-1, 1, -1), (-1, -1, -1)])
def test_nodes_are_placed_and_mirrors_keep_their_outside(tmp_path, node_scale):
    placement = Placement.random(0)
    level = nb.load_level(written(tmp_path / "a.gltf", gltf_text(cases.crate(), placement, node_scale)))
    assert volume(level) == pytest.approx(16)
    centre = (level.vertices.min(axis=0) + level.vertices.max(axis=0)) / 2
    assert centre == pytest.approx(placement.to_world(np.multiply((4, 0.5, 2), node_scale)))


def test_needs_no_materials_textures_or_pillow(tmp_path):
    textured = "# caf\xe9\nmtllib gone.mtl\nusemtl stone\nvt 0 0\n" + TRIANGLE.replace("1 2 3", "1/1 2/1 3/1")
    gltf = json.loads(gltf_text(cases.crate(), Placement()))
    gltf["meshes"][0]["primitives"][0]["material"] = 0
    gltf["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    gltf |= {"textures": [{"source": 0}], "images": [{"uri": "gone.png"}]}
    files = [written(tmp_path / "a.obj", textured.encode("latin-1")), written(tmp_path / "a.gltf", json.dumps(gltf))]
    script = (
        "import sys; sys.modules['PIL'] = sys.modules['charset_normalizer'] = None\n"
        "import navbake as nb; print(len(nb.load_level(sys.argv[1:]).faces))"
    )
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("13\n", "")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.obj", None, "No such file"),
        ("level.fbx", b"FBX", r"must end in one of \.obj"),
        ("mesh.NAV", b"", "the level that it was baked from"),
        ("mesh.navmesh", b"", "the level that it was baked from"),
        ("mesh.tres", b"", "the level that it was baked from"),
        ("navbake.toml", b"", "the level files that its sources name"),
        ("empty.obj", b"", "is empty"),
        ("points.obj", b"v 0 0 0\nv 1 0 0\n", "no triangles"),
        ("nan.obj", TRIANGLE.replace("0 0 1", "0 nan 1"), "NaN"),
        ("index.obj", TRIANGLE.replace("1 2 3", "1 2 9"), "line 4: vertex index 9 is out of range"),
        ("cut.glb", b"glTF\x02\x00", "cut off"),
        ("text.gltf", b"{", "cut off"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, words):
    if content is not None:
        written(tmp_path / name, content)
    with pytest.raises(nb.LevelError, match=words) as raised:
        nb.load_level(tmp_path / name)
    assert str(raised.value).startswith(str(tmp_path / name))


@pytest.mark.parametrize("path", [None, 3, [], [None], b"level.obj"])
def test_what_is_no_path(path):
    with pytest.raises(nb.LevelError, match="must be the path"):
        nb.load_level(path)


@pytest.mark.parametrize("scale", [0, -1, float("nan"), "2"])
def test_bad_scale(scale):
    with pytest.raises(nb.SettingsError, match="scale is"):
        nb.load_level(DEMO_FILE, scale=scale)


def test_as_level_takes_each_kind_of_source():
    level, box, scene = nb.load_level(DEMO_FILE), trimesh.creation.box((1, 2, 3)), trimesh.Scene()
    scene.add_geometry(box)
    scene.add_geometry(box, transform=np.diag([-2.0, 1, 1, 1]))
    assert as_level(level) is level
    assert np.array_equal(as_level(DEMO_FILE).vertices, level.vertices)
    assert volume(as_level(box)) == pytest.approx(6)
    assert volume(as_level(scene)) == pytest.approx(18)
    with pytest.raises(nb.LevelError, match=r"of type tuple.*Level\(vertices, faces\)"):
        as_level((box.vertices, box.faces))


@pytest.mark.parametrize("suffix", [".obj", ".gltf", ".glb", ".stl", ".ply"])
def test_git_lfs_pointer(refusal, suffix):
    assert "git lfs pull" in refusal(f"a{suffix}", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")


def test_scale_that_overflows(refusal):
    assert "infinite" in refusal("a.obj", TRIANGLE.replace("1 0 0", "1e200 0 0"), scale=1e200)


def test_obj_and_gltf_need_no_heavy_library(tmp_path):
    files = [DEMO_FILE, written(tmp_path / "a.gltf", gltf_text(cases.crate(), Placement()))]
    script = "import sys, navbake as nb; nb.load_level(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True, check=True)
    assert not {"numba", "scipy", "shapely", "trimesh"} & set(done.stdout.split())


def test_the_manual_states_every_limit():
    manual = (DEMO_FILE.parents[1] / "docs" / "levels.md").read_text()
    limits = LIMITS | {"bytes in one file": MAX_FILE_BYTES}
    assert [what for what, limit in limits.items() if f"| {what} | {limit:,} |" not in manual] == []


def test_as_level_takes_several_files():
    assert len(as_level([DEMO_FILE, str(DEMO_FILE)]).faces) == 2 * len(as_level(DEMO_FILE).faces)


def test_empty_scene():
    with pytest.raises(nb.LevelError, match="the trimesh Scene holds no triangles"):
        as_level(trimesh.Scene())


@pytest.mark.parametrize("kind", ["path", "mesh", "scene", "level"])
def test_bake_takes_up_and_scale_for_each_kind_of_source(kind, tmp_path):
    slab = trimesh.creation.box((600, 400, 20))
    slab.export(path := tmp_path / "slab.stl")
    sources = {"path": path, "mesh": slab, "scene": trimesh.Scene(slab), "level": nb.load_level(path, "z")}
    mesh = nb.bake(sources[kind], nb.Agent(radius=0.5), up="Z", scale=0.01)
    assert mesh.up == "z"
    assert mesh.stats().area == pytest.approx(5 * 3, rel=0.01)


def test_a_level_is_scaled_with_its_names_but_keeps_its_axis():
    level = nb.load_level(DEMO_FILE, unwalkable="Wall_*")
    doubled = as_level(level, scale=2)
    assert doubled.source_hash() == nb.load_level(DEMO_FILE, scale=2, unwalkable="Wall_*").source_hash()
    assert np.array_equal(doubled.matching("Wall_*"), level.unwalkable)
    with pytest.raises(nb.SettingsError, match="up is 'z', but the Level has y up"):
        as_level(level, "z")
    with pytest.raises(nb.SettingsError, match="scale is -1"):
        as_level(level, scale=-1)
