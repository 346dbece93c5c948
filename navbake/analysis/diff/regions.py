"""Groups the ground that only one of two surfaces has into connected regions, without strips under `min_width`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from navbake.analysis.diff.ground import DiffTolerances, IndexedGround
from navbake.geometry.adjacency import components
from navbake.jit.records import Records
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

Shapes = NDArray[Any]
_CRACK = 1e-3
"""Fraction of `min_width` that closes the cracks of rounding."""
_MAX_BUFFERED = 500
"""One buffer unites a few shapes quickly, but takes quadratic time."""


@dataclass(frozen=True)
class Region:
    """Connected ground that only one of the two surfaces has."""

    area: float
    """In plan."""
    at: Point
    """A point on it."""
    bounds: tuple[Point, Point]
    island: int
    """In the surface that has it."""
    triangles: Floats = field(repr=False, compare=False)
    """(n, 3, 3), following the ground."""


def find_regions(ground: IndexedGround, owners: Longs, shared: Records, tolerances: DiffTolerances) -> list[Region]:
    """Largest first. `owners` is the triangle of this ground that each shared piece lies in."""
    crack = _CRACK * tolerances.min_width
    remainders, triangles = _remainders(ground, owners[shared["area"] > 0], shared[shared["area"] > 0], crack)
    if not len(remainders):
        return []
    groups = _connected_groups(ground, remainders, triangles, 2 * crack, tolerances.floor_tolerance)
    outlines, outline_groups = _wide_parts(_union_by_group(remainders, groups, 2 * crack), tolerances.min_width)
    regions, members = shapely.STRtree(remainders).query(outlines, predicate="intersects")
    is_own = outline_groups[regions] == groups[members]
    regions, members = regions[is_own], members[is_own]
    pieces = remainders[members]
    shapely.prepare(outlines)
    is_cut = ~shapely.contains(outlines[regions], pieces)
    pieces[is_cut] = shapely.intersection(pieces[is_cut], outlines[regions[is_cut]])
    found = _regions(ground, pieces, triangles[members], regions)
    return sorted(found, key=lambda region: -region.area)


def _remainders(ground: IndexedGround, owners: Longs, shared: Records, crack: float) -> tuple[Shapes, Longs]:
    """What is left of the triangles without the shared ground, as polygons; and the triangle of each."""
    covered = np.bincount(owners, shared["area"], len(ground.areas))
    is_open = covered < ground.areas * (1 - 1e-6)
    shared, owners = shared[is_open[owners]], owners[is_open[owners]]
    cut, groups = np.unique(owners, return_inverse=True)
    covers = _union_by_group(shapely.polygons(np.stack([shared["x"], shared["y"]], axis=2)), groups, crack / 2)
    left = ground.shapes.copy()
    left[cut] = shapely.difference(left[cut], covers)
    remainders, index = _polygons(left[is_open])
    return remainders, np.flatnonzero(is_open)[index]


def _connected_groups(ground: IndexedGround, remainders: Shapes, triangles: Longs, crack: float, step: float) -> Longs:
    """A number for each remainder, which it shares with those that it touches on its own floor."""
    first, second = shapely.STRtree(remainders).query(remainders, predicate="dwithin", distance=crack)
    are_alike = (first < second) & (ground.islands[triangles[first]] == ground.islands[triangles[second]])
    first, second = first[are_alike], second[are_alike]
    points = shapely.get_coordinates(shapely.shortest_line(remainders[first], remainders[second]))[::2]
    offsets = ground.with_heights(triangles[first], points) - ground.with_heights(triangles[second], points)
    meet = np.abs(offsets[:, 2]) <= step
    return np.unique(components(len(remainders), first[meet], second[meet]), return_inverse=True)[1]


def _union_by_group(shapes: Shapes, groups: Longs, growth: float) -> Shapes:
    if not len(shapes):
        return shapes
    order = np.argsort(groups, kind="stable")
    collections = shapely.geometrycollections(shapes[order], indices=groups[order])
    is_large = np.bincount(groups) > _MAX_BUFFERED
    collections[~is_large] = shapely.buffer(collections[~is_large], growth, join_style="bevel")
    for group in np.flatnonzero(is_large):
        parts = shapely.get_parts(collections[group])
        collections[group] = shapely.union_all(shapely.buffer(parts, growth, join_style="bevel"))
    return np.asarray(collections)


def _wide_parts(shapes: Shapes, width: float) -> tuple[Shapes, Longs]:
    """A morphological opening: the polygons without their parts that are narrower than `width`."""
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS sets these flags at some mitres, with a right result.
        cores = shapely.buffer(shapes, -width / 2, join_style="mitre")
        return _polygons(shapely.buffer(cores, width / 2 * (1 + _CRACK), join_style="mitre"))


def _polygons(shapes: Shapes) -> tuple[Shapes, Longs]:
    parts, index = shapely.get_parts(shapes, return_index=True)
    has_area = shapely.area(parts) > 0
    return parts[has_area], index[has_area]


def _regions(ground: IndexedGround, pieces: Shapes, triangles: Longs, regions: Longs) -> list[Region]:
    polygons, of_piece = _polygons(pieces)
    facets, of_polygon = _polygons(shapely.constrained_delaunay_triangles(polygons))
    triangles, regions, areas = triangles[of_piece[of_polygon]], regions[of_piece[of_polygon]], shapely.area(facets)
    flat = shapely.get_coordinates(shapely.orient_polygons(facets)).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    corners = ground.frame.to_level(ground.with_heights(np.repeat(triangles, 3), flat)).reshape(-1, 3, 3)
    order = np.argsort(regions, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(regions[order])) + 1) if len(order) else []
    return [_region(corners[each], areas[each], int(ground.islands[triangles[each[0]]])) for each in members]


def _region(triangles: Floats, areas: Floats, island: int) -> Region:
    middles = triangles.mean(axis=1)
    centre = np.average(middles, axis=0, weights=areas)
    # The centre of a ring is not on it, so take the triangle that is nearest among the larger ones.
    distances = np.linalg.norm(middles - centre, axis=1) + np.where(areas < areas.mean() / 2, np.inf, 0)
    points = middles[np.argmin(distances)], triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    at, low, high = (tuple(point.tolist()) for point in points)
    return Region(float(areas.sum()), at, (low, high), island, triangles)
