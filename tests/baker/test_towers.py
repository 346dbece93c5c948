"""Columns with many floors are searched and not scanned. Each floor must come out as it does alone."""

import numpy as np
import pytest

import navbake as nb
from benchmarks.levels import tower
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from tests.cases.baked import bake

AGENT, FLOORS = nb.Agent(0.4, 1.8, 0.3), 40


def storey(number):
    """A floor with a step and a crate. Over some a beam hangs too low, and over others just high enough."""
    dice, y = np.random.default_rng(number), 4.0 * number
    x, z = dice.uniform(0.5, 2.5, 2)
    beam = y + dice.choice([1.7, 2.05])
    return np.concatenate([
        box((0, 7), (y - 0.2, y), (0, 7)) if number % 2 else plane((0, 7), y, (0, 7)),
        box((5, 7), (y, y + 0.2), (0, 7)),
        box((x, x + 1.5), (y - 0.1, y + 2.1), (z, z + 1.5)),
        box((0, 7), (beam, beam + 0.1), (5, 5.3)),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(2))
def test_each_floor_of_a_tower_bakes_as_it_does_alone(seed):
    placement, pillar = Placement.random(seed), box((4.2, 4.5), (-1, 4 * FLOORS), (1, 2))
    whole = bake({"All": np.concatenate([pillar, *map(storey, range(FLOORS))])}, placement, AGENT)
    for number in (0, 1, 18, 19, 20, FLOORS - 1):
        alone = bake({"One": np.concatenate([pillar, storey(number)])}, placement, AGENT)
        for height in 4.0 * number, 4.0 * number + 0.2:
            expected = alone.plan_at(height)
            assert expected.area > 3
            assert whole.plan_at(height).symmetric_difference(expected).area < 0.02


def test_each_floor_of_a_tower_tells_walls_from_ledges():
    """One wall has the whole height, and every third floor has one of its own."""
    parts = [plane((0, 6), 3.0 * number, (0, 6)) for number in range(FLOORS)] + [box((-1, 0), (0, 3 * FLOORS), (-1, 7))]
    parts += [box((5.9, 6), (3 * number, 3 * number + 1), (-1, 7)) for number in range(0, FLOORS, 3)]
    mesh = nb.bake(soup_level(np.concatenate(parts)), AGENT)
    for number in range(FLOORS):
        west, east = (list(mesh.boundary_edges(near=(x, 3 * number, 3), within=1).kinds) for x in (1, 5))
        assert (west, east) == (["wall"], ["ledge" if number % 3 else "wall"])


def test_a_solid_takes_only_the_floors_that_are_in_it():
    floors = np.concatenate([plane((1, 5), 3.0 * number, (1, 5)) for number in range(FLOORS)])
    scene = bake({"Floors": floors, "Block": box((0, 6), (29, 60.5), (0, 6))}, Placement.random(0), AGENT)
    assert scene.heights(3, 3) == pytest.approx([*range(0, 28, 3), 60.5, *range(63, 3 * FLOORS, 3)], abs=1e-3)


def test_ramps_and_stairs_lead_from_the_ground_to_the_top():
    path = nb.bake(tower(FLOORS)).find_path((2, 0, 8), (2, 3 * (FLOORS - 1), 8))
    assert path.complete
    assert np.diff(path.ground_points[:, 1]).min() > -1e-3
