"""Draws random points on triangles."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats


class TriangleSampler(NamedTuple):
    """A `GroundSampler` of triangles in the Z-up frame. It gives points in the level's frame."""

    triangles: Floats
    areas: Floats
    """In plan; 0 for a triangle that is left out."""
    up: Up

    @classmethod
    def of(cls, triangles: Floats, up: Up) -> "TriangleSampler":
        return cls(triangles, np.abs(doubled_areas(triangles)) / 2, up)

    def centres(self) -> Floats:
        return from_z_up(self.triangles[self.areas > 0].mean(axis=1), self.up)

    def only(self, pieces: Flags) -> "TriangleSampler":
        kept = np.flatnonzero(self.areas > 0)[pieces]
        return TriangleSampler(self.triangles[kept], self.areas[kept], self.up)

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        totals = np.cumsum(self.areas)
        if not totals[-1:].any():
            return np.empty((0, 3))
        draws = generator.random((count, 3))
        chosen = np.searchsorted(totals, draws[:, 0] * totals[-1], side="right")
        a, b, c = self.triangles[chosen.clip(max=np.searchsorted(totals, totals[-1]))].transpose(1, 0, 2)
        weights = np.where(draws[:, 1:].sum(axis=1, keepdims=True) > 1, 1 - draws[:, 1:], draws[:, 1:])
        return from_z_up(a + weights[:, :1] * (b - a) + weights[:, 1:] * (c - a), self.up)
