"""Levels of named objects, and a plain model of what a live mesh should hold."""

import numpy as np
import pytest

import navbake as nb
from fixtures.shapes import box, plane, profile
from navbake.level.level import labelled
from navbake.level.names import Label


def named_level(objects, up="y"):
    """From (n, 3, 3) triangles by name."""
    corners = np.concatenate(list(objects.values()))
    labels = np.repeat(np.arange(len(objects), dtype=np.int32), [len(each) for each in objects.values()])
    level = nb.Level(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3), up)
    return labelled(level, [Label(name) for name in objects], labels)


def moved(x=0.0, y=0.0, z=0.0, turn=0.0):
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[cos, 0, sin, x], [0, 1, 0, y], [-sin, 0, cos, z], [0, 0, 0, 1]])


def placed(triangles, matrix):
    points = matrix[:3, 3] + sum(matrix[:3, axis] * triangles[..., axis, None] for axis in range(3))
    return points[:, ::-1] if np.linalg.det(matrix) < 0 else points


def gorge():
    """Two banks with a gap of 4 between them, and a wall across the west one."""
    return {
        "west": plane((0, 20), 0, (0, 10)),
        "east": plane((24, 44), 0, (0, 10)),
        "Wall_07": box((9, 10), (0, 3), (0, 10)),
    }


PLANK = nb.Box((22, -0.1, 5), (3, 0.1, 1))


def random_object(random):
    """On a lattice, so that objects often share edges and faces. Some are rooms, lids or double-sided props."""
    x, z = random.integers(0, 12, 2) * 3.0
    width, depth = random.choice([3.0, 6.0, 12.0], 2)
    y, height = random.choice([0.0, 0.0, 3.0]), random.choice([0.3, 3.0, 6.0])
    block = box((x, x + width), (y, y + height), (z, z + depth))
    is_top, is_bottom = ((block[..., 1] == level).all(axis=1) for level in (y + height, y))
    room = box((x + 0.5, x + 2.5), (0.2, 2.6), (z + 0.5, z + 2.5))[:, ::-1]
    kinds = [block, block[~is_top], block[is_top], block[~is_bottom], np.concatenate([block, block[:, ::-1]]), room[2:]]
    return kinds[random.integers(len(kinds))]


def same_polygons(one, other):
    return np.array_equal(one.vertices, other.vertices) and np.array_equal(one.triangles(), other.triangles())


def ground_difference(one, other):
    """The largest distance from a sample of either mesh's ground to the other's."""
    pairs = (one, other), (other, one)
    samples = [(mesh.random_points(400, seed=1), target) for mesh, target in pairs]
    return max(np.linalg.norm(target.closest_points(points) - points, axis=1).max() for points, target in samples)


def village_objects(seed):
    random = np.random.default_rng(seed)
    objects = {f"own{index}": random_object(random) for index in range(12)}
    objects["ramp"] = profile([(0, 0), (9, 3), (30, 3)], (20, 24))
    objects = {name: placed(each, moved(turn=seed % 3)) for name, each in objects.items()}
    return objects | {"floor": plane((-4, 48), 0, (-4, 48))}


def village(seed, up="y"):
    objects = village_objects(seed)
    return named_level(
        {name: each[:, ::-1][..., [0, 2, 1]] for name, each in objects.items()} if up == "z" else objects, up
    )


def assert_same_ground(mesh, expected):
    """Where tiles are cut differently, outlines are simplified differently, by up to 3% of the radius."""
    mesh.validate()
    assert ground_difference(mesh, expected) < 0.02
    assert mesh.stats().area == pytest.approx(expected.stats().area, rel=1e-3)
    assert mesh.stats().islands == expected.stats().islands
    starts, goals = expected.random_points(120, seed=2).reshape(2, -1, 3)
    assert mesh.distances(starts[:5], goals) == pytest.approx(expected.distances(starts[:5], goals), abs=0.05)
