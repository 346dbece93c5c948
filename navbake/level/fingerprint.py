"""A hash of triangles that does not depend on how they are listed. Saved meshes hold it, so it must never change."""

import numpy as np

from navbake.geometry.hashing import mix
from navbake.jit import kernel
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats, Ints, Longs

_NEGATIVE_ZERO = -(1 << 63)


def fingerprint(vertices: Floats, faces: Ints, unwalkable: Flags, up: Up) -> str:
    """16 hex digits. It tells an edited level from the one that was baked; it does not resist forgery."""
    vertex_hashes, face_hashes = np.empty(len(vertices), np.int64), np.empty(len(faces), np.int64)
    _hash_faces(vertices.view(np.int64), faces, unwalkable, ord(up), vertex_hashes, face_hashes)
    return f"{int(face_hashes.view(np.uint64).sum()):016x}"


@kernel
def _hash_faces(bits: Longs, faces: Ints, unwalkable: Flags, seed: int, vertex_hashes: Longs, out: Longs) -> None:
    for vertex in range(len(bits)):
        state = seed
        for axis in range(3):
            state = mix(state, 0 if bits[vertex, axis] == _NEGATIVE_ZERO else bits[vertex, axis])
        vertex_hashes[vertex] = state
    for face in range(len(faces)):
        a, b, c = vertex_hashes[faces[face, 0]], vertex_hashes[faces[face, 1]], vertex_hashes[faces[face, 2]]
        # Directed edges keep the winding, whichever corner comes first.
        out[face] = mix(mix(a, b) ^ mix(b, c) ^ mix(c, a), 1 if unwalkable[face] else 0)
