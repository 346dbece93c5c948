"""Each fault of a mesh is found, and named by its polygon."""

import math

import numpy as np
import pytest

from navbake.errors import MeshError, SettingsError
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.validate.validate import validate
from navbake.surface.backend import backend_of
from tests.meshes import lifted, mesh_of, moved, rectangle, ring, spiral

STAR = [(math.cos(angle), math.sin(angle)) for angle in np.arange(5) * 4 * math.pi / 5]
SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


@pytest.mark.parametrize(("angle", "shift"), [(0, (0, 0)), (0.7, (0, 0)), (2.1, (5e5, 5e6))])
@pytest.mark.parametrize(
    ("rings", "message"),
    [
        ([[(0, 0), (4, 0), (4, 4), (2, 3.9), (0, 4)]], "is not convex"),
        ([STAR], "is not convex"),
        ([SQUARE * 2], "is not convex"),
        ([[(0, 0), (4, 0), (4, 0), (0, 4)]], "has two corners in a row"),
        ([SQUARE, SQUARE], "overlaps polygon 2"),
        ([SQUARE, [(1, 1), (2, 1), (2, 2)]], "overlaps polygon 2"),
        ([SQUARE, [(3, 0), (9, 0), (9, 4), (3, 4)]], "overlaps polygon 2"),
        ([SQUARE, [(-1, 1), (5, 1), (5, 2), (-1, 2)]], "overlaps polygon 2"),
        ([SQUARE, [(4, 1), (6, 1), (4, 3)]], "lies along polygon 2 .*T-junction"),
        ([SQUARE, [(4, 0), (6, 0), (4, 2)]], "lies along polygon 2 .*T-junction"),
    ],
)
def test_bad_polygons(rings, message, angle, shift):
    rings = [[(20, 20), (21, 20), (20, 21)], *rings]
    with pytest.raises(MeshError, match=f"^Polygon 1 {message}"):
        mesh_of([lifted(moved(np.array(xy, float), angle, 1, shift)) for xy in rings])


def test_polygon_that_stands_on_edge_hints_at_the_up_axis():
    with pytest.raises(MeshError, match=r"Polygon 0 has no area in plan.*up axis"):
        mesh_of([np.array([(0, 0, 0), (2, 0, 0), (1, 1, 0)])])


@pytest.mark.parametrize(
    ("polygons", "islands"),
    [
        ([rectangle(0, 0, 4, 4), rectangle(1, 1, 5, 5, 0.5)], 2),
        ([rectangle(0, 0, 4, 4), rectangle(4, 1, 5, 2, 0.5)], 2),
        ([rectangle(0, 0, 8, 4, 0, 4), rectangle(0, 0, 8, 4, 2, 6)], 2),
        ([rectangle(0, 0, 4, 4), lifted([(4, 2), (6, 1), (6, 3)])], 2),
        ([lifted([(0, 0), (4, 0), (4, 2), (4, 4), (0, 4)]), rectangle(4, 0, 5, 2), rectangle(4, 2, 5, 4)], 1),
        (spiral(), 1),
    ],
)
def test_valid_meshes(polygons, islands):
    assert mesh_of(polygons).stats().islands == islands


def test_floor_gap_says_what_one_floor_is():
    data = backend_of(mesh_of([rectangle(0, 0, 4, 4), rectangle(1, 1, 5, 5, 0.5)])).contents.data
    validate(data, floor_gap=0.4)
    with pytest.raises(MeshError, match="Polygon 0 overlaps polygon 1"):
        validate(data, floor_gap=0.6)


@pytest.mark.parametrize(
    ("name", "index", "value", "message"),
    [
        ("corner_vertex", 5, 16, "Polygon 1 names vertex 16"),
        ("corner_vertex", 5, -1, "Polygon 1 names vertex -1"),
        ("corner_neighbour", 9, 8, "Polygon 2 names neighbour 8"),
        ("corner_neighbour", 9, -2, "Polygon 2 names neighbour -2"),
        ("corner_neighbour", 0, 0, "Polygon 0 has polygon 0 as its neighbour"),
        ("corner_neighbour", slice(4, 8), -1, "Polygon 0 has polygon 1 as its neighbour"),
        ("corner_neighbour", slice(None), -1, "T-junction"),
        ("corner_start", 2, 6, "Polygon 1 has 2 corners"),
        ("corner_start", 2, -(2**31), "Polygon 1 has -2147483652 corners"),
        ("corner_start", -1, 33, "corners 0 to 33, but the mesh has 32"),
        ("detail_start", 2, 2, "Polygon 1 has 0 ground triangles"),
        ("detail_start", 2, 3, "Polygon 1 is not tiled by its ground"),
        ("detail_triangles", (slice(2, 4), slice(None), 0), 50, "Polygon 1 is not tiled by its ground"),
        ("detail_triangles", (3, 0, 2), math.inf, "Polygon 1 has ground out of range"),
        ("vertices", (0, 2), math.nan, "Polygon 0 has vertex 0 out of range"),
    ],
)
def test_bad_data(name, index, value, message):
    data = backend_of(mesh_of(ring())).contents.data
    getattr(data, name)[index] = value
    with pytest.raises(MeshError, match=message):
        validate(data)


def test_clockwise_data():
    data = backend_of(mesh_of([rectangle(0, 0, 1, 1)])).contents.data
    with pytest.raises(MeshError, match="Polygon 0 is clockwise"):
        validate(data._replace(corner_vertex=data.corner_vertex[::-1].copy()))


def test_arrays_of_the_wrong_kind():
    data = backend_of(mesh_of(ring())).contents.data
    with pytest.raises(MeshError, match="corner_vertex is int64"):
        validate(data._replace(corner_vertex=data.corner_vertex.astype(np.int64)))
    with pytest.raises(MeshError, match="disagree on the number"):
        validate(data._replace(corner_neighbour=data.corner_neighbour[1:]))


@pytest.mark.parametrize(
    ("vertices", "polygons", "message"),
    [
        (SQUARE, [[0, 1, 2]], r"vertices has shape \(4, 2\)"),
        (lifted(SQUARE, math.nan), [[0, 1, 2]], r"vertices\[0\] is"),
        (lifted(SQUARE), [], "polygons is empty"),
        (lifted(SQUARE), None, "polygons is None"),
        (lifted(SQUARE), [0, 1, 2], "Polygon 0 is 0"),
        (lifted(SQUARE), [[0, 1, 2], [0, 2]], r"Polygon 1 is \[0, 2\]"),
        (lifted(SQUARE), [[0, 1, 2.5]], "integer indices"),
        (lifted(SQUARE), [[0, 1, 2], [0, 2, 2**32]], "Polygon 1 names vertex 4294967296"),
        (lifted(SQUARE), [[0, 1, -1]], "Polygon 0 names vertex -1"),
    ],
)
def test_bad_arguments(vertices, polygons, message):
    with pytest.raises(MeshError, match=message):
        NavMesh.from_polygons(vertices, polygons)


@pytest.mark.parametrize("option", [{"up": "x"}, {"agent": 0.5}])
def test_bad_settings(option):
    with pytest.raises(SettingsError, match=f"^{next(iter(option))} is"):
        NavMesh.from_polygons(lifted(SQUARE), [[0, 1, 2]], **option)
