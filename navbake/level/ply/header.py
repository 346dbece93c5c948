"""Parses the header of a PLY file."""

import re
from typing import NamedTuple

from navbake.errors import LevelError
from navbake.support.text_files import decoded, quoted

_END = re.compile(rb"\nend_header[ \t]*\r?\n")
_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d"}
_TYPES |= zip(["int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"], "bBhHiIfd", strict=True)
_TYPES |= {"int64": "q", "uint64": "Q", "float16": "e"}  # No part of the format, but trimesh writes them.


class PlyProperty(NamedTuple):
    code: str
    """The type of a value, as both struct and numpy write it."""
    length_code: str | None
    """For a list, the type of its length."""


class PlyElement(NamedTuple):
    name: str
    rows: int
    properties: dict[str, PlyProperty]


class PlyHeader(NamedTuple):
    byte_order: str | None
    """None for text."""
    elements: list[PlyElement]
    size: int


def read_header(content: bytes) -> PlyHeader:
    end = _END.search(content)
    if not end or content[:3].lower() != b"ply":
        raise LevelError("it is cut off, or is not PLY: it lacks a header from ply to end_header. Export it again.")
    format_name = None
    elements: list[PlyElement] = []
    for number, line in enumerate(content[: end.start()].split(b"\n")[1:], 2):
        match decoded(line).split():
            case ["format", name, _] if name in _BYTE_ORDERS:
                format_name = name
            case ["element", name, rows] if re.fullmatch("[0-9]{1,18}", rows):
                elements.append(PlyElement(name, int(rows), {}))
            case ["property", *types, name] if elements and (found := _property(types)):
                if name in elements[-1].properties:
                    raise LevelError(f"line {number}: the property {quoted(name)} comes twice. Export it again.")
                elements[-1].properties[name] = found
            case ["format" | "element" | "property", *_]:
                raise LevelError(f"line {number}, {quoted(line)}: this is not a PLY declaration. Export it again.")
    if format_name is None:
        raise LevelError("its header has no format line. Export it again.")
    return PlyHeader(_BYTE_ORDERS[format_name], elements, end.end())


def _property(types: list[str]) -> PlyProperty | None:
    match types:
        case [value] if value in _TYPES:
            return PlyProperty(_TYPES[value], None)
        case ["list", length, value] if length in _TYPES and value in _TYPES:
            return PlyProperty(_TYPES[value], _TYPES[length])
    return None
