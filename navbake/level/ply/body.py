"""Reads the body of a PLY file, text or binary, into an array for each property."""

import itertools
import re
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.errors import LevelError
from navbake.level.ply.header import PlyElement, PlyHeader, PlyProperty
from navbake.support.arrays import Longs
from navbake.support.text_files import quoted

_WORD = re.compile(rb"\S+")
_LINE = re.compile(rb"\S.*")


class PlyColumn(NamedTuple):
    values: NDArray[Any]
    """The values of all rows, end to end."""
    lengths: Longs | None
    """For a list property, the number of values in each row."""


def read_body(content: bytes, header: PlyHeader) -> dict[str, dict[str, PlyColumn]]:
    """The columns, by element name and then by property name."""
    if header.byte_order:
        data, order, elements = memoryview(content)[header.size :], header.byte_order, header.elements
    else:
        # Text becomes binary in which everything is a double, so that one reader serves both.
        data, order, elements = _text_as_doubles(content, header.size), "=", list(map(_double_typed, header.elements))
        _check_row_widths(content, header)
    columns = {}
    for element in elements:
        if element.rows and element.properties:
            uniform = _uniform_rows(data, order, element)
            columns[element.name], size = uniform or _ragged_rows(data, order, element, element.rows)
            data = data[size:]
    if bytes(data).strip():
        raise LevelError("it holds more than its header declares. Export it again.")
    return columns


def _text_as_doubles(content: bytes, start: int) -> memoryview:
    values = bytearray()
    for word in _WORD.finditer(content, start):
        try:
            values += struct.pack("=d", float(word[0].replace(b"_", b"?")))
        except ValueError:
            line = content.count(b"\n", 0, word.start()) + 1
            raise LevelError(f"line {line}: {quoted(word[0])} is not a number with a decimal point.") from None
    return memoryview(values)


def _check_row_widths(content: bytes, header: PlyHeader) -> None:
    """If the text has one line for each row, checks each line's values: a wrong count would shift all later rows."""
    elements = [element for element in header.elements if element.properties]
    if sum(1 for _ in _LINE.finditer(content, header.size)) != sum(element.rows for element in elements):
        return
    lines = _LINE.finditer(content, header.size)
    for element in elements:
        for line in itertools.islice(lines, element.rows):
            words, width = line[0].split(), 0.0
            for _, length_code in element.properties.values():
                width += 1 + (float(words[int(width)]) if length_code and 0 <= width < len(words) else 0)
            if width != len(words):
                number = content.count(b"\n", 0, line.start()) + 1
                cause = "has too many values" if width < len(words) else "is cut off"
                raise LevelError(f"line {number}, {quoted(line[0])}: this row {cause}. Export the file again.")


def _double_typed(element: PlyElement) -> PlyElement:
    doubles = {name: PlyProperty("d", old.length_code and "d") for name, old in element.properties.items()}
    return element._replace(properties=doubles)


def _uniform_rows(data: memoryview, order: str, element: PlyElement) -> tuple[dict[str, PlyColumn], int] | None:
    """The columns and their size in bytes, read as strided arrays. None unless all rows are laid out as the first."""
    first, size = _ragged_rows(data, order, element, 1)
    if size * element.rows > len(data):
        return None
    columns, offset = {}, 0

    def next_field(code: str, width: int) -> NDArray[Any]:
        nonlocal offset
        dtype = np.dtype(order + code)
        start, offset = offset, offset + width * dtype.itemsize
        return np.ndarray((element.rows, width), dtype, data, start, (size, dtype.itemsize)).ravel()

    for name, (code, length_code) in element.properties.items():
        width = len(first[name].values)
        if length_code and (next_field(length_code, 1) != width).any():
            return None
        columns[name] = PlyColumn(next_field(code, width), np.full(element.rows, width) if length_code else None)
    return columns, size * element.rows


def _ragged_rows(data: memoryview, order: str, element: PlyElement, count: int) -> tuple[dict[str, PlyColumn], int]:
    """The columns of the first `count` rows and their size in bytes, read one row at a time."""
    values = {name: bytearray() for name in element.properties}
    lengths: dict[str, list[int]] = {name: [] for name in element.properties}
    offset = 0
    for row in range(count):
        for name, (code, length_code) in element.properties.items():
            length = 1
            if length_code:
                start, offset = offset, offset + struct.calcsize(order + length_code)
                length = struct.unpack_from(order + length_code, data, start)[0] if offset <= len(data) else 0
            size = length * struct.calcsize(order + code)
            if not 0 <= size <= len(data) - offset or length != int(length):
                raise LevelError(f"it is cut off or damaged at {quoted(element.name)} {row}. Export it again.")
            values[name] += data[offset : offset + int(size)]
            lengths[name].append(int(length))
            offset += int(size)
    return {
        name: PlyColumn(np.frombuffer(values[name], order + code), np.array(lengths[name]) if length_code else None)
        for name, (code, length_code) in element.properties.items()
    }, offset
