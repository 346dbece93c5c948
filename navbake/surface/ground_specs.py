"""The changes that alter a mesh's baked ground, as immutable values: geometry, and which chunks are loaded."""

import itertools
import reprlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.errors import SettingsError
from navbake.queries.arguments import as_numbers
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.surface.specs import Spec

Transform = tuple[tuple[float, ...], ...]
"""The rows of a 4 by 4 matrix, which multiplies column vectors."""
IDENTITY: Transform = tuple(map(tuple, np.eye(4).tolist()))
ChunkKey = tuple[int, int]
"""The row and the column of a chunk."""
_serials = itertools.count(1)


@dataclass(frozen=True, eq=False)
class AddedTriangles:
    """Two are never equal, so one source can be added twice."""

    vertices: Floats
    faces: Ints
    unwalkable: Flags
    _serial: int = field(default_factory=_serials.__next__, init=False)

    def ids(self) -> Longs:
        """They differ from those of any other, and from the rows of a level."""
        return np.arange(len(self.faces)) + (self._serial << 31)

    def __reduce__(self) -> tuple[Any, ...]:
        return AddedTriangles, (self.vertices, self.faces, self.unwalkable)


@dataclass(frozen=True)
class GroundSpec(Spec):
    pass


@dataclass(frozen=True)
class GeometrySpec(GroundSpec):
    source: AddedTriangles | tuple[str, ...]
    """Triangles, or patterns for the level's own objects."""
    transform: Transform = IDENTITY
    is_removed: bool = False
    """It stands for objects of the level that were removed, and has no handle."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(transform=checked_transform(self.transform))


@dataclass(frozen=True)
class LoadedChunks(GroundSpec):
    chunks: frozenset[ChunkKey]


def checked_transform(given: Any) -> Transform:
    if given is None or given is IDENTITY:
        return IDENTITY
    matrix = as_numbers(given)
    if matrix is None or matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise SettingsError(f"transform is {reprlib.repr(given)}; it must be a 4 by 4 matrix of finite numbers.")
    if not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise SettingsError(
            f"The last row of transform is {matrix[3].tolist()}; it must be [0, 0, 0, 1]. "
            "The translation goes in the last column: if it is in the last row, transpose the matrix."
        )
    return tuple(map(tuple, matrix.tolist()))
