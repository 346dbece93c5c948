import numpy as np
import pytest
import shapely

from navbake.geometry.clip_numpy import clip_triangles, left_of_lines
from navbake.geometry.vectors_numpy import doubled_areas

TRIANGLE = np.array([[(0.0, 0, 0), (4, 0, 4), (0, 4, 8)]])


def test_the_parts_in_a_convex_polygon_have_the_area_and_heights_that_they_should():
    corners = np.array([(0.0, -3), (3, -1), (2, 2), (-2, 3), (-3, 0)])
    plan = np.random.default_rng(0).uniform(-5, 5, (200, 3, 2))
    triangles = np.dstack([plan, plan @ (1, 2)])
    pieces = left_of_lines(triangles, corners, np.roll(corners, -1, axis=0), 1e-12)
    wanted = shapely.area(shapely.intersection(shapely.polygons(plan), shapely.Polygon(corners))).sum()
    assert np.abs(doubled_areas(pieces)).sum() / 2 == pytest.approx(wanted)
    assert pieces[..., 2] == pytest.approx(pieces[..., :2] @ (1, 2))


@pytest.mark.parametrize(
    ("depths", "slack", "count"),
    [((0, 0, 0), 0, 1), ((0, 0, 0), 0.1, 0), ((1, 1, -0.05), 0, 2), ((1, 1, -0.05), 0.1, 1), ((1, 0.05, -1), 0.1, 1)],
)
def test_a_corner_within_the_slack_is_on_the_boundary(depths, slack, count):
    pieces, source = clip_triangles(TRIANGLE, np.array([[depths]], float), slack)
    assert pieces.shape == (count, 3, 3)
    assert source.tolist() == [0] * count


def test_half_spaces_that_each_cut_a_triangle_may_leave_nothing():
    depths = np.array([[(1.0, -9, -9)], [(-9, 1, -9)], [(1, 1, -1)]])
    assert clip_triangles(TRIANGLE, depths)[0].shape == (0, 3, 3)
