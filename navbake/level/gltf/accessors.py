"""Turns accessors into arrays: strided, sparse, quantized or in a Draco stream."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.level.gltf.buffers import Buffers
from navbake.level.gltf.entry import Entry
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Floats, Longs

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        self._floats: dict[tuple[str, str], Floats] = {}
        self._blank_rows = 0

    def floats(self, accessor: Entry, kind: str) -> Floats:
        """(count, width) finite numbers. The array is shared, and must not be changed."""
        key = accessor.place, kind
        if key not in self._floats:
            self._floats[key] = as_floats(accessor, self._stored(accessor, kind))
        return self._floats[key]

    def indices(self, accessor: Entry) -> Longs:
        _check_whole(accessor)
        return self._stored(accessor, "SCALAR").ravel().astype(np.int64)

    def _stored(self, accessor: Entry, kind: str) -> NDArray[Any]:
        if accessor.text("type") != kind:
            raise accessor.fault(f"its type is {accessor.text('type')[:20]!r}, where {kind} is needed")
        shape, component = (accessor.integer("count"), _WIDTHS[kind]), _component(accessor)
        self.buffers.spend(8 * shape[0] * shape[1], accessor)
        if "bufferView" in accessor:
            rows = self._rows(accessor, shape, component)
        else:
            self._blank_rows += shape[0]  # A few bytes of JSON can ask for gigabytes of zeros.
            check_limit("glTF accessor rows that no buffer holds", self._blank_rows, accessor.title)
            rows = np.zeros(shape, component)
        return self._with_sparse(accessor.child("sparse"), rows) if "sparse" in accessor else rows

    def _rows(self, owner: Entry, shape: tuple[int, int], component: np.dtype[Any]) -> NDArray[Any]:
        view = owner.reference("bufferView", "bufferViews")
        content, row_size = self.buffers.view(view), shape[1] * component.itemsize
        stride, start = view.integer("byteStride", 0) or row_size, owner.integer("byteOffset", 0)
        if stride < row_size:
            raise view.fault(f"its byteStride of {stride} is less than the {row_size} bytes of a row of {owner.place}")
        if shape[0] == 0:
            return np.zeros(shape, component)
        end = start + (shape[0] - 1) * stride + row_size
        if end > len(content):
            raise owner.fault(f"it ends at byte {end:,}, but {view.place} has {len(content):,}")
        return np.ndarray(shape, component, content, start, (stride, component.itemsize))

    def _with_sparse(self, sparse: Entry, rows: NDArray[Any]) -> NDArray[Any]:
        count, indices = sparse.integer("count"), sparse.child("indices")
        _check_whole(indices)
        changed = self._rows(indices, (count, 1), _component(indices)).ravel()
        outside = (changed < 0) | (changed >= len(rows))
        if outside.any():
            raise sparse.fault(f"index {changed[outside][0]} is out of range; the accessor has {len(rows)} rows")
        rows = rows.copy()
        rows[changed] = self._rows(sparse.child("values"), (count, rows.shape[1]), rows.dtype)
        return rows


def as_floats(accessor: Entry, stored: NDArray[Any]) -> Floats:
    """The values that stored numbers stand for."""
    values = stored.astype(np.float64)
    if accessor.flag("normalized") and stored.dtype.kind != "f":
        values = np.maximum(values / np.iinfo(stored.dtype).max, -1.0)
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values).all(axis=1)))
        raise accessor.fault(f"row {row} is {tuple(values[row].tolist())}; a value cannot be NaN or infinite")
    return values


def _component(owner: Entry) -> np.dtype[Any]:
    code = owner.integer("componentType")
    if code not in _COMPONENTS:
        raise owner.fault(f"componentType {code} is not one of glTF's")
    return np.dtype(_COMPONENTS[code])


def _check_whole(owner: Entry) -> None:
    if _component(owner).kind == "f":
        raise owner.fault("it holds floats, where indices are needed")
