"""The steps from a mesh to the triangles that an engine is given."""

from collections.abc import Iterator

from navbake.formats.engines.export_mesh import ExportMesh, float32_step
from navbake.formats.engines.welded.facets import faceted
from navbake.formats.engines.welded.keys import Keying
from navbake.formats.engines.welded.mend import Mender, Price
from navbake.formats.engines.welded.ramps import add_ramps, set_heights
from navbake.formats.engines.welded.slivers import remove_slivers
from navbake.settings import Point

RAMP_RUN = 1 / 40
"""As a share of the agent's height."""
_SNAP = 1 / 2000
"""Likewise: ground that is narrower gets no triangles of its own."""
_OWN_ERROR = 0.45
"""The share of the bake's tolerance that welding may use. The rest is for the engine's rounding."""


class Welded:
    """A mesh as one surface with no T-junctions, in the inner frame."""

    def __init__(self, layout: ExportMesh) -> None:
        step = min(float32_step(layout.data.vertices), 2 * _SNAP * layout.scale)
        self._error, self._slack = _OWN_ERROR * layout.tolerance, min(step, _SNAP * layout.scale / 10)
        self._snap = max(_SNAP * layout.scale, 4 * step)
        self._least_width = max(self._snap / 10, 2 * step)
        self.sheet, unsure = faceted(layout.data, self._snap, self._error / 8)
        set_heights(self.sheet, unsure, self._error)
        add_ramps(self.sheet, RAMP_RUN * layout.scale, self._error)
        ramps = [triangle for number, triangle in self.sheet.triangles.items() if not self.sheet.planes[number]]
        self.sheet.at_steps.update(*ramps)
        remove_slivers(self.sheet, self._least_width, self._error, self._slack)

    def tidy(self, keying: Keying) -> None:
        """Mends what can be mended at no cost in height, and next to none in ground."""
        self._mender(keying).mend(Price(self._error, self._error, keying.cell**2))

    def force(self, keying: Keying) -> list[tuple[float, Point]]:
        """Mends all that it can, at the least cost that will do. Returns how far heights moved, and where."""
        errors = []
        for is_last in (False, True):
            mender = self._mender(keying)
            for price in _prices(self._error, keying.cell):
                mender.mend(price)
            errors += mender.errors
            if not is_last:  # A point that has left the ground must not tilt a whole floor.
                add_ramps(self.sheet, 1.5 * keying.cell, 2 * self._error)
                remove_slivers(self.sheet, self._least_width, self._error, self._slack)
        return errors

    def settle(self, keying: Keying) -> None:
        self._mender(keying).settle()

    def _mender(self, keying: Keying) -> Mender:
        return Mender(self.sheet, keying, self._slack, self._snap, self._error)


def _prices(error: float, cell: float) -> Iterator[Price]:
    """Cheapest first. Smoothing a slope is better than a detour, and a detour than a bump in level ground."""
    area, true = cell**2, 2 * error
    yield Price(error, error, area / 64)
    yield Price(error, error, area / 8)
    for height in (true, cell / 8, cell / 4):
        yield Price(max(height, true), true, area / 4)
    for share in (1, 8):
        yield Price(true, true, share * area)
    for height in (cell / 8, cell / 4, cell / 2, cell, 2 * cell):
        yield Price(max(height, true), max(height, true), 8 * area)
