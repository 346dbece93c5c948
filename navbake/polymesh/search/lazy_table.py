"""Builds a table that speeds searches up, but only once they have spent about as long as the build takes."""

import threading
from collections.abc import Callable
from typing import Any

from navbake.polymesh.query_mesh import QueryMesh, live_corner_count

_EXCESS_PER_CORNER = 50
"""About the search nodes that a table takes to build."""
MOST_CORNERS = 200_000
"""Of a mesh that may pause a plain search for a table."""
MOST_WEIGHTED_CORNERS = 1_000_000
"""Of a mesh that is searched with costs, where one path may take a tenth as long as the table does."""

Build = Callable[[QueryMesh], object]


class LazyTable:
    """It starts empty, so a script that asks a few times never pays."""

    def __init__(self, empty: object, most_corners: int = MOST_CORNERS) -> None:
        self._empty, self._most_corners, self._lock = empty, most_corners, threading.Lock()
        self.reset()

    def reset(self) -> None:
        """Starts again, for other ground."""
        self.table: Any = self._empty
        self.is_final, self._excess, self._corners = False, 0.0, 0

    def count_excess(self, nodes: float, mesh: QueryMesh, build: Build) -> None:
        """Counts nodes that the table might have spared, and builds it after enough. No other thread waits."""
        self._excess += nodes
        if self._excess < len(mesh.edges):  # Even to count the corners would take long beside the searches.
            return
        self._corners = self._corners or live_corner_count(mesh)
        if self._excess < _EXCESS_PER_CORNER * self._corners or not self._lock.acquire(blocking=False):
            return
        try:
            if not self.is_final and len(mesh.edges) <= self._most_corners:
                self.table = build(mesh)
            self.is_final = True
        finally:
            self._lock.release()
