"""The fuzz targets, with a fixed seed and no fuzzer."""

import random

import pytest

from tests.fuzz.targets import TARGETS, mutated


@pytest.mark.parametrize("name", TARGETS)
def test_a_mutated_file_is_read_or_refused(tmp_path, optional, name):
    if name == "collada":
        optional("collada")
    target, rng = TARGETS[name], random.Random(0)
    path, seeds = tmp_path / f"input{target.suffix}", target.seeds()

    def is_accepted(content):
        path.write_bytes(content)
        return target.check(path)

    assert any(map(is_accepted, seeds))
    assert {is_accepted(mutated(rng.choice(seeds), rng)) for _ in range(600)} == {True, False}
