"""Lists the faces that a scan of raw spans meets, each only once, inside kernels."""

from typing import NamedTuple

import numpy as np

from navbake.jit import helper
from navbake.jit.records import Records
from navbake.support.arrays import Ints


class FaceSet(NamedTuple):
    """A list, and per face the `visit` number of the last list that took it. So `seen` is cleared only once."""

    members: Ints
    seen: Ints


def new_face_set(faces: Records) -> FaceSet:
    return FaceSet(*np.empty((2, len(faces)), np.int32))


@helper
def clear_face_set(face_set: FaceSet) -> None:
    for face in range(len(face_set.seen)):
        face_set.seen[face] = -1


@helper
def add_face(face_set: FaceSet, count: int, face: int, visit: int) -> int:
    if face_set.seen[face] == visit:
        return count
    face_set.seen[face], face_set.members[count] = visit, face
    return count + 1
