"""The steps from a mesh to the triangles that an engine is given."""

from navbake.formats.engines.layout import Layout, float32_step
from navbake.formats.engines.welded.facets import faceted
from navbake.formats.engines.welded.keys import Keying
from navbake.formats.engines.welded.mend import Mender, Price
from navbake.formats.engines.welded.ramps import add_ramps, set_heights
from navbake.formats.engines.welded.sheet import Sheet
from navbake.settings import Point

RAMP_RUN = 1 / 40
"""As a share of the agent's height."""
_SNAP = 1 / 2000
"""Likewise: ground that is narrower gets no triangles of its own."""
_OWN_ERROR = 0.45
"""The share of the bake's tolerance that welding may use. The rest is for the engine's rounding."""


class Welded:
    """A mesh as one surface with no T-junctions, in the inner frame."""

    def __init__(self, layout: Layout) -> None:
        self._error, self._snap = _OWN_ERROR * layout.tolerance, _SNAP * layout.scale
        self._slack = min(float32_step(layout.data.vertices), self._snap / 10)
        self.sheet: Sheet = faceted(layout.data, self._snap, self._error / 8)
        set_heights(self.sheet, self._error)
        add_ramps(self.sheet, RAMP_RUN * layout.scale, self._error)

    def tidy(self, keying: Keying) -> None:
        """Mends what can be mended at no cost in height, and next to none in ground."""
        self._mender(keying).mend(Price(self._error, 4 * keying.cell**2))

    def force(self, keying: Keying, most_error: float) -> list[tuple[float, Point]]:
        """Mends all that it can, at the least cost that will do. Returns how far heights moved, and where."""
        area, errors = keying.cell**2, []
        prices = [Price(self._error, area / 2), Price(self._error, 4 * area)]
        while prices[-1].height < most_error:
            prices.append(Price(min(2 * prices[-1].height, most_error), 4 * area))
        for is_last in (False, True):
            mender = self._mender(keying)
            for price in prices:
                mender.mend(price)
            errors += mender.errors
            if not is_last:  # A point that has left the ground must not tilt a whole floor.
                add_ramps(self.sheet, 1.5 * keying.cell, 2 * self._error)
        return errors

    def settle(self, keying: Keying) -> None:
        self._mender(keying).settle()

    def _mender(self, keying: Keying) -> Mender:
        return Mender(self.sheet, keying, self._slack, self._snap)
