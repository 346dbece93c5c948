"""Triangulation of polygonal faces, compared with shapely."""

from collections import Counter

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from navbake.level.triangulate import triangulated


def checked_triangles(xy, seed):
    """Triangulates an outline with a random rotation, winding and first corner, and checks what the triangles cover."""
    random = np.random.default_rng(seed)
    rotation = Rotation.random(random_state=seed).as_matrix() if seed % 3 else np.eye(3)
    vertices = np.column_stack([xy, np.zeros(len(xy))]) @ rotation + 1000
    ring = np.roll(np.arange(len(xy), dtype=np.int32), random.integers(len(xy)))[:: random.choice([1, -1])]
    faces, _ = triangulated(vertices, ring, np.array([len(ring)]), str)
    assert len(faces) == len(ring) - 2

    def signed_area(points):
        x, y = points.T
        return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2

    outline = shapely.make_valid(shapely.Polygon(xy))
    areas = np.array([signed_area(xy[face]) for face in faces]) * np.sign(signed_area(xy[ring]))
    assert areas.min() > -1e-9
    assert areas.sum() == pytest.approx(outline.area)
    assert shapely.union_all(shapely.polygons(xy[faces[areas > 1e-9]])).symmetric_difference(outline).area < 1e-9
    return ring, faces


@pytest.mark.parametrize("seed", range(60))
def test_stars(seed):
    random, size = np.random.default_rng(seed), 4 + seed % 12
    angles = (np.arange(size) + random.uniform(0, 0.9, size)) * 2 * np.pi / size
    checked_triangles(np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.2, 5, (size, 1)), seed)


@pytest.mark.parametrize("seed", range(30))
def test_corners_in_a_straight_side_keep_their_edges(seed):
    letter_u = shapely.Polygon([(0, 0), (6, 0), (6, 4), (4, 4), (4, 2), (2, 2), (2, 4), (0, 4)])
    ring, faces = checked_triangles(np.array(letter_u.segmentize(1).exterior.coords[:-1]), seed)
    edges = Counter((face[corner - 1], face[corner]) for face in faces.tolist() for corner in range(3))
    outer = edges - Counter({(end, start): count for (start, end), count in edges.items()})
    assert outer == Counter(zip(np.roll(ring, 1).tolist(), ring.tolist(), strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_a_hole_joined_by_a_slit_stays_open(seed):
    checked_triangles(
        np.array([(0, 0), (6, 0), (6, 6), (0, 6), (0, 0), (2, 2), (2, 4), (4, 4), (4, 2), (2, 2)], float), seed
    )


def test_faces_of_mixed_sizes_keep_their_order():
    angles = np.arange(9) * 0.6
    vertices, sizes = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), np.array([4, 3, 5, 3])
    faces, _ = triangulated(vertices, np.int32([0, 1, 2, 3, 4, 5, 6, 1, 3, 5, 7, 8, 6, 7, 8]), sizes, str)
    assert faces.tolist() == [[0, 1, 2], [0, 2, 3], [4, 5, 6], [1, 3, 5], [1, 5, 7], [1, 7, 8], [6, 7, 8]]
