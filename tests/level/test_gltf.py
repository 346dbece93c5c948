import os
import re
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import navbake as nb
from tests import gltfs
from tests.gltfs import SQUARE, SQUARE_FACES, Gltf, square

TRIANGLES = SQUARE[SQUARE_FACES].astype(float)


def triangles(level):
    return level.vertices[level.faces]


def normals(level):
    a, b, c = triangles(level).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def moved(points, translation, rotation, scale):
    return Rotation.from_quat(rotation).apply((points * scale).reshape(-1, 3)).reshape(points.shape) + translation


def random_parts(random):
    rotation = Rotation.random(random_state=random.integers(999)).as_quat()
    return random.uniform(-9, 9, 3), rotation, random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3)


@pytest.mark.parametrize("seed", range(12))
def test_chains_of_transforms_and_mirrors(load, seed):
    random, gltf = np.random.default_rng(seed), Gltf()
    expected, below, sign = TRIANGLES, {"mesh": gltf.mesh(name="tile"), "camera": 0}, 1
    for depth in range(3):
        parts = random_parts(random)
        expected, sign = moved(expected, *parts), sign * parts[2].prod()
        columns = np.column_stack([[*moved(np.eye(3), 0, *parts[1:]), parts[0]], [0, 0, 0, 1]])
        separate = {key: part.tolist() for key, part in zip(["translation", "rotation", "scale"], parts, strict=True)}
        transform = {"matrix": columns.ravel().tolist()} if random.random() < 0.5 else separate
        below = {"children": [gltf.add("nodes", name=f"n{depth}", **transform, **below)]}
    gltf.top(**below)
    level = load("a.glb", gltf.glb())
    assert triangles(level) == pytest.approx(expected if sign > 0 else expected[:, ::-1])
    assert level.label(1) == ("n0", "tile", "", ("n2", "n1"))


def test_instances_are_placed_within_their_node(load):
    random = np.random.default_rng(0)
    instances = [random_parts(random) for _ in range(8)]
    level = load("a.glb", gltfs.instanced(*zip(*instances, strict=True), scale=[2, 3, 4]).glb())
    expected = [moved(TRIANGLES, *parts)[:, :: int(np.sign(parts[2].prod()))] * (2, 3, 4) for parts in instances]
    assert triangles(level) == pytest.approx(np.concatenate(expected), abs=1e-4)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
@pytest.mark.parametrize("indexed", [False, True])
def test_strips_and_fans_face_up(load, mode, order, indexed):
    gltf = Gltf()
    gltf.top(mesh=gltf.mesh(*((SQUARE, np.uint8(order)) if indexed else (SQUARE[order], None)), mode=mode))
    gltf.top(mesh=gltf.mesh(mode=1))
    level = load("a.glb", gltf.glb())
    assert normals(level).tolist() == [[0, 1, 0]] * 2
    assert triangles(level).mean(axis=(0, 1)).tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("stored", [True, False])
def test_sparse(load, stored):
    level = load("a.gltf", gltfs.sparse(stored).text())
    assert level.vertices.tolist() == [*(SQUARE[:3] * stored).tolist(), [2, 3, 4]]


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.uint16])
@pytest.mark.parametrize("normalized", [True, False])
def test_quantized_with_padding(load, kind, normalized):
    low, high = np.iinfo(kind).min, np.iinfo(kind).max
    rows, gltf = np.where(np.column_stack([SQUARE, [1] * 4]), high, low).astype(kind), Gltf()
    view = gltf.view(rows.tobytes(), byteStride=rows[0].nbytes)
    gltf.top(mesh=gltf.mesh(gltf.accessor(rows[:, :3], False, bufferView=view, normalized=normalized)))
    expected = np.where(SQUARE, 1, -1 if low else 0) if normalized else rows[:, :3]
    assert load("a.glb", gltf.glb()).vertices.tolist() == expected.tolist()


def test_morph_and_skin_give_the_resting_pose(load):
    assert load("a.glb", gltfs.posed().glb()).vertices.tolist() == [[0, 1, 0], [0, 1, 1], [1, 4, 0], [1, 4, 1]]


