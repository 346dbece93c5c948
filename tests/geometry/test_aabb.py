import numpy as np
import pytest

from navbake.geometry.aabb import bounding_boxes, touching_pairs


@pytest.mark.parametrize("counts", [(0, 5), (5, 0), (1, 300), (300, 1), (400, 500)])
def test_touching_agrees_with_brute_force(counts):
    generator = np.random.default_rng(0)
    ours, theirs = (generator.integers(6, size=(count, 2, 3)) for count in counts)  # Many only just touch.
    first, second = bounding_boxes(ours, np.array([1, 0, 0])), bounding_boxes(theirs)
    low, high = ours.min(axis=1) - (1, 0, 0.0), ours.max(axis=1) + np.array([1, 0, 0])
    first[0, 2, ::3] = low[::3, 2] = -np.inf
    meet = ((low[:, None] <= theirs.max(axis=1)) & (high[:, None] >= theirs.min(axis=1))).all(axis=2)
    assert np.array_equal(touching_pairs(first, second), np.nonzero(meet))
