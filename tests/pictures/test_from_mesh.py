import numpy as np
import pytest
import shapely

import navbake as nb
from benchmarks.town import town
from fixtures.placement import Placement
from fixtures.scene import soup_level
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.pictures.draw import drawing_of


@pytest.mark.parametrize("shift", [0, 3e6])
def test_the_outline_is_every_edge_with_no_neighbour_and_lies_on_the_ground(shift):
    level, offset = town(1), np.array([shift, 0, -shift])
    mesh = nb.bake(
        soup_level(Placement(turn=20).to_world(level.vertices[level.faces]) + offset), nb.Agent(0.3, 1.8, 0.4)
    )
    mesh.add_obstacle(nb.Cylinder(mesh.random_points(1)[0], 1, 1))
    outline = drawing_of(mesh).ground.outline

    edges = {(a, b) for polygon in mesh.polygons for a, b in zip(polygon, np.roll(polygon, -1), strict=True)}
    lone = to_z_up(mesh.vertices - offset, "y")[[edge for edge in edges if edge[::-1] not in edges], :2]
    wanted, found = (shapely.multilinestrings(each) for each in (lone, (outline - to_z_up(offset, "y"))[..., :2]))
    assert wanted.buffer(1e-4).covers(found)
    assert found.buffer(1e-4).covers(wanted)
    middles = from_z_up(outline.mean(axis=1), "y")
    assert mesh.closest_points(middles) == pytest.approx(middles, abs=1e-4)
