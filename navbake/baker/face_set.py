"""Lists the faces that a scan of raw spans meets, each only once, inside kernels."""

from typing import NamedTuple

from navbake.jit import helper
from navbake.support.arrays import Ints


class FaceSet(NamedTuple):
    """A list, and per face the `visit` number of the last list that took it. So `seen` is set to -1 only once."""

    members: Ints
    seen: Ints


@helper
def add_face(face_set: FaceSet, count: int, face: int, visit: int) -> int:
    if face_set.seen[face] == visit:
        return count
    face_set.seen[face], face_set.members[count] = visit, face
    return count + 1
