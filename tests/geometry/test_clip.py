"""The clippers, against shapely. They are helpers, so each is compiled again as a kernel."""

import numpy as np
import pytest
import shapely

from navbake.geometry.clip import NO_TAG, clip, clip_segment_to_triangle, scratch_polygons
from navbake.jit import kernel

compiled_clip = kernel(clip.py_func)
compiled_segment = kernel(clip_segment_to_triangle.py_func)


def test_only_the_new_edge_gets_the_tag():
    square, out = scratch_polygons(2)
    square[:4] = [(0, 0, 0, 0), (2, 0, 2, 1), (2, 2, 2, NO_TAG), (0, 2, 0, 3)]
    assert out[: compiled_clip(square, 4, 1.0, 0.0, 0.0, 1.0, 7, out)].tolist() == [
        (1, 0, 1, 0),
        (2, 0, 2, 1),
        (2, 2, 2, NO_TAG),
        (1, 2, 1, 7),
    ]
    assert compiled_clip(square, 4, 1.0, 0.0, 0.0, 3.0, 7, out) == 0


@pytest.mark.parametrize("margin", [0.0, 0.1])
def test_a_segment_is_clipped_to_a_triangle_of_either_winding(margin):
    hits = 0
    for points in np.random.default_rng(0).uniform(-1, 1, (200, 5, 2)):
        segment = shapely.LineString(points[:2])
        inside = segment & shapely.Polygon(points[2:]).buffer(margin, join_style="mitre", mitre_limit=1e9)
        low, high = compiled_segment(0.0, 1.0, *map(tuple, [points[0], points[1] - points[0], *points[2:]]), margin)
        assert max(high - low, 0) * segment.length == pytest.approx(inside.length, abs=1e-9)
        if low < high:
            assert inside.distance(segment.interpolate(low, normalized=True)) < 1e-9
            hits += 1
    assert 50 < hits < 200
