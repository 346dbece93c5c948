"""Checks every invariant of `MeshData`, since the query kernels rely on them and check no index."""

from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import rounding
from navbake.polymesh.twins import twin_corners
from navbake.polymesh.validate.arrays import check_arrays, first_faulty
from navbake.polymesh.validate.faults import PolygonError
from navbake.polymesh.validate.overlaps import check_overlaps
from navbake.polymesh.validate.polygons import check_polygons


def validate(data: MeshData, floor_gap: float = 0.0) -> None:
    """Raises a MeshError that names the first polygon at fault.

    Polygons are on one floor where their heights differ by no more than `floor_gap`, or by rounding.
    """
    check_arrays(data)
    tolerance = rounding(data.vertices)
    boxes = check_polygons(data, tolerance)
    _check_neighbours(data)
    check_overlaps(data, boxes, tolerance, floor_gap)


def _check_neighbours(data: MeshData) -> None:
    one_sided = (twin_corners(data) < 0) & (data.corner_neighbour >= 0)
    if one_sided.any():
        corner, polygon = first_faulty(data.corner_start, one_sided)
        raise PolygonError(
            f"Polygon {polygon} has polygon {data.corner_neighbour[corner]} as its neighbour from vertex "
            f"{data.corner_vertex[corner]} on, but not the other way round; neighbours must share a whole edge.",
            polygon,
            int(data.corner_neighbour[corner]),
        )
