import pytest

import navbake as nb
from tests.meshes import rectangle


@pytest.fixture
def floors():
    """Makes a mesh for radius 0.5 of rectangles, each (x0, z0, x1, z1) and maybe a height."""

    def make(*rectangles):
        corners = [corner for each in rectangles for corner in rectangle(*each)]
        polygons = [range(first, first + 4) for first in range(0, len(corners), 4)]
        return nb.NavMesh.from_polygons(corners, polygons, nb.Agent())

    return make


@pytest.fixture
def yard(floors):
    return floors((-50, -50, 50, 50))


@pytest.fixture(params=["mesh", "grid"])
def hall(request, floors):
    """An open floor with x from 0 to 20 and z from 0 to 10, as a mesh and as a grid."""
    if request.param == "mesh":
        return floors((0, 0, 20, 10))
    return nb.NavGrid([[True] * 80] * 40, 0.25, origin=(0.125, 0, 0.125))
