"""Runs the path kernel, and looks after the memory that it works in."""

from typing import cast

import numba
import numpy as np
from numpy.typing import ArrayLike

from navbake.arrays import Floats, Ints
from navbake.errors import MeshError
from navbake.jit import Function
from navbake.mesh.batches import in_chunks
from navbake.mesh.network import Network
from navbake.mesh.points import checked_point, three_numbers
from navbake.mesh.routes import BAD_POINT, LOST, STATUS, SUMMARY_SIZE, find_routes, new_scratch
from navbake.mesh.window import Window

_FIRST_ROOM = 4096
_ROUTES_PER_THREAD = 64
_ANY_WINDOW = Window._make([0.0] * len(Window._fields))

Route = tuple[int, float, float, Floats, Ints]
"""Status, plan length, goal distance, points and steps."""


class _Workspace:
    """What one search at a time needs."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.scratch = new_scratch(network, _FIRST_ROOM)
        self.ends, self.summaries = np.empty((1, 2, 3)), np.empty((1, SUMMARY_SIZE))
        self.start, self.goal = self.ends[0]
        self.summary = self.summaries[0]
        self._find_routes = _compiled_for(find_routes, network, self.scratch, self.ends, _ANY_WINDOW, self.summaries)

    def run(self, ends: Floats, window: Window, summaries: Floats) -> None:
        """Both arrays must be C-contiguous float64, which nothing checks."""
        while (done := self._find_routes(self.network, self.scratch, ends, window, summaries)) < len(ends):
            self.scratch = new_scratch(self.network, 4 * len(self.scratch.views))
            ends, summaries = ends[done:], summaries[done:]


class Router:
    """Finds routes in one network, from any number of threads."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._idle: list[_Workspace] = []

    def __reduce__(self) -> tuple[type["Router"], tuple[Network]]:
        return Router, (self.network,)

    def route(self, start: ArrayLike, goal: ArrayLike, window: Window) -> Route:
        first, last = three_numbers("start", start), three_numbers("goal", goal)
        space = self._borrow()
        space.start[...], space.goal[...] = first, last
        space.run(space.ends, window, space.summaries)
        status, length, distance, points, steps = space.summary.tolist()
        scratch = space.scratch
        route = int(status), length, distance, scratch.points[: int(points)].copy(), scratch.steps[: int(steps)].copy()
        self._idle.append(space)
        if status >= BAD_POINT:
            raise _lost(checked_point("start", first), checked_point("goal", last))
        return route

    def summaries(self, ends: Floats, window: Window) -> Floats:
        """A summary for each checked start and goal, (routes, 2, 3)."""
        summaries = np.empty((len(ends), SUMMARY_SIZE))

        def work(rows: slice) -> None:
            space = self._borrow()
            space.run(ends[rows], window, summaries[rows])
            self._idle.append(space)

        in_chunks(len(ends), _ROUTES_PER_THREAD, work)
        lost = ends[summaries[:, STATUS] == LOST]
        if len(lost):
            raise _lost(*lost[0].tolist())
        return summaries

    def _borrow(self) -> _Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return _Workspace(self.network)


def _compiled_for(kernel: Function, *arguments: object) -> Function:
    """A kernel's code for exactly these types. Skipping numba's check of them saves more than a short search takes."""
    compile_for = getattr(kernel, "compile", None)  # With the JIT off, a kernel is a plain function.
    return cast(Function, compile_for(tuple(map(numba.typeof, arguments)))) if compile_for else kernel


def _lost(start: object, goal: object) -> MeshError:
    return MeshError(
        f"No route was found from {start} to {goal}, though they are on one island. If mesh.validate() finds no "
        "fault, this is a bug in navbake: please report it with the mesh."
    )
