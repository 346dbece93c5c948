"""Exports the ground triangles as Wavefront OBJ."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.nav import Contents
from navbake.geometry.frame import to_level


def encode_obj(contents: Contents) -> Iterator[bytes]:
    """One object, in the level's own frame, with faces that look up and coordinates that read back exactly."""
    points = to_level(contents.data.ground, contents.up).reshape(-1, 3) + 0.0
    vertices, corners = np.unique(points, axis=0, return_inverse=True)
    yield f"# A navigation mesh from navbake, with {contents.up.upper()} up\no navmesh\n".encode()
    yield "".join(f"v {x!r} {y!r} {z!r}\n" for x, y, z in vertices.tolist()).encode()
    faces = (corners.reshape(-1, 3) + 1).tolist()
    yield "".join(f"f {a} {b} {c}\n" for a, b, c in faces if a != b != c != a).encode()
