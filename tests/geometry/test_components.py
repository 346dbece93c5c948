import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from navbake.geometry.components import lowest_connected


@pytest.mark.parametrize("edges", [0, 100, 300, 2000])
def test_components_agree_with_scipy(edges):
    firsts, seconds = np.random.default_rng(edges).integers(500, size=(2, edges))
    labels = connected_components(coo_array((np.ones(edges), (firsts, seconds)), (500, 500)), directed=False)[1]
    assert lowest_connected(500, firsts, seconds).tolist() == np.unique(labels, return_index=True)[1][labels].tolist()
