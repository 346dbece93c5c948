"""What COLLADA allows and pycollada alone misreads or refuses."""

import numpy as np
import pytest

from tests.documents import COLLADA, L_SHAPE

VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'
POSITIONS = " ".join(str(value) for row in L_SHAPE for value in row)


@pytest.fixture(autouse=True)
def with_decoder(optional):
    optional("collada")


def triangles(level):
    return level.vertices[level.faces]


def with_faces(primitives):
    return COLLADA[: COLLADA.index("<polylist")] + primitives + COLLADA[COLLADA.index("</mesh>") :]


def with_transform(transform):
    return COLLADA.replace("<scale>-1 1 1</scale>", "").replace("<translate>0 5 0</translate>", transform)


@pytest.mark.parametrize(
    ("row", "accessor"),
    [
        ("{} {} {} 9", 'stride="4">'),
        ("9 {} {} {}", 'stride="4" offset="1">'),
        ("9 {} {} {}", 'stride="4"><param type="float"/>'),
    ],
)
def test_accessor_layouts(load, row, accessor):
    text = COLLADA.replace(POSITIONS, " ".join(row.format(*point) for point in L_SHAPE))
    found = load("a.dae", text.replace('stride="3">', accessor))
    assert np.array_equal(triangles(found), triangles(load("b.dae", COLLADA)))


@pytest.mark.parametrize(
    "primitives",
    [
        f'<triangles count="2">{VERTEX}<p>0 1 2</p><p>2 3 4</p></triangles>',
        f'<triangles count="0">{VERTEX}</triangles><triangles count="2">{VERTEX}<p>0 1 2 2 3 4</p></triangles>',
        f'<linestrips count="1">{VERTEX}<p>0 1 2</p></linestrips><polygons>{VERTEX}<p>0 1 2</p><p>2 3 4</p></polygons>',
        f'<trifans count="2">{VERTEX}<input semantic="TEXCOORD" source="#gone" offset="1"/>'
        "<p>0 -1 1 -1 2 -1</p><p>2 -1 3 -1 4 -1</p></trifans>",
    ],
    ids=["two lists", "empty", "line strips", "broken UVs"],
)
def test_face_layouts(load, primitives):
    expected = (np.array(L_SHAPE) * (-1, 1, 1) + (0, 5, 0))[[(2, 1, 0), (4, 3, 2)],]
    assert np.array_equal(triangles(load("a.dae", with_faces(primitives))), expected)


@pytest.mark.parametrize(
    "transform",
    [
        "<translate>5 0 0</translate><rotate>0 2 0 90</rotate><rotate>0 0 0 0</rotate>",
        "<lookat>5 0 0 3 0 0 0 1 0</lookat>",
        "<matrix>0 0 1 5 0 1 0 0 -1 0 0 0 0 0 0 1</matrix>",
    ],
)
def test_transforms(load, transform):
    expected = [(5 + z, y, -x) for x, y, z in L_SHAPE]
    assert load("a.dae", with_transform(transform)).vertices == pytest.approx(np.array(expected))


def test_far_coordinates_are_not_rounded(load):
    text = with_transform("<translate>0 5000000.2 0</translate>").replace(">2 0 1", ">5000000.1 0 1")
    assert load("a.dae", text).vertices[0].tolist() == [5000000.1, 5000000.2, 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_faces(f'<triangles count="2">{VERTEX}<p>0 1 2</p></triangles>'), "it has 1 of its 2 faces"),
        (COLLADA.replace("4 5<", "4 4294967301<"), "geometry 'Ell': vertex index 4294967301 is out of range"),
        (COLLADA.replace('count="6"', 'count="7"'), "source 'p' is cut short"),
        (with_transform("<translate>0 1,5 0</translate>"), "node 'Yard': <translate> holds commas"),
        (with_transform("<matrix>1 0 0 0 0 1 0 0 0 0 1 0 5 5 5 1</matrix>"), "transposed"),
        (with_transform("<rotate>0 0 0 90</rotate>"), "an axis of no length"),
        ("<html/>", "not COLLADA"),
    ],
    ids=["count", "wrapped", "positions", "commas", "transposed", "axis", "other XML"],
)
def test_refusals(refusal, text, words):
    assert words in refusal("a.dae", text)


def test_a_geometry_of_lines_alone_is_skipped(load):
    lines = with_faces(f'<lines count="1">{VERTEX}<p>0 1</p></lines>').replace('id="g"', 'id="edges"')
    geometry = lines[lines.index("<geometry") : lines.index("</library_geometries>")]
    text = COLLADA.replace("</library_geometries>", geometry + "</library_geometries>")
    assert len(load("a.dae", text.replace("<scale>", '<instance_geometry url="#edges"/><scale>')).faces) == 4
