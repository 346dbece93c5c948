"""Cuts the faces of a file into triangles. A plain fan would pave over the notch of a concave face."""

from collections.abc import Callable

import numpy as np

from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Floats, Ints, Longs

_TRIANGLES_AT_ONCE = 1 << 15


def triangulated(vertices: Floats, corners: Ints, sizes: Longs, place: Callable[[int], str]) -> Ints:
    """n - 2 triangles for each face of n corners, in the order and winding of the faces.

    `corners` holds the faces end to end, each of three corners or more. `place` names a face in a message.
    """
    count = len(corners) - 2 * len(sizes)
    check_limit("triangles", count)
    if count == len(sizes):
        return corners.reshape(-1, 3)
    triangles = np.empty((count, 3), np.int32)
    first_corner = np.cumsum(sizes) - sizes
    first_triangle = first_corner - 2 * np.arange(len(sizes))
    by_size = np.argsort(sizes, kind="stable")
    for alike in np.split(by_size, np.flatnonzero(np.diff(sizes[by_size])) + 1):
        size = int(sizes[alike[0]])
        step = max(1, _TRIANGLES_AT_ONCE // size)
        for faces in np.split(alike, range(step, len(alike), step)):
            rings = corners[first_corner[faces, None] + np.arange(size)]
            cut = _fans(rings)
            if size > 3:
                _mend_concave(vertices, rings, cut, faces, place)
            triangles[first_triangle[faces, None] + np.arange(size - 2)] = cut
    return triangles


def _fans(rings: Ints) -> Ints:
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=-1)


def _mend_concave(vertices: Floats, rings: Ints, cut: Ints, faces: Longs, place: Callable[[int], str]) -> None:
    folded, normals = _folded_fans(vertices[rings])
    if rings.shape[1] == 4:
        cut[folded] = _fans(np.roll(rings[folded], 1, axis=1))  # The other diagonal.
        return
    for row in np.flatnonzero(folded):
        check_limit("corners in one concave face", rings.shape[1], place(int(faces[row])))
        ears = rings[row][_ears(vertices[rings[row]], normals[row])]
        cut[row] = rings[row, 0]  # Where corners coincide there are fewer ears: the rest are left as points.
        cut[row, : len(ears)] = ears


def _folded_fans(points: Floats) -> tuple[Flags, Floats]:
    """Whether each fan has a triangle that turns against its face, and the normals of the faces."""
    spokes = points[:, 1:] - points[:, :1]
    blades = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = blades.sum(axis=1)
    turns = np.einsum("fti,fi->ft", blades, normals)
    return turns.min(axis=1) < -1e-12 * turns.sum(axis=1), normals


def _ears(points: Floats, normal: Floats) -> Longs:
    """Triangles of one face, as positions in its ring."""
    import mapbox_earcut

    axis = int(np.argmax(np.abs(normal)))
    plan = np.ascontiguousarray((points - points[0])[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ears = mapbox_earcut.triangulate_float64(plan, np.array([len(plan)], np.uint32)).reshape(-1, 3)
    # Corners in the order of the ring have its winding, which earcut does not keep.
    ordered: Longs = np.sort(ears.astype(np.int64), axis=1)
    if len(ordered) == len(plan) - 2:
        return ordered
    return np.concatenate([ordered, _slivers(ordered, plan)])[: len(plan) - 2]


def _slivers(ears: Longs, plan: Floats) -> Longs:
    """Triangles of no area over the corners that earcut skips in a straight side. They keep a solid closed."""
    size = len(plan)
    used = np.unique(ears).tolist()
    fans = [
        (start, corner % size, (corner + 1) % size)
        for start, end in zip(used, used[1:] + [first + size for first in used[:1]], strict=True)
        for corner in range(start + 1, end)
    ]
    slivers = np.array(fans, np.int64).reshape(-1, 3)
    (ax, ay), (bx, by) = ((plan[slivers[:, corner]] - plan[slivers[:, 0]]).T for corner in (1, 2))
    flat: Longs = slivers[np.abs(ax * by - ay * bx) <= 1e-12 * np.abs(plan).max() ** 2]
    return flat
