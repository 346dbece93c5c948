"""`load_grid`: reads a grid map of another program, resolves its costs, and builds a NavGrid."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.costs import CostOptions, checked_cost_options, resolve_costs
from navbake.formats.gridmaps.csv_table import read_csv
from navbake.formats.gridmaps.images import read_image
from navbake.formats.gridmaps.movingai import read_movingai
from navbake.formats.gridmaps.raw_grid import RawGrid
from navbake.formats.gridmaps.ros import read_ros
from navbake.formats.gridmaps.suffixes import FORMATS, format_of
from navbake.formats.gridmaps.tiled.read import read_tiled
from navbake.grid.arguments import Diagonal
from navbake.queries.arguments import as_numbers
from navbake.settings import Up, checked_choice, checked_number, checked_up
from navbake.support.atomic_write import FilePath, checked_path

if TYPE_CHECKING:
    from navbake.grid.navgrid import NavGrid

_READERS: dict[str, Callable[..., RawGrid]] = {
    "tiled": read_tiled,
    "movingai": read_movingai,
    "ros": read_ros,
    "image": read_image,
    "csv": read_csv,
}


def load_grid(
    path: FilePath,
    *,
    format: str | None = None,
    costs: Mapping[Any, float] | None = None,
    blocked: Iterable[str | float] | str | float | None = None,
    default_cost: float | None = None,
    min_cost: float | None = None,
    cell_size: float | None = None,
    origin: ArrayLike | None = None,
    diagonal: Diagonal = "no_corner_cutting",
    up: Up | None = None,
    **options: Any,
) -> "NavGrid":
    """Reads a Tiled map, a Moving AI map, a ROS map, an image or a CSV table. The suffix tells which, or `format`.

    `costs` prices, and `blocked` closes, the cells that have a tile, letter, colour, value or terrain name. A cell
    that gets no cost from them, from the file or from `default_cost` raises a LevelError, as does one under `min_cost`.
    `origin` is the centre of the file's cell (0, 0). These `options` each belong to one format:

    - Tiled: `layers`, `blocked_layers`, `cost_property`, `terrain_property`, `walkable_property`, `blocked_property`.
    - Images: `threshold`, `invert`.
    - CSV: `decimal`, `skip_rows`, `skip_columns`.
    """
    file, cost_options = checked_path(path), checked_cost_options(costs, blocked, default_cost, min_cost)
    if format is not None:
        checked_choice("format", format, FORMATS)
    try:
        raw = _read(file, format or format_of(file), cost_options, origin is not None, options)
        walkable, cell_costs, terrain = resolve_costs(raw, cost_options)
    except LevelError as error:
        raise LevelError(f"{file}: {error}") from None
    size = raw.cell_size if cell_size is None else checked_number("cell_size", cell_size)
    up = raw.up if up is None else checked_up(up)

    from navbake.grid.navgrid import NavGrid  # It loads numba, so faults of the file are reported first.

    return NavGrid(walkable, size, _origin(raw, origin, size, up), cell_costs, diagonal, terrain=terrain, up=up)


def _read(file: Path, format: str, cost_options: CostOptions, has_origin: bool, options: dict[str, Any]) -> RawGrid:
    """A reader's keyword-only parameters are the options of its format."""
    reader = _READERS[format]
    known = [name for name, each in inspect.signature(reader).parameters.items() if each.kind is each.KEYWORD_ONLY]
    for name in options:
        if name not in known:
            own = f"whose own are {', '.join(known)}" if known else "which has none of its own"
            raise SettingsError(f"{name} is no option of the format {format!r}, {own}.")
    by_colour = any(str(key).startswith("#") for key in cost_options.keys)
    context: dict[str, list[object]] = {"csv": [cost_options], "ros": [has_origin], "image": [by_colour]}
    return reader(file, *context.get(format, []), **options)


def _origin(raw: RawGrid, given: ArrayLike | None, size: float, up: Up) -> ArrayLike:
    """The centre of the grid's first cell. In an infinite Tiled map, that need not be the file's cell (0, 0)."""
    up_axis = "xyz".index(up)
    point = as_numbers(given if given is not None else np.add(raw.corner_xy, size / 2) if raw.corner_xy else (0, 0))
    if point is None or point.shape not in ((2,), (3,)):
        raise SettingsError(f"origin is {reprlib.repr(given)}; it must be three numbers, or a plan pair.")
    point_3d = point if len(point) == 3 else np.insert(point, up_axis, 0.0)
    return np.asarray(point_3d + np.insert(size * np.array(raw.first_cell), up_axis, 0.0))
