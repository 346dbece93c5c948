"""The half of `NavGrid` that holds its cells: the constructor, the arrays, and pickling. `navgrid` adds the queries."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.errors import QueryError
from navbake.formats.nav.grid import GridContents
from navbake.grid.arguments import OPEN_SIDES, Diagonal, Names, checked_costs, checked_mask, checked_terrain
from navbake.grid.backend import GridBackend
from navbake.grid.cells import ArrayName, EditableCells
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.frame import GridFrame, point_in_3d
from navbake.grid.live_array import LiveCellArray
from navbake.grid.overlays import GridOverlays
from navbake.queries.arguments import as_numbers, checked_length
from navbake.queries.path import read_only
from navbake.settings import Point, Up, checked_choice, checked_number, checked_up
from navbake.support.arrays import Flags, Floats, Longs
from navbake.surface.query_filter import DEFAULT_FILTER, Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.specs import Spec, checked_position
from navbake.surface.surface import Surface


class GridBase(Surface):
    _backend: GridBackend

    def __init__(
        self,
        walkable: ArrayLike,
        cell_size: float = 1.0,
        origin: ArrayLike = (0, 0, 0),
        costs: ArrayLike | None = None,
        diagonal: Diagonal = "no_corner_cutting",
        *,
        terrain: Any = None,
        up: Up = "y",
        specs: Iterable[Spec] = (),
    ) -> None:
        mask, up = checked_mask(walkable), checked_up(up)
        (rows, columns), cell_size = mask.shape, checked_number("cell_size", cell_size)
        self._frame = GridFrame(
            (rows, columns), cell_size, point_in_3d(checked_position("origin", origin), up, 0.0), up
        )
        factors = checked_costs(1.0 if costs is None else costs, mask)
        self._cells = EditableCells(mask, factors, *checked_terrain(terrain, mask.shape))
        diagonal = checked_choice("diagonal", diagonal, OPEN_SIDES)
        super().__init__(GridBackend(GridOverlays(self._frame, diagonal, self._cells)), specs)

    @property
    def up(self) -> Up:
        return self._frame.up

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._frame.shape

    @property
    def cell_size(self) -> float:
        return self._frame.cell_size

    @property
    def origin(self) -> Point:
        """The centre of cell (0, 0)."""
        return self._frame.origin

    @property
    def diagonal(self) -> Diagonal:
        return self._backend.overlays.diagonal

    @property
    def walkable(self) -> Flags:
        """The grid's own mask, by row and column, without obstacles. Assign to it, or to any part of it."""
        return self._live_array("walkable")

    @walkable.setter
    def walkable(self, walkable: ArrayLike) -> None:
        self._write("walkable", lambda cells: cells, walkable)

    @property
    def costs(self) -> Floats:
        """What entering each cell costs per unit of length, without areas. Assign to it, or to any part of it."""
        return self._live_array("costs")

    @costs.setter
    def costs(self, costs: ArrayLike) -> None:
        self._write("costs", lambda cells: cells, costs)

    @property
    def terrain(self) -> Names:
        """Each cell's name for `costs=` and `avoid=`, or "". Assign to it, or to any part of it."""
        return self._live_array("terrain")

    @terrain.setter
    def terrain(self, terrain: ArrayLike) -> None:
        self._write("terrain", lambda cells: cells, terrain)

    @property
    def terrain_names(self) -> tuple[str, ...]:
        """Every name that `terrain` was ever given, in order."""
        with self._lock:
            return tuple(sorted(self._cells.names))

    def prices(self, *, costs: Costs = None, avoid: Avoid = None) -> Floats:
        """Each cell's cost factor now, with obstacles and areas; infinite if it is closed. A read-only copy."""
        with self._lock:
            return read_only(self._filtered(costs, avoid).factors[1:-1, 1:-1].copy())

    def cell_at(self, points: ArrayLike) -> Any:
        """The (row, column) that a point is in, or an (n, 2) array of them. A border is in the higher cell."""
        asked, frame = self._frame.checked_points("points", points, allow_one=True)[0], self._frame
        cells = np.floor(frame.to_grid(asked))[..., ::-1] - 1
        outside = ((cells < 0) | (cells >= frame.shape)).any(axis=-1)
        if outside.any():
            point = tuple(asked.reshape(-1, 3)[np.argmax(outside), frame.xy_axes].tolist())
            raise QueryError(f"{point} in plan is outside the grid; take its closest_point first.")
        whole: Longs = cells.astype(np.int64)
        return whole if whole.ndim == 2 else tuple(whole.tolist())

    def center_of(self, cells: ArrayLike) -> Floats:
        """The centre of a (row, column), or those of (n, 2), as points of three numbers."""
        numbers = as_numbers(cells)
        if numbers is None or numbers.ndim not in (1, 2) or numbers.shape[-1] != 2 or not np.isfinite(numbers).all():
            raise QueryError("cells must be a (row, column), or rows of them.")
        return self._frame.to_level(numbers[..., ::-1] + 1.5)

    def _live_array(self, name: ArrayName) -> NDArray[Any]:
        return LiveCellArray(getattr(self._cells, name), functools.partial(self._write, name))

    def _write(self, name: ArrayName, pick: Callable[[NDArray[Any]], Any], values: object) -> None:
        with self.changes():
            self._cells.write(name, pick, values)

    def _filtered(self, costs: Costs = None, avoid: Avoid = None, radius: float | None = None) -> FilteredGrid:
        """The grid as a query with these arguments sees it. The caller holds the lock."""
        return self._filtered_by(checked_filter(costs, avoid), radius)

    def _filtered_by(self, query_filter: QueryFilter, radius: float | None) -> FilteredGrid:
        self._log.flush()
        if query_filter is not DEFAULT_FILTER:
            self._backend.check_filter(query_filter)
        radius = 0.0 if radius is None else checked_length("radius", radius)
        return self._backend.filtered(query_filter, radius / self.cell_size)

    def _contents(self) -> GridContents:
        with self._lock:
            cells, frame = self._cells, self._frame
            terrain = {name: cells.terrain == name for name in sorted(cells.names)}
            arguments = cells.walkable.copy(), frame.cell_size, frame.origin, cells.costs.copy()
            return GridContents(*arguments, self.diagonal, terrain, frame.up, self._backend.specs())

    def __getstate__(self) -> dict[str, Any]:
        return self._contents()._asdict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, **state)
