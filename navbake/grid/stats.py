"""The statistics of a grid."""

from dataclasses import dataclass

import numpy as np

from navbake.grid.filtered_grid import FilteredGrid
from navbake.polymesh.stats import Stats


@dataclass(frozen=True, kw_only=True)
class GridStats(Stats):
    """The size of a grid. Each open cell counts as a polygon of two triangles."""

    rows: int
    columns: int
    cell_size: float


def measure(filtered: FilteredGrid) -> GridStats:
    frame, is_open, sizes = filtered.frame, np.isfinite(filtered.factors), filtered.islands[1]
    cells, cell_area = int(sizes.sum()), frame.cell_size**2
    corners = is_open[1:, 1:] | is_open[1:, :-1] | is_open[:-1, 1:] | is_open[:-1, :-1]
    low = high = (0.0, 0.0, 0.0)
    if cells:
        columns, rows = (np.flatnonzero(is_open.any(axis=axis)) for axis in (0, 1))
        coords = np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)], float)
        low, high = map(tuple, frame.to_level(coords).tolist())
    return GridStats(
        polygons=cells,
        vertices=int(corners.sum()),
        triangles=2 * cells,
        islands=len(sizes),
        area=cells * cell_area,
        island_areas=tuple((sizes * cell_area).tolist()),
        bounds=(low, high),
        rows=frame.shape[0],
        columns=frame.shape[1],
        cell_size=frame.cell_size,
    )
