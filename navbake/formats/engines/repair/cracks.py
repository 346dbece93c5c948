"""Closes the cracks that float32 leaves between detail triangles. In an area, each would be a strip of plain cost."""

import numpy as np

from navbake.formats.engines.editable_mesh import face_rings
from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.welded.facets import triangulate_facets
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import owners
from navbake.support.arrays import Flags, starts

_SNAP = 16
"""In steps of float32."""


def close_cracks(data: MeshData, chosen: Flags) -> MeshData:
    """Gives the chosen polygons new detail triangles on the same planes, which tile them exactly."""
    if not chosen.any():
        return data
    snap, owner = _SNAP * float32_step(data.vertices), owners(data.detail_start)
    corners = data.corner_vertex[chosen[owners(data.corner_start)]]
    apart = MeshData(
        vertices=data.vertices,
        corner_start=starts(np.diff(data.corner_start)[chosen]),
        corner_vertex=corners,
        corner_neighbour=np.full_like(corners, -1),
        detail_start=starts(np.diff(data.detail_start)[chosen]),
        detail_triangles=data.detail_triangles[chosen[owner]],
    )
    mesh = triangulate_facets(apart, snap, snap)
    rings = face_rings(mesh)
    triangles, faces = rings.points[rings.corner_vertex].reshape(-1, 3, 3), mesh.faces[rings.faces][:, None]
    heights = faces["z"] + sum(
        faces[f"slope_{name}"] * (triangles[..., axis] - faces[name]) for axis, name in enumerate("xy")
    )
    old, first = apart.detail_triangles[..., 2], apart.detail_start[:-1]
    low, high = np.minimum.reduceat(old.min(axis=1), first), np.maximum.reduceat(old.max(axis=1), first)
    triangles[..., 2] = heights.clip(low[faces["polygon"]], high[faces["polygon"]])  # Slivers overshoot.

    kept = ~chosen[owner]
    owner = np.concatenate([owner[kept], np.flatnonzero(chosen)[faces["polygon"].ravel()]])
    triangles = np.concatenate([data.detail_triangles[kept], triangles])[np.argsort(owner, kind="stable")]
    return data._replace(detail_start=starts(np.bincount(owner)), detail_triangles=triangles)
