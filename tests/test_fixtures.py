"""The scenes are what the case tests take them for."""

from collections import Counter

import numpy as np
import pytest

from fixtures import cases
from fixtures.demo import DEMO_FILE, demo
from fixtures.placement import Placement
from fixtures.scene import obj_text

SOLID_SCENES = {
    "demo": demo(),
    "doorway": cases.doorway(1.04),
    "flush ramp": cases.ramp_to_platform(),
    "ramp lip": cases.ramp_to_platform(0.45),
    "wedge": cases.wedge(),
    "steep ramp": cases.steep_ramp(40),
    "cliff": cases.cliff(),
    "stairs": cases.stairs(),
    "lintel": cases.lintel(1.85),
    "bridge": cases.bridge(),
    "spiral": cases.spiral(),
    "planks": cases.planks(),
    "closed box": cases.closed_box(),
    "hollow room": cases.hollow_room(),
    "balcony": cases.balcony(),
    "kerb": cases.kerb(),
    "floating slab": cases.floating_slab(0.37),
    "touching corners": cases.touching_corners(),
    "pillars and block": cases.pillars_and_block(),
    "hump": cases.hump(),
}


def test_demo_file_matches_its_generator():
    assert DEMO_FILE.read_text() == obj_text(demo()), "run: python -m fixtures.demo"


@pytest.mark.parametrize("scene", SOLID_SCENES.values(), ids=SOLID_SCENES)
def test_solids_are_closed_and_face_outwards(scene):
    assert scene
    for name, shape in scene.items():
        edges = Counter((tuple(triangle[i - 1]), tuple(triangle[i])) for triangle in shape for i in range(3))
        assert all(edges[end, start] == count for (start, end), count in edges.items()), name
        assert np.linalg.det(shape).sum() > 0, name


def test_placement_is_rigid_and_can_be_undone():
    points, placement = np.array([(0, 0, 0), (3, 0, 4), (0, 2, 0)]), Placement.random(1)
    origin, across, above = moved = placement.to_world(points)
    assert np.linalg.norm(across - origin) == pytest.approx(5)
    assert np.linalg.norm(across - origin - (3, 0, 4)) > 0.1
    assert above - origin == pytest.approx((0, 2, 0))
    assert placement.to_scene(moved) == pytest.approx(points)
