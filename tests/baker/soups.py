"""Seeded random levels that nobody would build on purpose."""

import numpy as np

from fixtures.placement import Placement
from fixtures.shapes import box, plane


def loose_triangles(generator):
    """Faces of every size and tilt, crossing each other, over a floor or not."""
    count = generator.integers(1, 120)
    centres = generator.uniform((-12, 0, -12), (12, 5, 12), (count, 1, 3))
    sizes = 10 ** generator.uniform(-1.5, 1.1, (count, 1, 1))
    flatness = generator.choice([0, 0.05, 0.3, 1], (count, 1, 1))
    soup = centres + generator.normal(size=(count, 3, 3)) * sizes * np.where([0, 1, 0], flatness, 1)
    return np.concatenate([soup, plane((-14, 14), 0, (-14, 14))]) if generator.random() < 0.6 else soup


def snapped_triangles(generator):
    """Corners on a coarse grid, so that edges and planes coincide exactly."""
    step = generator.choice([0.1, 0.25, 0.5, 1.0])
    return np.round(loose_triangles(generator) / step) * step


def stacked_boxes(generator):
    """Steps, ledges, lintels and cracks near the agent's limits, flush with each other or nearly so."""
    parts = [plane((-10, 10), 0, (-10, 10))]
    for _ in range(generator.integers(1, 60)):
        x, y, z = generator.integers((-40, 0, -40), (32, 16, 32)) * (0.25, 0.2, 0.25)
        wide, high, deep = generator.integers(1, (30, 6, 30)) * (0.25, 0.2, 0.25)
        nudge = generator.choice([0, 0, 1e-7, 1e-4, 0.02]) * generator.normal(size=3)
        parts.append(box((x, x + wide), (y, y + high), (z, z + deep)) + nudge)
    return np.concatenate(parts)


def rough_terrain(generator):
    """Hills whose faces lie on both sides of the slope limit."""
    side, step = generator.integers(4, 30), generator.choice([0.2, 0.7, 2.0])
    x, z = np.mgrid[:side, :side] * step
    points = np.stack([x, generator.normal(size=x.shape) * step * generator.uniform(0, 0.5), z], axis=-1)
    points += generator.uniform(-0.3, 0.3, points.shape) * step
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


KINDS = (loose_triangles, snapped_triangles, stacked_boxes, rough_terrain)


def random_soup(seed):
    """One of the kinds, with some faces doubled, turned over, or collapsed to a line or a point."""
    generator = np.random.default_rng(seed)
    soup = KINDS[seed % len(KINDS)](generator)
    doubled, flipped, lines, points = (soup[generator.random(len(soup)) < 0.05] for _ in range(4))
    lines[:, 2] = (lines[:, 0] + lines[:, 1]) / 2
    soup = np.concatenate([soup, doubled, flipped[:, ::-1], lines, points[:, [0, 0, 0]]])
    if generator.random() < 0.6:
        soup = Placement.random(seed).to_world(soup)
    return soup.astype(np.float32).astype(float) if generator.random() < 0.5 else soup


def random_settings(seed):
    """An agent's measures and bake options, from the usual to the extreme."""
    generator = np.random.default_rng([seed, 1])
    agent = {
        "radius": generator.choice([0, 0.1, 0.25, 0.3, 0.5, 1.0]),
        "height": generator.choice([0.7, 1.8, 2.0]),
        "climb": generator.choice([0, 0.2, 0.4, 0.6]),
        "slope": generator.choice([0, 30, 45, 45, 60, 85]),
    }
    cell_size = generator.choice([None, None, None, 0.07, 0.25, 0.9])
    return agent, {"cell_size": cell_size, "two_sided": bool(generator.random() < 0.2)}
