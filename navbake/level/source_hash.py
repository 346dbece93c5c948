"""An order-independent hash of a level's triangles. Saved meshes store it, so it must never change."""

import numpy as np

from navbake.geometry.hashing import mix
from navbake.jit import kernel
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats, Ints, Longs

_NEGATIVE_ZERO = -(1 << 63)


def hash_triangles(vertices: Floats, faces: Ints, unwalkable: Flags, up: Up) -> str:
    """16 hex digits: the sum of the faces' hashes. It detects edits, and is not cryptographic."""
    vertex_hashes, face_hashes = np.empty(len(vertices), np.int64), np.empty(len(faces), np.int64)
    _hash_faces(vertices.view(np.int64), faces, unwalkable, ord(up), vertex_hashes, face_hashes)
    return f"{int(face_hashes.view(np.uint64).sum()):016x}"


@kernel
def _hash_faces(bits: Longs, faces: Ints, unwalkable: Flags, seed: int, vertex_hashes: Longs, out: Longs) -> None:
    """Hashes each vertex's float64 bits, with -0 as 0, and then each face's vertices and unwalkable flag."""
    for vertex in range(len(bits)):
        state = seed
        for axis in range(3):
            state = mix(state, 0 if bits[vertex, axis] == _NEGATIVE_ZERO else bits[vertex, axis])
        vertex_hashes[vertex] = state
    for face in range(len(faces)):
        a, b, c = vertex_hashes[faces[face, 0]], vertex_hashes[faces[face, 1]], vertex_hashes[faces[face, 2]]
        # The XOR of the directed edges depends on the winding, but not on which vertex comes first.
        out[face] = mix(mix(a, b) ^ mix(b, c) ^ mix(c, a), 1 if unwalkable[face] else 0)
