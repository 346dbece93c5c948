"""The mesh depends on the triangles alone: not on their order, nor on the number of workers."""

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.scene import soup_level, triangles
from tests.cases.baked import PERSON, placements


def contents(mesh):
    return mesh.vertices.tobytes(), [list(polygon) for polygon in mesh.polygons], mesh.triangles().tobytes()


@pytest.mark.parametrize("placement", placements(2))
def test_triangle_order(placement):
    soup, totals = placement.to_world(triangles(cases.fins())), []
    first = nb.bake(soup_level(soup), PERSON, workers=1, progress=lambda _, total: totals.append(total))
    first.validate()
    assert totals[-1] > 1, "a second worker needs a second tile"
    for seed in range(20):
        shuffled = soup_level(np.random.default_rng(seed).permutation(soup))
        for workers in (1, 2):
            assert contents(nb.bake(shuffled, PERSON, workers=workers)) == contents(first), (seed, workers)
