import copy
import pickle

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
    for array in (level.vertices, level.faces, pickle.loads(pickle.dumps(level)).vertices, copy.deepcopy(level).faces):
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


def test_unwalkable_flags_are_a_read_only_copy():
    assert nb.Level(VERTICES, FACES).unwalkable.tolist() == [False]
    given = np.array([True])
    level = nb.Level(VERTICES, FACES, unwalkable=given)
    given[0] = False
    assert level.unwalkable.tolist() == [True]
    with pytest.raises(ValueError, match="read-only"):
        level.unwalkable[0] = False


@pytest.mark.parametrize("flags", [[0], [True, False], True, "Wall*", [[True], []]])
def test_bad_unwalkable_flags(flags):
    with pytest.raises(nb.LevelError, match="True or False for each of the 1 faces"):
        nb.Level(VERTICES, FACES, unwalkable=flags)


def random_arrays(seed):
    random = np.random.default_rng(seed)
    faces = np.array([random.choice(30, 3, replace=False) for _ in range(50)])
    return random.integers(-9, 9, (30, 3)) / 2, faces, random.random(50) < 0.3


@pytest.mark.parametrize("seed", range(5))
def test_hash_ignores_how_the_triangles_are_listed(seed):
    vertices, faces, flags = random_arrays(seed)
    random = np.random.default_rng(seed)
    order = random.permutation(50)
    soup = vertices[[np.roll(face, random.integers(3)) for face in faces[order]]].reshape(-1, 3)
    soup = np.vstack([np.where(soup == 0, -0.0, soup), (7, 7, 7)])
    again = nb.Level(soup, np.arange(150).reshape(-1, 3), unwalkable=flags[order])
    assert again.source_hash() == nb.Level(vertices, faces, unwalkable=flags).source_hash()


def test_hash_tells_every_edit():
    vertices, faces, flags = random_arrays(0)
    levels = [nb.Level(vertices, faces), nb.Level(vertices, faces, "z"), nb.Level(vertices, faces, unwalkable=flags)]
    levels += [nb.Level(vertices, faces, unwalkable=np.roll(flags, 1)), nb.Level(vertices[:, ::-1], faces)]
    for edited in (faces[1:], [*faces, faces[0]], [*faces, faces[0], faces[0]], [faces[0, ::-1], *faces[1:]]):
        levels.append(nb.Level(vertices, edited))
    for axis in range(3):
        nudged = vertices.copy()
        nudged[faces[0, 0], axis] = np.nextafter(nudged[faces[0, 0], axis], 99)
        levels.append(nb.Level(nudged, faces))
    assert len({level.source_hash() for level in levels}) == len(levels)


def test_hash_stays_what_saved_meshes_hold():
    assert nb.Level(VERTICES, FACES).source_hash() == "7edf0fc0a36ac662"
