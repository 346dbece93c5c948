"""A generated level of any size."""

import numpy as np

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane

PLOT = 20.0


def house() -> np.ndarray:
    walls = [
        box((-5, 5), (0, 6), (4.7, 5)),
        box((-5, -4.7), (0, 6), (-5, 5)),
        box((4.7, 5), (0, 6), (-5, 5)),
        box((-5, -0.8), (0, 6), (-5, -4.7)),
        box((0.8, 5), (0, 6), (-5, -4.7)),
    ]
    stairs = [box((-3 + 0.3 * step, 4.7), (0, 0.2 * (step + 1)), (2.9, 4.7)) for step in range(15)]
    return np.concatenate([*walls, *stairs, box((1.2, 4.7), (2.8, 3), (-4.7, 2.9))])


def town(blocks: int) -> nb.Level:
    """Houses on a grid of plots, each turned its own way."""
    turns, model = np.random.default_rng(0).uniform(0, 360, (blocks, blocks)), house()
    houses = [
        Placement(turn=turn).to_world(model) + np.array([x + 0.5, 0, z + 0.5]) * PLOT
        for (x, z), turn in np.ndenumerate(turns)
    ]
    return soup_level(np.concatenate([plane((0, blocks * PLOT), 0, (0, blocks * PLOT)), *houses]))
