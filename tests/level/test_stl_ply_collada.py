"""STL, PLY and COLLADA."""

import sys

import numpy as np
import pytest
import trimesh

import navbake as nb
from tests.documents import COLLADA, STL, ply


def floor_area(level):
    a, b, c = level.vertices[level.faces].transpose(1, 0, 2)
    upward = np.cross(b - a, c - a)[:, 1] / 2
    assert upward.min() >= 0
    return upward.sum()


@pytest.fixture(autouse=True)
def without_charset_normalizer(monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_stl_solids_keep_their_names(load, encoding):
    level = load("a.stl", (STL + STL.replace("Ramp", "T\xfcr").upper()).replace("\n", "\r").encode(encoding))
    assert (floor_area(level), level.label(0).node, level.label(1).node) == (3, "Ramp", "T\xdcR")


def test_stl_normals_are_not_needed(load, caplog):
    assert floor_area(load("a.stl", STL.replace("normal 0 1 0", "normal -1.#IND 0 0"))) == 1.5
    assert caplog.records == []


def test_binary_stl_with_any_header(load, refusal):
    content = b"solid \xff\xfe".ljust(80) + trimesh.creation.box().export(file_type="stl")[80:]
    assert len(load("a.stl", content).faces) == 12
    assert "cut off" in refusal("a.stl", content[:-50])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (STL + STL[:-20], "line 10: this solid has no endsolid"),
        (STL.replace("1.5", "1,5"), "line 5: 'vertex 0 0 1,5'"),
        (STL.replace("1.5", "nan"), "line 5: 'vertex 0 0 nan'"),
        (STL.replace("vertex 2 0 0\n", "vertex 2 0 0\n" * 4), "facets of three vertices"),
    ],
)
def test_bad_stl(refusal, text, words):
    assert words in refusal("a.stl", text)


@pytest.mark.parametrize("kind", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize(
    "faces",
    [[range(6)], [(0, 1, 2, 5), (2, 3, 4, 5)], [(0, 1, 2, 5), (2, 3, 4), (2, 4, 5)]],
    ids=["L", "quads", "mixed"],
)
def test_ply_faces(load, refusal, kind, faces):
    content = ply(faces, kind)
    assert floor_area(load("a.ply", content)) == 3
    for size in range(content.index(b"end_header"), len(content) - 1):
        assert "cut off" in refusal("a.ply", content[:size]), size


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (ply([(0, 1, 2), (0, 1, 6)]), "face 1: vertex index 6 is out of range"),
        (ply([(0, 1, -1)], "binary_little_endian"), "face 0: vertex index -1 is out of range"),
        (ply([(0, 1, 2)]).replace(b"2 0 1", b"2,5 0 1"), "line 11: '2,5' is not a number"),
        (ply([]), "no triangles"),
    ],
)
def test_bad_ply(refusal, content, words):
    assert words in refusal("a.ply", content)


def test_collada_keeps_names_notches_and_outsides(load, optional):
    optional("collada")
    level = load("a.dae", COLLADA)
    assert floor_area(level) == 3
    assert (level.vertices.min(axis=0).tolist(), level.vertices.max(axis=0).tolist()) == ([-2, 5, 0], [0, 5, 2])
    assert level.label(0) == ("Tile", "Ell", "Mud", ("Yard",))


def test_collada_from_another_writer(load, optional):
    optional("collada")
    level = load("a.dae", trimesh.creation.box((1, 2, 3)).export(file_type="dae"))
    assert np.linalg.det(level.vertices[level.faces]).sum() / 6 == pytest.approx(6)


def test_collada_tells_its_axis_and_unit(load, optional):
    optional("collada")
    text = COLLADA.replace("Y_UP", "Z_UP").replace('meter="1"', 'meter="0.0254"')
    with pytest.warns(nb.NavbakeWarning, match="--up z"):
        load("a.dae", text, scale=0.0254)
    with pytest.warns(nb.NavbakeWarning, match="--scale 0.0254"):
        load("a.dae", text, up="z")


DOUBLING = "".join(
    f'<node id="n{at + 1}"><instance_node url="#n{at}"/><instance_node url="#n{at}"/></node>' for at in range(60)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (COLLADA[:-30], "cut off"),
        (COLLADA.replace(">2 0 1", ">NaN 0 1"), "source 'p' holds NaN"),
        (COLLADA.replace("3 4 5<", "3 4 -1<"), "out of range"),
        (COLLADA.replace("3 4 5<", "3 4 6<"), "vertex index 6 is out of range"),
        (COLLADA.replace('url="#g"', 'url="#lost"'), "lost"),
        (COLLADA.replace("<scale>", '<instance_node url="#tile"/><scale>'), "tile"),
        (
            COLLADA.replace("</library_nodes>", f'<node id="n0"/>{DOUBLING}</library_nodes>').replace("#tile", "#n60"),
            "past the limit",
        ),
    ],
    ids=["cut", "NaN", "negative", "index", "reference", "cycle", "doubling"],
)
def test_bad_collada(refusal, optional, text, words):
    optional("collada")
    assert words in refusal("a.dae", text)


def test_collada_names_its_extra(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "collada", None)
    assert "navbake[collada]" in refusal("a.dae", COLLADA)


def test_stl_facets_outside_a_solid(refusal):
    headless = STL.partition("\n")[2]
    assert "line 10: this facet is outside" in refusal("a.stl", STL + headless)
    assert "line 1: this facet is outside" in refusal("a.stl", headless + STL)


def test_binary_stl_with_more_bytes(load, refusal):
    content = trimesh.creation.box().export(file_type="stl")
    assert len(load("a.stl", content + b"\r\n").faces) == 12
    assert "it is damaged" in refusal("a.stl", content[:100] + b"\r" + content[100:])


def test_ply_rows_do_not_shift(load, refusal):
    content = ply([(0, 1, 2), (2, 3, 4)])
    shifted = content.replace(b"2 0 1\n", b"2 0\n").replace(b"1 0 1\n", b"1 0 1 1\n")
    assert "line 11, '2 0': this row is cut off" in refusal("a.ply", shifted)
    assert "line 17, '3 0 1 2 5': this row has too many" in refusal("a.ply", content.replace(b"0 1 2\n", b"0 1 2 5\n"))
    assert len(load("a.ply", content.replace(b"3 0 1 2", b"3\n0 1 2")).faces) == 2


@pytest.mark.parametrize("encoding", ["binary", "ascii"])
def test_ply_with_the_wide_and_narrow_attributes_of_trimesh(load, encoding):
    mesh = trimesh.creation.box()
    mesh.vertex_attributes |= {"id": np.arange(8), "weight": np.ones(8, np.float16)}
    mesh.face_attributes["group"] = np.arange(12, dtype=np.uint64)
    content = mesh.export(file_type="ply", encoding=encoding)
    assert b"property int64 id" in content
    level = load("a.ply", content)
    assert np.array_equal(level.vertices[level.faces], mesh.triangles)
