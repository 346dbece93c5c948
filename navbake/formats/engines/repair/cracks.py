"""Closes the cracks that float32 leaves between ground triangles. In an area, each would be a cheap road through it."""

import numpy as np

from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.welded.facets import faceted
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import starts
from navbake.support.arrays import Flags, Floats

_SNAP = 16
"""In steps of float32."""


def without_cracks(data: MeshData, chosen: Flags) -> MeshData:
    """The chosen polygons get new ground on the same planes, which tiles them exactly."""
    grounds, snap = np.split(data.detail_triangles, data.detail_start[1:-1]), _SNAP * float32_step(data.vertices)
    for polygon in np.flatnonzero(chosen):
        ring = data.corner_vertex[data.corner_start[polygon] : data.corner_start[polygon + 1]]
        grounds[polygon] = _tiled(data.vertices[ring], grounds[polygon], snap)
    counts = np.array(list(map(len, grounds)), np.int32)
    return data._replace(detail_start=starts(counts), detail_triangles=np.concatenate(grounds))


def _tiled(corners: Floats, ground: Floats, snap: float) -> Floats:
    size = len(corners)
    corner_start, detail_start = np.array([[0, size], [0, len(ground)]], np.int32)
    alone = MeshData(
        corners, corner_start, np.arange(size, dtype=np.int32), np.full(size, -1, np.int32), detail_start, ground
    )
    sheet, _ = faceted(alone, snap, snap)
    triangles = np.array(
        [
            [(*sheet.points[point][:2], *sheet.heights([number], sheet.points[point])) for point in triangle]
            for number, triangle in sheet.triangles.items()
        ]
    )
    triangles[..., 2] = triangles[..., 2].clip(ground[..., 2].min(), ground[..., 2].max())  # A sliver's plane is rough.
    return triangles
