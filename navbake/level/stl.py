"""Reads STL through trimesh. trimesh silently drops a solid that is cut off, so the file is checked first."""

import io
import re
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.arrays import checked_vertices
from navbake.level.labelled_geometry import LabelledGeometry, concatenated, transformed_copies
from navbake.level.names import Label
from navbake.level.size_limits import check_limit
from navbake.support.text_files import decoded, plain_bytes, quoted, read_file

_HEADER_BYTES, _FACET_BYTES = 84, 50
_SOLID = re.compile(rb"^[ \t]*solid\b(.*)", re.MULTILINE | re.IGNORECASE)
_END = re.compile(rb"^[ \t]*end[ \t]*solid", re.MULTILINE | re.IGNORECASE)
_FACET_LINE = re.compile(rb"^[ \t]*(?:facet|vertex)\b", re.MULTILINE | re.IGNORECASE)
_NUMBER = rb"[ \t]+[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d+)?"
_BAD_VERTEX = re.compile(rb"vertex(?!(?:%s){3}[ \t]*\n).*" % _NUMBER, re.IGNORECASE)


def read_stl(path: Path) -> LabelledGeometry:
    content = read_file(path)
    count = int.from_bytes(content[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    size = _HEADER_BYTES + _FACET_BYTES * count
    # A line end that an editor added is harmless. Other surplus bytes may mean that all the facets have shifted.
    if len(content) >= size and content[size : size + 3] in (b"", b"\n", b"\r\n"):
        check_limit("triangles", count)
        # The header is zeroed, or trimesh would import a detector to guess its encoding.
        return concatenated([_load_solid(bytes(80) + content[80:size], "")] if count else [])
    text = plain_bytes(content, "replace")
    if b"\0" in text or not _SOLID.search(text):
        cause = "cut off" if len(content) < size else "damaged"
        raise LevelError(
            f"it is {cause}, or is not STL: it has {len(content):,} bytes, where binary STL with this header has "
            f"{size:,}. Export it again."
        )
    starts = list(_SOLID.finditer(text))
    _check_no_facets(text, 0, starts[0].start())
    ends = [start.start() for start in starts[1:]] + [len(text)]
    return concatenated(
        [part for start, end in zip(starts, ends, strict=True) for part in _text_solid(text, start, end)]
    )


def _text_solid(text: bytes, start: re.Match[bytes], limit: int) -> list[LabelledGeometry]:
    end = _END.search(text, start.end(), limit)
    if not end:
        raise _error_at(text, start.start(), "this solid has no endsolid, so it is cut off")
    _check_no_facets(text, end.end(), limit)
    if bad := _BAD_VERTEX.search(text, start.end(), end.start()):
        raise _error_at(
            text, bad.start(), f"{quoted(bad[0])} needs three finite numbers, with decimal points and no commas"
        )
    body = text[start.end() : end.start()].lower()
    if body.count(b"vertex") != 3 * body.count(b"endloop") or b"solid" in body or not body.isascii():
        raise _error_at(text, start.start(), "this solid holds something other than facets of three vertices")
    # Without the normals: they may be NaN in any spelling, for which trimesh would log a traceback.
    corners = b"".join(re.findall(rb"vertex.*\n", body))
    return [_load_solid(b"solid\n" + corners + b"endsolid\n", decoded(start[1]).strip())] if corners else []


def _check_no_facets(text: bytes, start: int, end: int) -> None:
    if stray := _FACET_LINE.search(text, start, end):
        raise _error_at(text, stray.start(), "this facet is outside any solid")


def _error_at(text: bytes, offset: int, cause: str) -> LevelError:
    line = text.count(b"\n", 0, offset) + 1
    return LevelError(f"line {line}: {cause}. Export the file again.")


def _load_solid(content: bytes, name: str) -> LabelledGeometry:
    from trimesh.exchange.stl import load_stl

    vertices = checked_vertices(load_stl(io.BytesIO(content))["vertices"])
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return transformed_copies(vertices, faces, [(Label(node=name), np.eye(4)[None])])
