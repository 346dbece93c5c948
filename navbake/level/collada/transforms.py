"""Node transforms. pycollada does not normalise the axis of a <rotate>, and misreads <lookat>."""

from xml.etree.ElementTree import Element

import numpy as np

from navbake.errors import LevelError
from navbake.level.collada.elements import numbers, tag_of
from navbake.support.arrays import Floats

_LENGTHS = {"matrix": 16, "translate": 3, "scale": 3, "rotate": 4, "lookat": 9}


def pop_transform(node: Element) -> Floats:
    """The product of the node's transforms, which are removed from it."""
    matrix = np.eye(4)
    for child in node:
        if (tag := tag_of(child)) in _LENGTHS:
            values = numbers(child.text, f"<{tag}>")
            if len(values) != _LENGTHS[tag]:
                raise LevelError(f"<{tag}> has {len(values)} numbers, where {_LENGTHS[tag]} are needed")
            matrix = matrix @ _matrix(tag, values)
    node[:] = [child for child in node if tag_of(child) not in _LENGTHS]
    return matrix


def _matrix(tag: str, values: Floats) -> Floats:
    matrix = np.eye(4)
    if tag == "matrix":
        if np.abs(values[12:] - matrix[3]).max() > 1e-4:
            raise LevelError("its <matrix> does not end in 0 0 0 1, so it may be transposed")
        matrix[:3] = values[:12].reshape(3, 4)
    elif tag == "translate":
        matrix[:3, 3] = values
    elif tag == "scale":
        matrix[:3, :3] = np.diag(values)
    elif tag == "lookat":
        eye, target, up = values.reshape(3, 3)
        back = _unit(eye - target, tag)
        right = _unit(np.cross(up, back), tag)
        matrix[:3] = np.column_stack([right, np.cross(back, right), back, eye])
    elif angle := np.radians(values[3]):  # Rodrigues' formula. Exporters write no rotation as 0 0 0 0.
        cross = np.cross(np.eye(3), _unit(values[:3], tag))
        matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    return matrix


def _unit(vector: Floats, tag: str) -> Floats:
    if not (length := float(np.linalg.norm(vector))):
        raise LevelError(f"its <{tag}> has an axis of no length")
    return vector / length
