"""What a reader makes of a file, before any price is trusted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.settings import Up

Key = str | float
Codes = NDArray[Any]

MOST_CELLS = 1 << 25
MOST_CELLS_IN_ALL_LAYERS = 1 << 27


class Kind(NamedTuple):
    """A tile, a letter, a colour or a value: all that the file says of the cells that have it."""

    label: str
    """As a message names it."""
    keys: tuple[Key, ...] = ()
    """What the options `costs` and `blocked` may call it, the most particular first. So may they its terrain."""
    cost: float | None = None
    terrain: str = ""
    is_blocked: bool = False
    fault: str = ""
    """What is wrong with its description, such as "has a cost of the type bool"."""
    is_nothing: bool = False
    """No tile at all, so the layers below show through."""


class Layer(NamedTuple):
    codes: Codes
    """By row and column, an index into the kinds."""
    name: str = ""
    is_blocked: bool = False
    """Whether all that is in it blocks."""


class Sheet(NamedTuple):
    kinds: Sequence[Kind]
    layers: Sequence[Layer]
    """From the bottom up, and all of one shape."""
    first_cell: tuple[int, int] = (0, 0)
    """In cells from the origin, the column and the row of the grid's first cell."""
    counted_from: tuple[int, int] = (0, 0)
    """What the program that edits the file calls that column and row."""
    cell_size: float = 1.0
    corner: tuple[float, float] | None = None
    """In plan, where the file puts the outer corner of cell (0, 0)."""
    up: Up = "y"
    min_cost: float | None = None
    advice: str = ""
    """How to give a cost within this sort of file."""


def check_size(columns: int, rows: int, what: str = "the grid") -> None:
    if columns <= 0 or rows <= 0:
        raise LevelError(f"{what} is {columns} by {rows} cells; it needs at least one. Save it again.")
    if columns * rows > MOST_CELLS:
        raise LevelError(
            f"{what} is {columns:,} by {rows:,} cells, which is past the limit of {MOST_CELLS:,}. Crop it, or use "
            "larger cells."
        )
