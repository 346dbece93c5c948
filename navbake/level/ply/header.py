"""What a PLY header declares."""

import re
from typing import NamedTuple

from navbake.errors import LevelError
from navbake.support.text_files import decoded, quoted

_END = re.compile(rb"\nend_header[ \t]*\r?\n")
_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d"}
_CODES |= zip(["int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"], "bBhHiIfd", strict=True)


class Property(NamedTuple):
    code: str
    """The type of a value, as both struct and numpy write it."""
    length_code: str | None
    """For a list, the type of its length."""


class Element(NamedTuple):
    name: str
    rows: int
    properties: dict[str, Property]


class Header(NamedTuple):
    byte_order: str | None
    """None for text."""
    elements: list[Element]
    size: int


def read_header(content: bytes) -> Header:
    end = _END.search(content)
    if not end or content[:3].lower() != b"ply":
        raise LevelError("it is cut off, or is not PLY: it lacks a header from ply to end_header. Export it again.")
    kind = None
    elements: list[Element] = []
    for number, line in enumerate(content[: end.start()].split(b"\n")[1:], 2):
        match decoded(line).split():
            case ["format", name, _] if name in _ORDERS:
                kind = name
            case ["element", name, rows] if re.fullmatch("[0-9]{1,18}", rows):
                elements.append(Element(name, int(rows), {}))
            case ["property", *types, name] if elements and (found := _property(types)):
                if name in elements[-1].properties:
                    raise LevelError(f"line {number}: the property {quoted(name)} comes twice. Export it again.")
                elements[-1].properties[name] = found
            case ["format" | "element" | "property", *_]:
                raise LevelError(f"line {number}, {quoted(line)}: this is not a PLY declaration. Export it again.")
    if kind is None:
        raise LevelError("its header has no format line. Export it again.")
    return Header(_ORDERS[kind], elements, end.end())


def _property(types: list[str]) -> Property | None:
    match types:
        case [value] if value in _CODES:
            return Property(_CODES[value], None)
        case ["list", length, value] if length in _CODES and value in _CODES:
            return Property(_CODES[value], _CODES[length])
    return None
