"""What builders make bakes as geometry says. `python -m benchmarks.builds` runs many more seeds."""

import numpy as np
import pytest

import navbake as nb
from fixtures.build_faults import faults, mesh_faults
from fixtures.builds import KINDS, Build, kind_of
from fixtures.scene import soup_level
from fixtures.shapes import plane

# Overlapping polygons, open treads that part at some turns, bevels wider than `max_gap`, and wide cracks over a floor.
HARD_SEEDS = [804, 1980, 9081, 12413, 21576, 780, 1001, 917, 1308, 912, 1567, 1620, 8950, 10611]
SEEDS = [*range(25 * len(KINDS)), *HARD_SEEDS]


@pytest.mark.parametrize("kind", KINDS)
def test_a_build_has_no_fault(kind):
    assert {seed: found for seed in SEEDS if kind_of(seed) == kind and (found := faults(seed))} == {}


WEST, EAST = plane((0, 4), 0, (0, 4)), plane((6, 10), 0, (0, 4))
HERE, NEAR, FAR = (1, 0, 2), (3, 0, 2), (8, 0, 2)


@pytest.mark.parametrize(
    ("parts", "joined", "apart", "expected"),
    [
        ([WEST, EAST], [(HERE, NEAR)], [(HERE, FAR)], []),
        ([WEST, EAST], [(HERE, (3, 0.1, 2))], [], ["off the mesh"]),
        ([WEST, EAST], [(HERE, FAR)], [], ["not joined"]),
        ([WEST, EAST], [], [(HERE, NEAR)], ["not apart"]),
        ([WEST, np.add(EAST, (0, -1, 0))], [(HERE, NEAR)], [], ["floats"]),
        ([WEST, EAST, np.add(EAST, (0, 1.9, 0))], [(HERE, NEAR)], [], ["no headroom"]),
    ],
)
def test_a_mesh_of_another_build_is_at_fault(parts, joined, apart, expected):
    mesh = nb.bake(soup_level(np.concatenate([WEST, EAST])))
    pairs = (np.reshape(each, (-1, 2, 3)) for each in (joined, apart))
    assert list(mesh_faults(Build("floors", np.concatenate(parts), nb.Agent(), {}, 0.25, *pairs), mesh)) == expected
