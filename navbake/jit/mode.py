"""Chooses between numba as it is shipped (stock) and numba with navbake's patches to its compiler."""

import os

import numba

# Add a release only when all tests pass on it with the patches.
_TESTED_RELEASES = ("0.62.", "0.63.", "0.64.", "0.65.", "0.66.", "0.67.", "0.68.")

STOCK = os.environ.get("NAVBAKE_STOCK_NUMBA", "") not in ("", "0") or not numba.__version__.startswith(_TESTED_RELEASES)
