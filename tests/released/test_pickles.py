import copy
import io
import lzma
import pickle
from pathlib import Path

import pytest

import navbake as nb
from tests.released.samples import GOAL, START, answers, samples

RELEASED = pickle.loads(lzma.decompress(Path(__file__).with_name("pickles_b5f56fb.xz").read_bytes()))


@pytest.fixture(scope="module")
def current():
    return samples()


def assert_close(found, expected):
    if isinstance(expected, list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_close(*pair)
    else:
        assert found == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected)


def names_in(data):
    """The classes and functions of navbake that a pickle needs."""
    names = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Reader(io.BytesIO(data)).load()
    return {name for name in names if name.startswith("navbake")}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_pickle_answers_as_it_did(name):
    data, expected = RELEASED[name]
    loaded = pickle.loads(data)
    assert_close(answers(loaded), expected)
    assert_close(answers(pickle.loads(pickle.dumps(loaded))), expected)


@pytest.mark.parametrize("name", RELEASED)
def test_a_new_pickle_answers_as_its_original(name, current):
    assert_close(answers(pickle.loads(pickle.dumps(current[name]))), answers(current[name]))


def test_new_pickles_pin_no_further_internal_name(current):
    """Whatever a pickle names must stay for good."""
    pinned = set().union(*(names_in(data) for data, _ in RELEASED.values()))
    needed = set().union(*(names_in(pickle.dumps(sample)) for name, sample in current.items() if name != "stats"))
    assert "navbake.queries.path.PlainPath" in needed
    assert needed <= {name for name in pinned if not name.startswith("navbake.mesh.")}


@pytest.mark.parametrize("name", ["mesh", "grid"])
def test_a_copied_path_follows_its_surface_and_a_pickled_one_does_not(name, current):
    surface = copy.deepcopy(current[name])
    path = surface.find_path(START, GOAL)
    surface.add_obstacle(nb.Box((7, 0.5, 2), (0.6, 1, 3)))
    assert [each.valid for each in (path, copy.copy(path), copy.deepcopy(path))] == [False] * 3
    assert pickle.loads(pickle.dumps(path)).valid
