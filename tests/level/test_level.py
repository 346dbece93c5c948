import numpy as np
import pytest

import navbake as nb

VERTICES = [(0, 0, 0), (0, 0, 1), (1, 0, 0)]
FACES = [(0, 1, 2)]


def test_keeps_read_only_copies_in_its_own_frame():
    vertices, faces = np.array(VERTICES, np.float64), np.array(FACES, np.int32)
    level = nb.Level(vertices, faces, up="Z")
    vertices[:], faces[:] = 9, 0
    assert level.up == "z"
    assert np.array_equal(level.vertices, VERTICES)
    assert np.array_equal(level.faces, FACES)
    for array in (level.vertices, level.faces):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.float32])
def test_takes_any_kind_of_number_in_any_layout(kind):
    level = nb.Level(np.asfortranarray(VERTICES, kind), np.array(FACES, kind))
    assert (level.vertices.dtype, level.faces.dtype) == (np.float64, np.int32)
    assert level.vertices.flags.c_contiguous


@pytest.mark.parametrize(
    ("vertices", "faces", "words"),
    [
        ([(0, 0, 0), (0, np.nan, 1), (1, 0, 0)], FACES, r"vertex 1 is \(0.0, nan, 1.0\)"),
        ([(0, 0, 0), (0, 0, 1), (-np.inf, 0, 0)], FACES, r"vertex 2 is \(-inf"),
        ([(0, 0), (0, 1), (1, 0)], FACES, r"vertices has shape \(3, 2\)"),
        ([(0, 0, 0), (0, 1), (1, 0, 0)], FACES, "vertices has rows of different lengths"),
        ("level.obj", FACES, "vertices holds values of type"),
        (None, FACES, "vertices holds values of type"),
        (VERTICES, [], "faces is empty"),
        (VERTICES, [0, 1, 2], r"faces has shape \(3,\)"),
        (VERTICES, [(0, 1, 2, 0)], r"faces has shape \(1, 4\)"),
        (VERTICES, [(0, 1, 2), (0, 1, 3)], r"face 1 is \(0, 1, 3\).* from 0 to 2"),
        (VERTICES, [(0, 1, -1)], r"face 0 is \(0, 1, -1\)"),
        (VERTICES, [(0, 1, 2**32 + 2)], "face 0 is .*4294967298"),
        (VERTICES, [(0, 1, 1.5)], "whole number"),
        (VERTICES, [(0, 1, np.nan)], "face 0 is .*nan"),
    ],
)
def test_bad_arrays_are_named(vertices, faces, words):
    with pytest.raises(nb.LevelError, match=words):
        nb.Level(vertices, faces)


def test_bad_up_axis():
    with pytest.raises(nb.SettingsError, match="up is 'x'"):
        nb.Level(VERTICES, FACES, up="x")
