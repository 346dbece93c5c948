"""Triangulates the polygonal faces of a file: as a fan where that is valid, otherwise by ear clipping (earcut)."""

from collections.abc import Callable

import numpy as np

from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Floats, Ints, Longs

_TRIANGLES_PER_BATCH = 1 << 15


def triangulated(
    vertices: Floats, corners: Ints, sizes: Longs, face_name: Callable[[int], str]
) -> tuple[Ints, Ints | None]:
    """n - 2 triangles for each face of n corners, in the order and winding of the faces; and `LabelledGeometry.fans`.

    `corners` holds the faces' vertex indices end to end, and `sizes` their corner counts, each 3 or more.
    """
    count = len(corners) - 2 * len(sizes)
    check_limit("triangles", count)
    if count == len(sizes):
        return corners.reshape(-1, 3), None
    triangles = np.empty((count, 3), np.int32)
    clipped: list[tuple[Longs, Ints]] = []
    first_corner = np.cumsum(sizes) - sizes
    first_triangle = first_corner - 2 * np.arange(len(sizes))
    by_size = np.argsort(sizes, kind="stable")
    for same_size in np.split(by_size, np.flatnonzero(np.diff(sizes[by_size])) + 1):
        size = int(sizes[same_size[0]])
        step = max(1, _TRIANGLES_PER_BATCH // size)
        for faces in np.split(same_size, range(step, len(same_size), step)):
            rings = corners[first_corner[faces, None] + np.arange(size)]
            fans, rows = _fans(rings), first_triangle[faces, None] + np.arange(size - 2)
            if size > 3 and (is_clipped := _fix_concave(vertices, rings, fans, faces, face_name)).any():
                clipped.append((rows[is_clipped], _fans(rings[is_clipped])))
            triangles[rows] = fans
    if not clipped:
        return triangles, None
    all_fans = triangles.copy()
    for rows, fans in clipped:
        all_fans[rows] = fans
    return triangles, all_fans


def _fans(rings: Ints) -> Ints:
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=-1)


def _fix_concave(vertices: Floats, rings: Ints, fans: Ints, faces: Longs, face_name: Callable[[int], str]) -> Flags:
    """Triangulates again, in place, each concave face whose fan covers area outside it. Returns which earcut cut."""
    folded, normals = _folded_fans(vertices[rings])
    if rings.shape[1] == 4:
        fans[folded] = _fans(np.roll(rings[folded], 1, axis=1))  # The other diagonal.
        return np.zeros_like(folded)
    for row in np.flatnonzero(folded):
        check_limit("corners in one concave face", rings.shape[1], face_name(int(faces[row])))
        ears = rings[row][_ear_clipped(vertices[rings[row]], normals[row])]
        fans[row] = rings[row, 0]  # Coincident corners give fewer ears: the spare rows stay degenerate.
        fans[row, : len(ears)] = ears
    return folded


def _folded_fans(points: Floats) -> tuple[Flags, Floats]:
    """Whether each fan has a triangle that is wound against its face, and the normals of the faces."""
    spokes = points[:, 1:] - points[:, :1]
    fan_normals = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = fan_normals.sum(axis=1)
    alignment = np.einsum("fti,fi->ft", fan_normals, normals)
    return alignment.min(axis=1) < -1e-12 * alignment.sum(axis=1), normals


def _ear_clipped(points: Floats, normal: Floats) -> Longs:
    """The triangles of one face, as indices into `points`. It is projected along its normal's largest axis."""
    import mapbox_earcut

    axis = int(np.argmax(np.abs(normal)))
    xy = np.ascontiguousarray((points - points[0])[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ears = mapbox_earcut.triangulate_float64(xy, np.array([len(xy)], np.uint32)).reshape(-1, 3)
    # earcut does not keep the winding. Sorting each triangle's indices restores it.
    ordered: Longs = np.sort(ears.astype(np.int64), axis=1)
    if len(ordered) == len(xy) - 2:
        return ordered
    return np.concatenate([ordered, _collinear_triangles(ordered, xy)])[: len(xy) - 2]


def _collinear_triangles(ears: Longs, xy: Floats) -> Longs:
    """Zero-area triangles over the collinear corners that earcut skips. Without them, a solid would not be closed."""
    size = len(xy)
    used = np.unique(ears).tolist()
    fans = [
        (start, corner % size, (corner + 1) % size)
        for start, end in zip(used, used[1:] + [first + size for first in used[:1]], strict=True)
        for corner in range(start + 1, end)
    ]
    slivers = np.array(fans, np.int64).reshape(-1, 3)
    (ax, ay), (bx, by) = ((xy[slivers[:, corner]] - xy[slivers[:, 0]]).T for corner in (1, 2))
    flat: Longs = slivers[np.abs(ax * by - ay * bx) <= 1e-12 * np.abs(xy).max() ** 2]
    return flat