@pytest.mark.parametrize(
    ("module", "extra", "build"),
    [
        ("DracoPy", "draco", gltfs.with_draco),
        ("meshopt", "meshopt", gltfs.with_meshopt),
        ("meshopt", "meshopt", lambda meshopt: gltfs.with_meshopt(meshopt, "KHR_meshopt_compression")),
    ],
)
def test_compression(load, refusal, optional, monkeypatch, module, extra, build):
    gltf = build(optional(module))
    whole = gltf.glb()
    assert triangles(load("a.glb", whole)) == pytest.approx(TRIANGLES, abs=1e-3)
    gltf.data = bytes(len(gltf.data))
    assert "data is damaged" in refusal("a.glb", gltf.glb())
    monkeypatch.setitem(sys.modules, module, None)
    assert f"navbake[{extra}]" in refusal("a.glb", whole)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_any_encoding(load, encoding):
    text = square(name="NAME").text().decode().replace("NAME", "T\xfcr").replace("\n", "\r\n")
    assert load("a.gltf", text.encode(encoding)).label(0).node == "T\xfcr"


@pytest.mark.parametrize(
    ("uri", "file"),
    [("a%20b.bin", "in/a b.bin"), ("a%20b.bin", "in/a%20b.bin"), ("../a.bin", "a.bin"), ("..\\a.bin", "a.bin")],
)
def test_buffer_files(load, tmp_path, uri, file):
    (tmp_path / "in").mkdir()
    (tmp_path / file).write_bytes(square().data)
    assert triangles(load("in/a.gltf", square().text(uri))) == pytest.approx(TRIANGLES)


@pytest.mark.parametrize(
    ("uri", "content", "words"),
    [
        ("gone.bin", None, "gone.bin: it cannot be read"),
        ("a.bin", b"123", "'a.bin' is cut off at 3 of its 60 bytes"),
        ("a.bin", b"version https://git-lfs.github.com/spec/v1\n" * 2, "Git LFS"),
        (os.devnull, None, "a folder or a device"),
        ("https://host.invalid/a.bin", None, "never uses the network"),
        ("//host.invalid/a.bin", None, "never uses the network"),
        ("data:application/octet-stream;base64,AAAA*", None, "data URI is cut off or damaged"),
    ],
)
def test_bad_buffers(refusal, tmp_path, uri, content, words):
    if content:
        (tmp_path / uri).write_bytes(content)
    assert words in refusal("a.gltf", square().text(uri))


def test_which_scene(load):
    gltf = square(name="first")
    gltf.json["scene"] = gltf.add("scenes", nodes=[gltf.add("nodes", mesh=0, name="second")])
    assert load("a.glb", gltf.glb()).matching("second").tolist() == [True] * 2
    del gltf.json["scene"]
    with pytest.warns(nb.NavbakeWarning, match="the first is used"):
        assert load("a.glb", gltf.glb()).matching("first").tolist() == [True] * 2
    del gltf.json["scenes"]
    assert len(load("a.glb", gltf.glb()).faces) == 4


def test_extensions_for_looks_are_not_needed(load):
    gltf = square()
    gltf.json["extensionsRequired"] = ["KHR_texture_basisu", "KHR_materials_unlit", "KHR_lights_punctual"]
    assert len(load("a.glb", gltf.glb()).faces) == 2


