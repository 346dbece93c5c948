"""Simplifying, triangulating and merging contours, against shapely."""

import numpy as np
import pytest
import shapely

from navbake.geometry.contours import CONTOUR_VERTEX, TangledContourError
from navbake.geometry.hertel_mehlhorn import merge_convex
from navbake.geometry.simplify import simplify
from navbake.geometry.triangulate import triangulate

LATTICE = 1 << 10


def contours_of(outlines):
    contours = np.zeros(sum(map(len, outlines)), CONTOUR_VERTEX)
    first = 0
    for outline in outlines:
        indices = np.arange(first, first + len(outline))
        contours["x"][indices], contours["y"][indices] = np.transpose(outline)
        contours["next"][indices], contours["previous"][indices] = np.roll(indices, -1), np.roll(indices, 1)
        first += len(outline)
    return contours


def contours_round(region):
    outlines = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    return contours_of([outline.coords[:-1] for outline in outlines])


def polygons_of(contours):
    start, corners, _ = merge_convex(*triangulate(contours, LATTICE))
    points = np.stack([corners["x"], corners["y"]], axis=1) / LATTICE
    return [shapely.Polygon(outline) for outline in np.split(points, start[1:-1])]


def cheese(seed):
    generator = np.random.default_rng(seed)
    holes = shapely.buffer(
        shapely.points(generator.uniform(5, 55, (40, 2))), generator.uniform(0.5, 5, 40), quad_segs=8
    )
    return shapely.set_precision(shapely.box(10, 10, 50, 50) - shapely.union_all(holes), 1 / LATTICE)


def chequers(seed):
    """Full of points in a line, points on a circle, and contours that touch."""
    x, y = np.nonzero(np.random.default_rng(seed).random((14, 14)) < 0.6)
    return shapely.union_all(shapely.box(x, y, x + 1, y + 1))


@pytest.mark.parametrize("make", [cheese, chequers])
@pytest.mark.parametrize("seed", range(10))
def test_convex_polygons_tile_the_region(make, seed):
    region = make(seed)
    polygons = polygons_of(contours_round(region))
    assert shapely.area(polygons) == pytest.approx(shapely.area(shapely.convex_hull(polygons)), abs=1e-12)
    assert shapely.area(polygons).sum() == pytest.approx(region.area, abs=1e-9)
    assert shapely.union_all(polygons).symmetric_difference(region).area < 1e-9


@pytest.mark.parametrize("seed", range(10))
def test_simplifying_only_gives_up_a_thin_strip_and_closes_no_gap(seed):
    region = cheese(seed)
    contours = contours_round(region)
    simplify(contours, 1e-9, 1e-3, 0.2, 10.0)
    left = shapely.union_all(polygons_of(contours))
    assert np.count_nonzero(contours["next"] >= 0) < 0.7 * len(contours)
    assert region.buffer(1 / LATTICE).contains(left)
    assert left.contains(region.buffer(-0.21))
    for part in shapely.get_parts(region):
        assert sum(part.contains(piece.point_on_surface()) for piece in shapely.get_parts(left)) <= 1


@pytest.mark.parametrize(
    "outlines",
    [
        pytest.param([[(0, 0), (4, 4), (4, 0), (0, 4)]], id="crossing"),
        pytest.param([[(0, 0), (0, 4), (4, 0)]], id="inside out"),
        pytest.param([[(0, 0), (9, 0), (0, 9)], [(1, 1), (3, 1), (1, 3)]], id="ground twice"),
    ],
)
def test_a_tangled_contour_is_noticed(outlines):
    with pytest.raises(TangledContourError):
        triangulate(contours_of(outlines), LATTICE)
