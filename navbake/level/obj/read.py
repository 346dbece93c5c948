"""Gathers the vertices, faces and names of an OBJ file."""

import re
import warnings
from pathlib import Path

import numpy as np

from navbake.errors import LevelError, NavbakeWarning
from navbake.level.names import Label
from navbake.level.obj.block import Block, blocks
from navbake.level.obj.numbers import Commas, corner_numbers, positions
from navbake.level.pieces import Piece
from navbake.level.polygons import triangulated
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.support.text_files import decoded, plain_bytes, quoted, read_file

_NO_SURFACE = re.compile(
    rb"v[tnpcw]|[slpt]|mg|mtllib|usemap|maplib|bevel|[cd]_interp|lod|shadow_obj|trace_obj|[cs]tech"
    rb"|cstype|deg|bmat|step|curv2?|parm|trim|hole|scrv|sp|end|con"
)
_UNSUPPORTED = {b"surf": "free-form surfaces", b"call": "calls to other files"}
# Any other word may be a damaged `v` or `f`. Skipping that would shift every later index, or leave a hole.
_HARMLESS_WORD = re.compile(rb"(?![vVfF](?![A-Za-z]))[A-Za-z][\w.:-]*")


def read_obj(path: Path) -> Piece:
    reader = _Reader(path)
    reader.read(plain_bytes(read_file(path)))
    return reader.piece()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._commas = Commas()
        self._vertices: list[Floats] = [np.empty((0, 3))]
        self._corners: list[Ints] = [np.empty(0, np.int32)]
        self._faces: list[Ints] = [np.empty((0, 3), np.int32)]
        """The size, label and line of each face."""
        self._vertex_count = self._triangle_count = 0
        self._highest = (0, 0)
        """The highest vertex number that a face uses, and its line. The vertex may come later in the file."""
        self._label = Label()
        self._label_rows = {self._label: 0}
        self._has_warned = False

    def read(self, text: bytes) -> None:
        text = text.removesuffix(b"\0")  # Some exporters write the end of their C string.
        if (zero := text.find(b"\0")) >= 0:
            line = text.count(b"\n", 0, zero) + 1
            raise LevelError(f"line {line} holds zero bytes, so the file is damaged or is not OBJ. Export it again.")
        last = None
        for last in blocks(text):
            self._add(last)
        self._commas.check()
        if last and not text[-1:].isspace():
            _check_unfinished_line(last)
            self._warn_of_lost_faces()
        if self._highest[0] > self._vertex_count:
            raise LevelError(
                f"line {self._highest[1]}: vertex index {self._highest[0]} is out of range; the file has "
                f"{self._vertex_count} vertices. Export it again."
            )

    def piece(self) -> Piece:
        vertices, corners = np.concatenate(self._vertices), np.concatenate(self._corners)
        sizes, labels, lines = np.concatenate(self._faces).T
        del self._vertices[:], self._corners[:], self._faces[:]
        faces = triangulated(vertices, corners, sizes.astype(np.int64), lambda face: f"line {lines[face]}")
        return Piece(vertices, faces, list(self._label_rows), np.repeat(labels, sizes - 2))

    def _warn_of_lost_faces(self) -> None:
        """A cut within a plain index leaves a valid face. But then the last vertex seldom has a face yet."""
        highest = max((int(corners.max()) for corners in self._corners[1:]), default=self._vertex_count)
        if highest + 1 < self._vertex_count:
            message = f"{self._path} may be cut off: it stops without a line end, and no face uses its last vertex."
            warnings.warn(message, NavbakeWarning, stacklevel=1)

    def _add(self, block: Block) -> None:
        is_vertex, is_face = block.having(b"v"), block.having(b"f")
        is_common = is_vertex | is_face | block.having(b"vt") | block.having(b"vn") | block.having(b"s")
        others = np.flatnonzero(~is_common)
        rows = [self._label_rows[self._label]] + [self._label_after(block, other) for other in others.tolist()]
        self._vertices.append(positions(block, is_vertex, self._commas))
        if is_face.any():
            self._corners.append(self._indices(block, is_face, is_vertex).astype(np.int32))
            sizes = block.value_counts[is_face]
            labels = np.array(rows)[np.searchsorted(others, np.flatnonzero(is_face))]
            self._faces.append(np.column_stack([sizes, labels, block.lines[is_face]]).astype(np.int32))
            self._triangle_count += int(sizes.sum()) - 2 * len(sizes)
            check_limit("triangles", self._triangle_count, f"by line {block.next_line - 1}")
        self._vertex_count += len(self._vertices[-1])

    def _indices(self, block: Block, is_face: Flags, is_vertex: Flags) -> Longs:
        numbers = corner_numbers(block, is_face)
        statements = np.repeat(np.flatnonzero(is_face), block.value_counts[is_face])
        highest = np.argmax(numbers)
        if numbers[highest] > self._highest[0]:
            self._highest = int(numbers[highest]), int(block.lines[statements[highest]])
        if numbers.min() > 0:
            return numbers - 1
        so_far = (self._vertex_count + np.cumsum(is_vertex))[statements]
        indices = np.where(numbers < 0, so_far + numbers, numbers - 1)
        if indices.min() < 0:
            bad = np.argmax(indices < 0)
            raise block.fault(
                int(statements[bad]),
                f"vertex index {numbers[bad]} is out of range; {so_far[bad]} vertices come before it. Export it again.",
            )
        return indices

    def _label_after(self, block: Block, statement: int) -> int:
        keyword, *words = block.statement(statement).split()
        if keyword in (b"o", b"g", b"usemtl"):
            name = decoded(b" ".join(words))
            if keyword == b"o":
                self._label = Label(node=name, material=self._label.material)
            elif keyword == b"g":
                # By the format these are several groups; many exporters mean one name with spaces. Keep both.
                groups = tuple(map(decoded, words)) if len(words) > 1 else ()
                self._label = self._label._replace(mesh=name, parents=groups)
            else:
                self._label = self._label._replace(material=name)
        elif not _NO_SURFACE.fullmatch(keyword):
            self._skip_unknown(block, statement, keyword)
        return self._label_rows.setdefault(self._label, len(self._label_rows))

    def _skip_unknown(self, block: Block, statement: int, keyword: bytes) -> None:
        if keyword in _UNSUPPORTED:
            raise block.fault(statement, f"{_UNSUPPORTED[keyword]} cannot be read. Export the level as polygons.")
        if not _HARMLESS_WORD.fullmatch(keyword):
            raise block.fault(statement, "this is not an OBJ statement. Mend the line, or export the file again.")
        if not self._has_warned:
            self._has_warned = True
            where = f"{self._path}: line {block.lines[statement]}"
            warnings.warn(f"{where}: skipped the unknown statement {quoted(keyword)}.", NavbakeWarning, stacklevel=1)


def _check_unfinished_line(block: Block) -> None:
    """OBJ has no end mark. But a whole file does not stop among its vertices, or within a corner."""
    if not len(block.lines) or block.ends[-1] != len(block.text) - 1:
        return
    keyword, *words = block.statement(-1).split()
    shapes = [(word.count(b"/"), word.endswith(b"/")) for word in words]
    if keyword in (b"v", b"vt", b"vn") or (keyword == b"f" and len(set(shapes[:-1])) == 1 and shapes[0] != shapes[-1]):
        raise block.fault(-1, "the file is cut off here. Export it again; if it is whole, end this line.")