@pytest.mark.parametrize(
    ("table", "change", "words"),
    [
        (None, {"extensionsRequired": ["ACME_voxels"]}, "unknown extension 'ACME_voxels'"),
        (None, {"asset": {"version": "1.0"}}, "needs glTF '1.0'"),
        (None, {"nodes": [{"children": [1]}, {"children": [2]}, {"children": [1]}]}, r"nodes\[1\].*cycle"),
        (None, {"scene": None, "scenes": [], "nodes": [{"mesh": 0}, {"children": [1]}]}, r"nodes\[1\].*cycle"),
        (None, {"nodes": [{"children": [1, 1]}, {"mesh": 0}]}, r"nodes\[1\].*twice"),
        (None, {"nodes": [{"children": [at + 1]} for at in range(2000)] + [{}]}, "nested nodes is past the limit"),
        ("nodes", {"mesh": 1}, r"nodes\[0\] 'Floor': mesh index 1 is out of range"),
        ("nodes", {"mesh": -1}, "mesh is -1"),
        ("nodes", {"translation": [0, float("nan"), 0]}, "'Floor': translation is .*nan"),
        ("nodes", {"translation": [0, 5, 1, 0]}, "3 finite numbers"),
        ("nodes", {"rotation": [0, 90, 0, 1]}, "unit quaternion"),
        ("nodes", {"matrix": [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}, "transposed"),
        ("accessors", {"count": 3}, "'Floor'.*vertex index 3 is out of range"),
        ("accessors", {"count": 5}, r"accessors\[0\]: it ends at byte 60"),
        ("accessors", {"count": 10**12}, "past the limit"),
        ("accessors", {"bufferView": None}, "positions are missing"),
        ("accessors", {"type": "VEC2"}, "VEC3 is needed"),
        ("bufferViews", {"byteStride": 4}, "byteStride"),
        ("bufferViews", {"byteOffset": 40}, r"bufferViews\[0\]: it ends at byte 88"),
    ],
)
def test_bad_documents(refusal, table, change, words):
    gltf = square(name="Floor")
    (gltf.json[table][0] if table else gltf.json).update(change)
    assert re.search(words, refusal("a.glb", gltf.glb()))


def test_nan_position(refusal):
    gltf = Gltf()
    gltf.top(name="Floor", mesh=gltf.mesh(np.where(SQUARE, np.float32("nan"), SQUARE)))
    assert re.search("'Floor'.*row 1 .*NaN", refusal("a.glb", gltf.glb()))


@pytest.mark.parametrize("content", [square().glb(), square().text()], ids=["glb", "gltf"])
def test_cut_off_anywhere(refusal, content):
    for size in range(4, len(content), 7):
        assert "cut off" in refusal("a.glb", content[:size]), size


def test_deep_json(refusal):
    assert "nested too deeply" in refusal("a.gltf", "[" * 200_000)


def test_too_many_copies_are_refused_before_they_are_made(refusal):
    gltf = Gltf()
    copies = {"attributes": {"TRANSLATION": gltf.accessor(SQUARE, False, count=1_000_000)}}
    gltf.top(mesh=gltf.mesh(faces=np.tile(SQUARE_FACES, (50, 1))), extensions={"EXT_mesh_gpu_instancing": copies})
    tracemalloc.start()
    try:
        assert "100,000,000 triangles is past the limit" in refusal("a.glb", gltf.glb())
        assert tracemalloc.get_traced_memory()[1] < 1_000_000 * 24  # What the translations alone would take.
    finally:
        tracemalloc.stop()


def test_cycle_that_the_scene_leaves_out(load, refusal):
    gltf = square()
    gltf.add("nodes", name="Loop", mesh=0, children=[2])
    gltf.add("nodes", children=[0])
    assert len(load("a.glb", gltf.glb()).faces) == 2
    gltf.json["nodes"][2]["children"] = [1]
    assert "nodes[1] 'Loop': it is in or under a cycle" in refusal("a.glb", gltf.glb())


def test_meshes_that_the_scene_leaves_out(refusal):
    gltf = square()
    gltf.json["scenes"].insert(0, {"nodes": []})
    assert "no node of its default scene" in refusal("a.glb", gltf.glb())


def test_unnamed_node_goes_by_its_parent(load):
    gltf = square(name="Decor")
    gltf.top(name="Floor-col", children=[gltf.add("nodes", mesh=0)])
    level = load("a.glb", gltf.glb(), collision_only=True)
    assert (len(level.faces), level.label(0)) == (2, ("Floor-col", "", "", ()))


def test_a_small_file_cannot_ask_for_gigabytes_of_zeros(refusal):
    gltf = gltfs.sparse(stored=False)
    gltf.json["accessors"][0]["count"] = 10**8
    assert "rows that no buffer holds is past the limit" in refusal("a.glb", gltf.glb())


def test_a_primitive_with_no_positions_is_skipped(load):
    gltf = gltfs.square()
    gltf.json["meshes"][0]["primitives"].insert(0, {"attributes": {"NORMAL": 0}, "indices": 1})
    assert len(load("a.glb", gltf.glb()).faces) == 2
