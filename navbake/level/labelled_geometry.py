"""Labelled triangles as the readers return them, and how they are transformed, concatenated and filtered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.level.names import Label
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Floats, Ints


class LabelledGeometry(NamedTuple):
    """Triangles with a label each, not yet checked as a Level. Every index is in range."""

    vertices: Floats
    faces: Ints
    labels: Sequence[Label]
    face_labels: Ints
    """For each face, its index into `labels`."""
    fans: Ints | None = None
    """`faces`, but with a plain fan for each face that earcut cut; None if it cut none.

    The source hash takes these, since each version of earcut cuts differently.
    """


class LevelFile(NamedTuple):
    geometry: LabelledGeometry
    unread_shapes: tuple[str, ...] = ()
    """The names of the file's collision shapes, if they were not asked for."""


def transformed_copies(
    vertices: Floats, faces: Ints, copies: Sequence[tuple[Label, Floats]], fans: Ints | None = None
) -> LabelledGeometry:
    """Instances a mesh. Each of `copies` is a label and its (n, 4, 4) matrices. Mirrored copies are rewound."""
    vertices, faces, fans = _with_used_vertices(vertices, faces, fans)
    matrices = np.concatenate([matrices for _, matrices in copies])
    # Not matmul, which may round equal vertices differently and so open cracks in a closed solid.
    points = matrices[:, None, :3, 3] + sum(matrices[:, None, :3, axis] * vertices[:, axis, None] for axis in range(3))
    label_of_copy = np.repeat(np.arange(len(copies), dtype=np.int32), [len(matrices) for _, matrices in copies])
    if not np.isfinite(points).all():
        label = copies[label_of_copy[np.argmin(np.isfinite(points).all(axis=(1, 2)))]][0]
        where = f"node {label.node!r}" if label.node else "a node"
        raise LevelError(f"{where} has a vertex that is NaN or infinite once it is placed. Mend it or its transform.")
    mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    starts = np.arange(len(matrices), dtype=np.int32) * len(vertices)

    def copied(rows: Ints) -> Ints:
        return np.reshape(np.where(mirrored[:, None, None], rows[:, ::-1], rows) + starts[:, None, None], (-1, 3))

    labels, face_labels = [label for label, _ in copies], np.repeat(label_of_copy, len(faces))
    fans = None if fans is None else copied(fans)
    return LabelledGeometry(points.reshape(-1, 3), copied(faces), labels, face_labels, fans)


def scaled(vertices: Floats, scale: float) -> Floats:
    if scale == 1:
        return vertices
    with np.errstate(over="ignore"):
        points = vertices * scale
    if not np.isfinite(points).all():
        raise LevelError(f"a scale of {scale:g} makes a coordinate infinite. Use a smaller one.")
    return points


def concatenated(parts: Sequence[LabelledGeometry]) -> LabelledGeometry:
    count = sum(len(geometry.faces) for geometry in parts)
    if not count:
        raise LevelError("it holds no triangles. Points and lines are not baked: export the level with its meshes.")
    check_limit("triangles", count)
    if len(parts) == 1:
        return parts[0]
    faces, fans, face_labels, vertex_count = [], [], [], 0
    has_fans = any(geometry.fans is not None for geometry in parts)
    labels: list[Label] = []
    for geometry in parts:
        faces.append(geometry.faces + vertex_count)
        if has_fans:
            fans.append((geometry.faces if geometry.fans is None else geometry.fans) + vertex_count)
        face_labels.append(geometry.face_labels + len(labels))
        vertex_count += len(geometry.vertices)
        labels += geometry.labels
    vertices = np.concatenate([geometry.vertices for geometry in parts])
    all_fans = np.concatenate(fans) if has_fans else None
    return LabelledGeometry(vertices, np.concatenate(faces), labels, np.concatenate(face_labels), all_fans)


def with_labels(geometry: LabelledGeometry, kept_labels: Flags) -> LabelledGeometry:
    """The faces that have these labels, with only the vertices and labels that they use."""
    kept = slice(None) if kept_labels.all() else kept_labels[geometry.face_labels]
    fans = None if geometry.fans is None else geometry.fans[kept]
    vertices, faces, fans = _with_used_vertices(geometry.vertices, geometry.faces[kept], fans)
    rows, face_labels = without_unused(np.arange(len(geometry.labels)), geometry.face_labels[kept])
    return LabelledGeometry(vertices, faces, [geometry.labels[row] for row in rows.tolist()], face_labels, fans)


def _with_used_vertices(vertices: Floats, faces: Ints, fans: Ints | None) -> tuple[Floats, Ints, Ints | None]:
    if fans is None or np.array_equal(faces, fans):
        return *without_unused(vertices, faces), None
    vertices, (faces, fans) = without_unused(vertices, np.stack([faces, fans]))
    return vertices, faces, fans


def without_unused(rows: NDArray[Any], indices: Ints) -> tuple[NDArray[Any], Ints]:
    """Drops the rows that no index refers to. Returns the rest in their order, and the renumbered indices."""
    if len(rows) > 16 * indices.size:  # Thousands of small meshes may share one large array.
        used_rows, inverse = np.unique(indices, return_inverse=True)
        return rows[used_rows], inverse.reshape(indices.shape).astype(np.int32)
    used = np.zeros(len(rows), np.bool_)
    used[indices] = True
    if used.all():
        return rows, indices
    return rows[used], (np.cumsum(used, dtype=np.int32) - 1)[indices]
