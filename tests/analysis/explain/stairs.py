"""Flights of stairs of several builds. Each gives its scene, a point at its foot, one on top, and one on a tread."""

import numpy as np

from fixtures.shapes import block, box, helix, plane, profile, slab, strip

RISERS, WIDTH = 8, 1.6
FLOOR = {"Floor": plane((-6, 12), 0, (-6, 8))}


def _straight(rise, going, stairs):
    run, top = (RISERS - 1) * going, RISERS * rise
    scene = FLOOR | {"Stairs": np.concatenate(stairs), "Deck": box((run, run + 4), (0, top), (-1, 3))}
    return scene, (-3, 0, 1), (run + 2, top, 1), (3.4 * going, 4 * rise, WIDTH / 2)


def solid(rise, going):
    treads = [box((n * going, (n + 1) * going), (0, (n + 1) * rise), (0, WIDTH)) for n in range(RISERS - 1)]
    return _straight(rise, going, treads)


def stacked(rise, going):
    run = (RISERS - 1) * going
    slabs = [box((n * going, run), (n * rise, (n + 1) * rise), (0, WIDTH)) for n in range(RISERS - 1)]
    return _straight(rise, going, slabs)


def sheet(rise, going):
    points = [((n + 1) // 2 * going, (n // 2 + 1) * rise) for n in range(-1, 2 * RISERS - 2)]
    return _straight(rise, going, [profile(points, (0, WIDTH))])


def open_treads(rise, going, depth=0.85):
    spans = [(n * going, (n + depth) * going) for n in range(RISERS - 1)]
    return _straight(rise, going, [slab(plane(x, (n + 1) * rise, (0, WIDTH)), rise / 5) for n, x in enumerate(spans)])


def nosed(rise, going):
    return open_treads(rise, going, 1.15)


def under_a_ceiling(rise, going):
    scene, *ends = solid(rise, going)
    return scene | {"Ceiling": box((-6, 12), (RISERS * rise + 3, RISERS * rise + 3.2), (-6, 8))}, *ends


def with_a_turn(rise, going):
    run, half = 3 * going, 4 * rise
    x = run, run + WIDTH
    lower = [box((n * going, (n + 1) * going), (0, (n + 1) * rise), (0, WIDTH)) for n in range(3)]
    upper = [box(x, (0, half + (n + 1) * rise), (WIDTH + n * going, WIDTH + (n + 1) * going)) for n in range(3)]
    scene = FLOOR | {
        "Stairs": np.concatenate([*lower, box(x, (0, half), (0, WIDTH)), *upper]),
        "Deck": box((run - 1, run + 3), (0, 2 * half), (WIDTH + run, WIDTH + run + 4)),
    }
    return scene, (-3, 0, 1), (run + 1, 2 * half, WIDTH + run + 2), (1.4 * going, 2 * rise, WIDTH / 2)


def spiral(rise, going):
    """Half a turn of wedges round a well."""
    count = round(np.pi * 1.3 / going)
    angles = np.linspace(0, np.pi, count + 1)
    wedges = [strip(*(helix(r, angles[n : n + 2], (n + 1) * rise) for r in (0.5, 0.5 + WIDTH))) for n in range(count)]
    top = (count + 1) * rise
    scene = FLOOR | {
        "Stairs": np.concatenate([block(wedge, 0) for wedge in wedges]),
        "Deck": box((-4, -0.3), (0, top), (-4, 0)),
    }
    return scene, (4, 0, -3), (-2, top, -2), helix(1.3, angles[3:4] + 0.4 * angles[1], 4 * rise)[0]


BUILDS = [solid, sheet, open_treads, nosed, under_a_ceiling, with_a_turn, spiral, stacked]
