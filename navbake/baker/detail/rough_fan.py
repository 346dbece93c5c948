"""Phase 7 on rough ground, whose faces do not quite meet. Lengths are in cells.

Pieces that lay on their own planes would leave a small step along every cut, and those would add up along a path. So
the outline of each piece follows one continuous surface: the bilinear blend of the heights at the cells' centres.
"""

import math

from navbake.baker.config import LATTICE, BakeConfig
from navbake.baker.heightfield.rasterize import Heightfield, walkable_under
from navbake.baker.input.faces import add_triangle, on_plane, plane_height
from navbake.geometry.clip import centroid
from navbake.geometry.vectors import Pair, Triple, distance, lerp, orient2d, position, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records

_SIDE_ERROR = 0.25
"""Of the `detail_error`: how far a side may stray from the surface."""


@helper
def add_rough_fan(
    outline: Records,
    corners: int,
    plane: Record,
    heightfield: Heightfield,
    config: BakeConfig,
    out: Records,
    count: int,
) -> int:
    """Appends a piece as a fan round its centre, with as many points on each side as it takes to follow the surface."""
    centre = _blended(centroid(outline, corners), plane, heightfield, config)
    for corner in range(corners):
        start, end = position(outline[corner]), position(outline[(corner + 1) % corners])
        steps, done, here = math.ceil(distance(start, end)), 0, _blended(start, plane, heightfield, config)
        while done < steps:
            done, there = _furthest_straight(start, end, (done, steps), here, plane, heightfield, config)
            if orient2d(xy(centre), xy(here), xy(there)) > 0.25 / LATTICE**2:
                count = add_triangle(centre, here, there, out, count)
            here = there
    return count


@helper
def _furthest_straight(
    start: Pair,
    end: Pair,
    progress: tuple[int, int],
    here: Triple,
    plane: Record,
    heightfield: Heightfield,
    config: BakeConfig,
) -> tuple[int, Triple]:
    """The last of the equal steps along a side that a straight line from `here` reaches, and the point there."""
    (done, steps), error = progress, _SIDE_ERROR * config.detail_error
    least, most, reached, there = -math.inf, math.inf, done, here
    for step in range(done + 1, steps + 1):
        point = _blended(lerp(start, end, step / steps) if step < steps else end, plane, heightfield, config)
        slope, slack = (point[2] - here[2]) / (step - done), error / (step - done)
        if least <= slope <= most:
            reached, there = step, point
        least, most = max(least, slope - slack), min(most, slope + slack)
        if least > most:
            break
    return reached, there


@helper
def _blended(point: Pair, plane: Record, heightfield: Heightfield, config: BakeConfig) -> Triple:
    """The surface at a point, from those of the four nearest cells whose ground is near the plane."""
    x, y, total, above = math.floor(point[0] - 0.5), math.floor(point[1] - 0.5), 0.0, 0.0
    for around in range(4):
        centre_x, centre_y = x + around % 2 + 0.5, y + around // 2 + 0.5
        weight = (1 - abs(point[0] - centre_x)) * (1 - abs(point[1] - centre_y)) + 1e-9
        highest = plane_height(plane, centre_x, centre_y) + config.height
        for index in range(*walkable_under(heightfield, int(centre_y) * config.width + int(centre_x), highest)):
            face = heightfield.faces[heightfield.raw_spans[index].face]
            offset = plane_height(face, centre_x, centre_y) - plane_height(plane, centre_x, centre_y)
            if abs(offset) <= config.roughness + config.detail_error:
                total, above = total + weight, above + weight * offset
                break
    return point[0], point[1], on_plane(plane, point)[2] + (above / total if total else 0.0)
