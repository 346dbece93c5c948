"""The statistics of a grid. They are counted on the runs of open cells along its rows, with no kernel."""

from dataclasses import dataclass, field

import numpy as np

from navbake.geometry.components import by_falling_size, largest_of_each, lowest_connected
from navbake.grid.frame import GridFrame
from navbake.polymesh.stats import Stats
from navbake.settings import Point
from navbake.support.arrays import Flags, Ints, Longs, ranges


@dataclass(frozen=True, kw_only=True)
class GridStats(Stats):
    """The size of a grid. Each open cell counts as a polygon of two triangles."""

    rows: int
    columns: int
    cell_size: float
    origin: Point = field(default=(0.0, 0.0, 0.0), compare=False, repr=False)
    diagonal: str = field(default="no_corner_cutting", compare=False, repr=False)
    terrain_names: tuple[str, ...] = field(default=(), compare=False, repr=False)


def measure(is_open: Flags, frame: GridFrame, diagonal: str, terrain_names: tuple[str, ...]) -> GridStats:
    padded, cell_area = np.pad(is_open, 1), frame.cell_size**2
    corners = padded[1:, 1:] | padded[1:, :-1] | padded[:-1, 1:] | padded[:-1, :-1]
    width, flat = padded.shape[1], padded.ravel()
    starts, ends = (np.flatnonzero(flat[1:] != flat[:-1]) + 1).reshape(-1, 2).T
    lengths = (ends - starts).astype(np.float64)
    islands = by_falling_size(_connected_runs(starts, ends, width, diagonal == "always"), lengths)
    rows, columns = np.divmod(((starts + ends) // 2)[largest_of_each(islands, lengths)], width)
    cells, low, high = int(lengths.sum()), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
    if cells:
        coords = np.array([((starts % width).min(), starts[0] // width), ((ends % width).max(), ends[-1] // width + 1)])
        low, high = map(tuple, frame.to_level(coords.astype(np.float64)).tolist())
    return GridStats(
        polygons=cells,
        vertices=int(corners.sum()),
        triangles=2 * cells,
        islands=len(rows),
        area=cells * cell_area,
        island_areas=tuple((np.bincount(islands, lengths) * cell_area).tolist()),
        bounds=(low, high),
        island_points=tuple(map(tuple, frame.to_level(np.column_stack([columns, rows]) + 0.5).tolist())),
        up=frame.up,
        rows=frame.shape[0],
        columns=frame.shape[1],
        cell_size=frame.cell_size,
        origin=frame.origin,
        diagonal=diagonal,
        terrain_names=terrain_names,
    )


def _connected_runs(starts: Longs, ends: Longs, width: int, by_corners: bool) -> Ints:
    """Runs are ranges of cells, counted row after row. One joins those of the next row that it touches."""
    first = np.searchsorted(ends, starts + width - by_corners, "right")
    counts = np.searchsorted(starts, ends + width + by_corners) - first
    return lowest_connected(len(starts), np.repeat(np.arange(len(starts)), counts), ranges(first, counts))
