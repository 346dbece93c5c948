"""Reads the `.map` files of the Moving AI pathfinding benchmarks."""

from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.formats.gridmaps.costs import as_key
from navbake.formats.gridmaps.raw_grid import CellType, RawGrid, RawLayer, check_size
from navbake.support.text_files import plain_bytes, quoted, read_file

_OPEN = {".": "", "G": "", "S": "swamp"}
_BLOCKED = {"@": "", "O": "", "T": "trees", "W": "water"}
_HEADER = "The file must begin with the lines 'type octile', 'height H', 'width W' and 'map'."


def read_movingai(path: Path) -> RawGrid:
    lines = [line.strip() for line in plain_bytes(read_file(path)).split(b"\n") if line.strip()]
    columns, count, first = _header(lines)
    rows = lines[first:]
    if len(rows) != count:
        raise LevelError(f"its height is {count}, but it has {len(rows)} rows. Mend the one or the other.")
    for index, row in enumerate(rows):
        if len(row) != columns:
            raise LevelError(f"its width is {columns}, but row {index} has {len(row)} letters. Mend that row.")
    type_indices = np.frombuffer(b"".join(rows), np.uint8).reshape(count, columns)
    return RawGrid([_cell_type(chr(code)) for code in range(256)], [RawLayer(type_indices)])


def _header(lines: list[bytes]) -> tuple[int, int, int]:
    """The width, the height, and the index of the first row."""
    sizes: dict[bytes, int] = {}
    for index, line in enumerate(lines[:4]):
        match line.lower().split():
            case [b"map"] if len(sizes) == 2:
                check_size(sizes[b"width"], sizes[b"height"])
                return sizes[b"width"], sizes[b"height"], index + 1
            case [b"width" | b"height" as name, size] if size.isdigit() and len(size) < 20:
                sizes[name] = int(size)
            case [b"type", _]:
                pass
            case _:
                raise LevelError(f"its header has the line {quoted(line)}. {_HEADER}")
    raise LevelError(f"its header is not whole. {_HEADER}")


def _cell_type(letter: str) -> CellType:
    terrain = (_OPEN | _BLOCKED).get(letter, "")
    keys = (letter, terrain) if terrain else (as_key(letter),)
    return CellType(f"the letter {letter!r}", keys, 1.0 if letter in _OPEN else None, terrain, letter in _BLOCKED)
