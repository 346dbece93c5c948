"""What the grid readers share: the cell types and layers that they return, and the size limits."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.settings import Up

CellKey = str | float
TypeIndices = NDArray[Any]

MAX_CELLS = 1 << 25
MAX_LAYER_CELLS = 1 << 27


class CellType(NamedTuple):
    """A tile, letter, colour or value, with all that the file says about the cells that have it."""

    label: str
    """Its name in messages."""
    keys: tuple[CellKey, ...] = ()
    """Its names in the options `costs` and `blocked`, the most specific first. Its terrain is such a name too."""
    cost: float | None = None
    terrain: str = ""
    is_blocked: bool = False
    problem: str = ""
    """Why it cannot be used, if so, such as "has a cost of the type bool"."""
    is_empty: bool = False
    """No tile at all, so the layers below show through."""


class RawLayer(NamedTuple):
    type_indices: TypeIndices
    """(rows, columns). Indices into the grid's `cell_types`."""
    name: str = ""
    is_blocked: bool = False
    """Whether every tile in this layer blocks its cell."""


class RawGrid(NamedTuple):
    cell_types: Sequence[CellType]
    layers: Sequence[RawLayer]
    """From the bottom up, and all of one shape."""
    first_cell: tuple[int, int] = (0, 0)
    """The column and row of the grid's first cell, counted from the origin."""
    first_cell_shown: tuple[int, int] = (0, 0)
    """The same cell as the file's editor numbers it, for messages. Spreadsheets count from 1."""
    cell_size: float = 1.0
    corner_xy: tuple[float, float] | None = None
    """Where the file puts the outer corner of cell (0, 0), if it says."""
    up: Up = "y"
    min_cost: float | None = None
    advice: str = ""
    """For messages: how to set a cost in this format."""


def check_size(columns: int, rows: int, what: str = "the grid") -> None:
    if columns <= 0 or rows <= 0:
        raise LevelError(f"{what} is {columns} by {rows} cells; it needs at least one. Save it again.")
    if columns * rows > MAX_CELLS:
        raise LevelError(
            f"{what} is {columns:,} by {rows:,} cells, which is past the limit of {MAX_CELLS:,}. Crop it, or use "
            "larger cells."
        )
