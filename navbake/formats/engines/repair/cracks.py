"""Closes the cracks that float32 leaves between detail triangles. In an area, each would be a strip of plain cost."""

import numpy as np

from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.welded.facets import triangulate_facets
from navbake.polymesh.data import MeshData
from navbake.support.arrays import Flags, Floats, starts

_SNAP = 16
"""In steps of float32."""


def close_cracks(data: MeshData, chosen: Flags) -> MeshData:
    """Gives the chosen polygons new detail triangles on the same planes, which tile them exactly."""
    details, snap = np.split(data.detail_triangles, data.detail_start[1:-1]), _SNAP * float32_step(data.vertices)
    for polygon in np.flatnonzero(chosen):
        ring = data.corner_vertex[data.corner_start[polygon] : data.corner_start[polygon + 1]]
        details[polygon] = _retriangulate(data.vertices[ring], details[polygon], snap)
    counts = np.array(list(map(len, details)), np.int32)
    return data._replace(detail_start=starts(counts), detail_triangles=np.concatenate(details))


def _retriangulate(corners: Floats, detail: Floats, snap: float) -> Floats:
    ids = np.arange(len(corners), dtype=np.int32)
    corner_start, detail_start = np.array([[0, len(corners)], [0, len(detail)]], np.int32)
    polygon = MeshData(corners, corner_start, ids, np.full_like(ids, -1), detail_start, detail)
    mesh = triangulate_facets(polygon, snap, snap)[0]
    triangles = np.array(mesh.vertices)[list(mesh.triangles.values())]
    for index, points in zip(mesh.triangles, triangles, strict=True):
        points[:, 2] = [mesh.heights([index], point)[0] for point in points.tolist()]
    triangles[..., 2] = triangles[..., 2].clip(detail[..., 2].min(), detail[..., 2].max())  # Slivers overshoot.
    return triangles
