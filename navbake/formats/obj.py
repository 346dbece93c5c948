"""Exports the ground triangles as Wavefront OBJ."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.exporters import Job


def encode_obj(job: Job) -> Iterator[bytes]:
    """One object, in the level's own frame, with faces that look up and coordinates that read back exactly."""
    points = job.surface.triangles().reshape(-1, 3) + 0.0  # type: ignore[attr-defined]
    vertices, corners = np.unique(points, axis=0, return_inverse=True)
    yield f"# A navigation mesh from navbake, with {job.surface.up.upper()} up\no navmesh\n".encode()
    yield "".join(f"v {x!r} {y!r} {z!r}\n" for x, y, z in vertices.tolist()).encode()
    faces = (corners.reshape(-1, 3) + 1).tolist()
    yield "".join(f"f {a} {b} {c}\n" for a, b, c in faces if a != b != c != a).encode()
