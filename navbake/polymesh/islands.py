"""Finds the islands of a mesh: the connected components of its polygons, without links."""

from navbake.geometry.components import by_falling_size, lowest_connected
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import xy_areas
from navbake.polymesh.topology import owners
from navbake.support.arrays import Ints


def label_islands(data: MeshData) -> Ints:
    """The island of each polygon. Islands are numbered from 0, by falling area in plan."""
    polygon = owners(data.corner_start)
    is_portal = data.corner_neighbour > polygon
    lowest = lowest_connected(len(data.corner_start) - 1, polygon[is_portal], data.corner_neighbour[is_portal])
    return by_falling_size(lowest, xy_areas(data))
