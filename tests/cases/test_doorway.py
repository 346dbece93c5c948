"""The radius is exact: at any angle and offset, far from the origin, in any units and in a huge world."""

import tracemalloc
import warnings
from dataclasses import replace

import pytest

import navbake as nb
from fixtures import cases
from fixtures.scene import obj_text, triangles
from tests.cases.baked import PERSON, Baked, about, bake, footprint, placements

AGENT = replace(PERSON, radius=0.5)
CELL = 0.25
WIDE, NARROW = 1.04, 0.98
both_widths = pytest.mark.parametrize("width", [WIDE, NARROW])


def assert_doorway_answers(baked, width):
    assert baked.joined((2, 0, 3), (8, 0, 3)) == (width == WIDE)
    assert baked.islands == (1 if width == WIDE else 2)
    if width == WIDE:
        assert baked.walk((2, 0, 3), (8, 0, 3)).plan_length == about(6)
        scene, slanting = cases.doorway(width), baked.walk((3, 0, 1), (7, 0, 5))
        assert slanting.status == "complete"
        assert slanting.plan.distance(footprint(scene["Wall_A"], scene["Wall_B"])) >= AGENT.radius - 1e-3


@both_widths
@pytest.mark.parametrize("placement", placements(48))
def test_doorway(placement, width, solid):
    assert_doorway_answers(bake(cases.doorway(width, solid), placement, AGENT, cell_size=CELL), width)


def test_three_radii(placement):
    mesh = bake(cases.doorway(WIDE), placement, AGENT, cell_size=CELL).mesh
    start, goal = placement.to_world([(2, 0, 3), (8, 0, 3)])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert mesh.find_path(start, goal, radius=0.5).complete
        assert not caught
        assert all(mesh.find_path(start, goal, radius=0.55).complete for _ in range(3))
    assert [warning.category for warning in caught] == [nb.NavbakeWarning]
    assert "0.55" in str(caught[0].message)


@both_widths
def test_far_away(placement, width):
    x, y, z = placement.shift
    far = replace(placement, shift=(x + 500_000, y, z + 5_000_000))
    assert_doorway_answers(bake(cases.doorway(width), far, AGENT, cell_size=CELL), width)


@both_widths
def test_baked_in_centimetres(placement, width):
    agent = nb.Agent(radius=50, height=180, climb=40)
    assert_doorway_answers(bake(cases.doorway(width), replace(placement, scale=100), agent, cell_size=25), width)


@both_widths
def test_scaled_from_centimetres(placement, width, tmp_path):
    file = tmp_path / "doorway.obj"
    file.write_text(obj_text({"Doorway": placement.to_world(triangles(cases.doorway(width))) * 100}))
    assert_doorway_answers(Baked(nb.bake(nb.load_level(file, scale=0.01), AGENT, cell_size=CELL), placement), width)


def measured_bake(scene, placement):
    """The bake, its count of tiles (which its time follows) and its peak of memory."""
    totals = []
    tracemalloc.start()
    try:
        baked = bake(scene, placement, AGENT, cell_size=CELL, workers=1, progress=lambda _, total: totals.append(total))
        return baked, totals[-1], tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@both_widths
@pytest.mark.parametrize("stray", [(1e6, 0, 0), (-7e5, 0, -7e5), (5, 1e6, 3)], ids=["along", "diagonal", "above"])
def test_huge_bounds(placement, width, stray):
    scene = cases.doorway(width)
    bake(scene, placement, AGENT, cell_size=CELL)  # Loading the kernels must not count as the bake's memory.
    _, plain_tiles, plain_memory = measured_bake(scene, placement)
    baked, tiles, memory = measured_bake(scene | cases.stray_triangle(stray), placement)
    assert_doorway_answers(baked, width)
    assert 0 < tiles <= plain_tiles + 4  # The stray triangle may lie where four tiles meet.
    assert memory <= 2 * plain_memory
