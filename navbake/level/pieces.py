"""Named triangles on their way from a file to a level: placing, joining and choosing them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.level.names import Label
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Floats, Ints


class Piece(NamedTuple):
    """What a reader returns. Every index is in range."""

    vertices: Floats
    faces: Ints
    labels: Sequence[Label]
    face_labels: Ints
    """The row of `labels` for each face."""


def placed(vertices: Floats, faces: Ints, copies: Sequence[tuple[Label, Floats]]) -> Piece:
    """One copy of a mesh for each of the (n, 4, 4) matrices that come with a label. Mirrors keep their outside."""
    vertices, faces = without_unused(vertices, faces)
    matrices = np.concatenate([matrices for _, matrices in copies])
    # Not matmul, which may round equal vertices differently and so open a closed solid.
    moved = matrices[:, None, :3, 3] + sum(matrices[:, None, :3, axis] * vertices[:, axis, None] for axis in range(3))
    label_of_copy = np.repeat(np.arange(len(copies), dtype=np.int32), [len(matrices) for _, matrices in copies])
    if not np.isfinite(moved).all():
        label = copies[label_of_copy[np.argmin(np.isfinite(moved).all(axis=(1, 2)))]][0]
        where = f"node {label.node!r}" if label.node else "a node"
        raise LevelError(f"{where} has a vertex that is NaN or infinite once it is placed. Mend it or its transform.")
    mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    starts = np.arange(len(matrices), dtype=np.int32) * len(vertices)
    copied = np.where(mirrored[:, None, None], faces[:, ::-1], faces) + starts[:, None, None]
    labels = [label for label, _ in copies]
    return Piece(moved.reshape(-1, 3), copied.reshape(-1, 3), labels, np.repeat(label_of_copy, len(faces)))


def joined(pieces: Sequence[Piece]) -> Piece:
    count = sum(len(piece.faces) for piece in pieces)
    if not count:
        raise LevelError("it holds no triangles. Points and lines are not baked: export the level with its meshes.")
    check_limit("triangles", count)
    if len(pieces) == 1:
        return pieces[0]
    faces, face_labels, vertex_count = [], [], 0
    labels: list[Label] = []
    for piece in pieces:
        faces.append(piece.faces + vertex_count)
        face_labels.append(piece.face_labels + len(labels))
        vertex_count += len(piece.vertices)
        labels += piece.labels
    vertices = np.concatenate([piece.vertices for piece in pieces])
    return Piece(vertices, np.concatenate(faces), labels, np.concatenate(face_labels))


def chosen(piece: Piece, kept_labels: Flags) -> Piece:
    """The faces that have these labels, with only the vertices and labels that they use."""
    kept = slice(None) if kept_labels.all() else kept_labels[piece.face_labels]
    vertices, faces = without_unused(piece.vertices, piece.faces[kept])
    rows, face_labels = without_unused(np.arange(len(piece.labels)), piece.face_labels[kept])
    return Piece(vertices, faces, [piece.labels[row] for row in rows.tolist()], face_labels)


def without_unused(rows: NDArray[Any], indices: Ints) -> tuple[NDArray[Any], Ints]:
    """The rows that are indexed, in their order, and the indices into those."""
    if len(rows) > 16 * indices.size:  # Thousands of small meshes may share one large array.
        few, inverse = np.unique(indices, return_inverse=True)
        return rows[few], inverse.reshape(indices.shape).astype(np.int32)
    used = np.zeros(len(rows), np.bool_)
    used[indices] = True
    if used.all():
        return rows, indices
    return rows[used], (np.cumsum(used, dtype=np.int32) - 1)[indices]
