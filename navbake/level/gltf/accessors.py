"""Reads glTF accessors as arrays: strided, sparse or quantized."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.level.gltf.buffers import Buffers
from navbake.level.gltf.json_object import GltfObject
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Floats, Longs

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        self._floats: dict[tuple[str, str], Floats] = {}
        self._unbacked_rows = 0

    def floats(self, accessor: GltfObject, kind: str) -> Floats:
        """(count, width) finite numbers. The array is shared, and must not be changed."""
        key = accessor.path, kind
        if key not in self._floats:
            self._floats[key] = as_floats(accessor, self._stored(accessor, kind))
        return self._floats[key]

    def indices(self, accessor: GltfObject) -> Longs:
        _check_integer_type(accessor)
        return self._stored(accessor, "SCALAR").ravel().astype(np.int64)

    def _stored(self, accessor: GltfObject, kind: str) -> NDArray[Any]:
        if accessor.text("type") != kind:
            raise accessor.error(f"its type is {accessor.text('type')[:20]!r}, where {kind} is needed")
        shape, component = (accessor.integer("count"), _WIDTHS[kind]), _component_type(accessor)
        self.buffers.reserve(8 * shape[0] * shape[1], accessor)
        if "bufferView" in accessor:
            rows = self._rows(accessor, shape, component)
        else:
            self._unbacked_rows += shape[0]  # A few bytes of JSON can ask for gigabytes of zeros.
            check_limit("glTF accessor rows that no buffer holds", self._unbacked_rows, accessor.description)
            rows = np.zeros(shape, component)
        return self._with_sparse(accessor.child("sparse"), rows) if "sparse" in accessor else rows

    def _rows(self, owner: GltfObject, shape: tuple[int, int], component: np.dtype[Any]) -> NDArray[Any]:
        view = owner.reference("bufferView", "bufferViews")
        content, row_size = self.buffers.view(view), shape[1] * component.itemsize
        stride, start = view.integer("byteStride", 0) or row_size, owner.integer("byteOffset", 0)
        if stride < row_size:
            raise view.error(f"its byteStride of {stride} is less than the {row_size} bytes of a row of {owner.path}")
        if shape[0] == 0:
            return np.zeros(shape, component)
        end = start + (shape[0] - 1) * stride + row_size
        if end > len(content):
            raise owner.error(f"it ends at byte {end:,}, but {view.path} has {len(content):,}")
        return np.ndarray(shape, component, content, start, (stride, component.itemsize))

    def _with_sparse(self, sparse: GltfObject, rows: NDArray[Any]) -> NDArray[Any]:
        count, indices = sparse.integer("count"), sparse.child("indices")
        _check_integer_type(indices)
        changed = self._rows(indices, (count, 1), _component_type(indices)).ravel()
        outside = (changed < 0) | (changed >= len(rows))
        if outside.any():
            raise sparse.error(f"index {changed[outside][0]} is out of range; the accessor has {len(rows)} rows")
        rows = rows.copy()
        rows[changed] = self._rows(sparse.child("values"), (count, rows.shape[1]), rows.dtype)
        return rows


def as_floats(accessor: GltfObject, stored: NDArray[Any]) -> Floats:
    """Converts to float64, scaling integers if the accessor is `normalized`. Every value must be finite."""
    values = stored.astype(np.float64)
    if accessor.flag("normalized") and stored.dtype.kind != "f":
        values = np.maximum(values / np.iinfo(stored.dtype).max, -1.0)
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values).all(axis=1)))
        raise accessor.error(f"row {row} is {tuple(values[row].tolist())}; a value cannot be NaN or infinite")
    return values


def _component_type(owner: GltfObject) -> np.dtype[Any]:
    code = owner.integer("componentType")
    if code not in _COMPONENTS:
        raise owner.error(f"componentType {code} is not one of glTF's")
    return np.dtype(_COMPONENTS[code])


def _check_integer_type(owner: GltfObject) -> None:
    if _component_type(owner).kind == "f":
        raise owner.error("it holds floats, where indices are needed")
