"""Runs the path kernels, and looks after the memory that they work in."""

from collections.abc import Callable
from typing import cast

import numba
import numpy as np

from navbake.jit import Function
from navbake.polymesh.search.alt_tables import Landmarks
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.find_paths import find_routes, new_scratch
from navbake.polymesh.search.path_buffers import KNOTS_END, STEPS_END, SUMMARY_SIZE
from navbake.polymesh.search.weighted.find_paths import find_journeys
from navbake.polymesh.search.weighted.reachability import find_reach
from navbake.polymesh.search.weighted.state import Board, fitted_board
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats, Ints

_FIRST_ROOM = 4096
_compiled: dict[str, Callable[..., int]] = {}
"""Every mesh gives a kernel the same types."""

Block = tuple[int, Floats, Ints]
"""How many routes were found in one go, and their knots and steps."""


class Workspace:
    """What one search at a time needs. It outlives changes, and grows only when the network outgrows it."""

    def __init__(self, landmarks: Landmarks) -> None:
        self._landmarks = landmarks
        self.scratch = new_scratch(0, _FIRST_ROOM, np.zeros(1, np.int64))
        self.ends, self.summaries = np.empty((1, 2, 3)), np.empty((1, SUMMARY_SIZE))
        self.start, self.goal = self.ends[0]
        self.summary = self.summaries[0]
        self._board: Board | None = None

    def run(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable, summaries: Floats
    ) -> int:
        """Finds the first routes, and returns their count. Both arrays must be C-contiguous float64."""
        corners = len(context.mesh.edges)
        if corners > len(self.scratch.arrivals):
            self.scratch = new_scratch(corners, len(self.scratch.views), self.scratch.searches)
        while not (done := self._try(context, ends, extents, prices, summaries)):
            self.scratch = new_scratch(corners, 4 * len(self.scratch.views), self.scratch.searches)
        return done

    def run_all(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable, summaries: Floats
    ) -> list[Block]:
        blocks = []
        while len(ends):
            done = self.run(context, ends, extents, prices, summaries)
            blocks.append((done, *self.written(summaries[done - 1].tolist())))
            ends, summaries = ends[done:], summaries[done:]
        return blocks

    def written(self, summary: list[float]) -> tuple[Floats, Ints]:
        """A copy of the knots and steps of the last run, up to the route with this summary."""
        knots, steps = self.scratch.trail
        return knots[: int(summary[KNOTS_END])].copy(), steps[: int(summary[STEPS_END])].copy()

    def reach(self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable) -> tuple[int, Board]:
        """See `find_reach`. The board holds its marks until this workspace is used again."""
        board, scratch = self._fit_board(context, prices, len(ends)), self.scratch
        arguments = (
            context.mesh.detail,
            scratch.stack,
            scratch.searches,
            board,
            context.links,
            prices.links,
            ends,
            extents,
        )
        return _call("reach", find_reach, *arguments), board

    def _try(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable, summaries: Floats
    ) -> int:
        if prices.is_even and not prices.has_links and ends.shape[1] == 2:
            guided = context.mesh, self._landmarks.guide, self.scratch
            return _call("routes", find_routes, *guided, ends, extents, prices.plain, summaries)
        board = self._fit_board(context, prices, ends.shape[1])
        arguments = context.mesh, self.scratch, board, context.links, prices.links, ends, extents, summaries
        if prices.is_even:
            return _call("even journeys", find_journeys, *arguments, None)
        return _call("weighted journeys", find_journeys, *arguments, True)

    def _fit_board(self, context: SearchContext, prices: CostTable, goals: int) -> Board:
        stops = 2 * len(context.links) + goals
        self._board = fitted_board(self._board, context.mesh, prices.zones, self.scratch.views, stops)
        return self._board


def _call(name: str, kernel: Callable[..., int], *arguments: object) -> int:
    if name not in _compiled:
        _compiled[name] = _compiled_for(kernel, *arguments)
    return _compiled[name](*arguments)


def _compiled_for(kernel: Function, *arguments: object) -> Function:
    """A kernel's code for exactly these types. Skipping numba's check of them saves more than a short search takes."""
    compile_for = getattr(kernel, "compile", None)  # With the JIT off, a kernel is a plain function.
    return cast(Function, compile_for(tuple(map(numba.typeof, arguments)))) if compile_for else kernel
