"""The carved mesh at one moment. What takes time in proportion to the world is worked out only when asked for."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from navbake.polymesh.carving.compose import compose
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.carving.patch import Patch
from navbake.polymesh.data import MeshData
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints


class Snapshot:
    def __init__(self, uncarved: MeshData, base: QueryMesh, width: float, patches: Mapping[int, Patch]) -> None:
        self._uncarved, self._base, self._width, self._patches = uncarved, base, width, dict(patches)

    @cached_property
    def data(self) -> MeshData:
        """It may have no polygons."""
        if not self._patches:
            return self._uncarved
        live = LiveMesh(self._uncarved, self._base, self._width)
        live.replace(self._patches, lambda areas: 0)
        return compose(live.mesh)

    @cached_property
    def areas(self) -> list[tuple[int, ...]]:
        """Per polygon of `data`, the keys of the areas that cover it."""
        plain: list[tuple[int, ...]] = [()]
        baked = range(len(self._uncarved.corner_start) - 1)
        return [areas for base in baked for areas in (self._patches[base].areas if base in self._patches else plain)]

    def number(self, base: ArrayLike, ordinal: ArrayLike) -> Ints:
        """The polygons of `data` that are these pieces of these baked polygons."""
        carved, added = self._shifts
        return np.asarray(np.add(base, ordinal) + added[np.searchsorted(carved, base)], np.int32)

    @cached_property
    def _shifts(self) -> tuple[Ints, Ints]:
        """The carved polygons in order, and how many polygons those before each have added."""
        carved = sorted(self._patches)
        added = np.cumsum([0, *(len(self._patches[base].areas) - 1 for base in carved)])
        return np.array(carved, np.int32), added.astype(np.int32)
