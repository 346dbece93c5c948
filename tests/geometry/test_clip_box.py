import numpy as np
import pytest
import shapely

from navbake.geometry.clip_box import clip_segments, clip_to_box

BOX = np.array([(-1.0, -2.0, -np.inf), (2.0, 1.0, np.inf)])
PLAN = shapely.box(-1, -2, 2, 1)


def shapes(corners):
    """Half are on a lattice, so that they touch the box and run along its sides."""
    points = np.random.default_rng(0).uniform(-4, 4, (400, corners, 3))
    points[::2] = points[::2].round()
    return points


def test_triangles_keep_what_shapely_keeps_and_their_winding():
    def signed_areas(triangles):
        return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] / 2

    triangles = shapes(3)
    triangles = triangles[signed_areas(triangles) != 0]
    pieces, source = clip_to_box(triangles, BOX)
    wanted = shapely.area(shapely.intersection(shapely.polygons(triangles[..., :2]), PLAN))
    kept = np.bincount(source, signed_areas(pieces), len(triangles))
    assert kept == pytest.approx(wanted * np.sign(signed_areas(triangles)), abs=1e-9)


def test_segments_keep_what_shapely_keeps():
    segments = shapes(2)
    pieces, source = clip_segments(segments, BOX)
    wanted = shapely.length(shapely.intersection(shapely.linestrings(segments[..., :2]), PLAN))
    kept = np.bincount(source, np.hypot(*(pieces[:, 1] - pieces[:, 0])[:, :2].T), len(segments))
    assert kept == pytest.approx(wanted, abs=1e-9)
