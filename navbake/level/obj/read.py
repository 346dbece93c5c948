"""Reads the vertices, faces and names of an OBJ file."""

import re
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.labelled_geometry import LabelledGeometry
from navbake.level.names import Label, ObjLabel
from navbake.level.obj.numbers import DecimalCommas, positions, vertex_numbers
from navbake.level.obj.tokenize import StatementBlock, blocks
from navbake.level.size_limits import check_limit
from navbake.level.triangulate import triangulated
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.support.text_files import decoded, plain_bytes, quoted, read_file
from navbake.support.warn import warn

_IGNORED_KEYWORD = re.compile(
    rb"v[tnpcw]|[slpt]|mg|mtllib|usemap|maplib|bevel|[cd]_interp|lod|shadow_obj|trace_obj|[cs]tech"
    rb"|cstype|deg|bmat|step|curv2?|parm|trim|hole|scrv|sp|end|con"
)
_UNSUPPORTED = {b"surf": "free-form surfaces", b"call": "calls to other files"}
# Any other unknown keyword may be a damaged `v` or `f`. Skipping it would shift later indices, or leave a hole.
_SKIPPABLE_KEYWORD = re.compile(rb"(?![vVfF](?![A-Za-z]))[A-Za-z][\w.:-]*")


def read_obj(path: Path) -> LabelledGeometry:
    reader = _ObjReader(path)
    reader.read(plain_bytes(read_file(path)))
    return reader.geometry()


class _ObjReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._commas = DecimalCommas()
        self._vertices: list[Floats] = [np.empty((0, 3))]
        self._corners: list[Ints] = [np.empty(0, np.int32)]
        self._faces: list[Ints] = [np.empty((0, 3), np.int32)]
        """The corner count, label index and line number of each face."""
        self._vertex_count = self._triangle_count = 0
        self._highest = (0, 0)
        """The highest vertex number that a face uses, and its line. The vertex may come later in the file."""
        self._label: Label = ObjLabel()
        self._label_indices: dict[Label, int] = {self._label: 0}
        self._has_warned = False

    def read(self, text: bytes) -> None:
        text = text.removesuffix(b"\0")  # Some exporters write a C string's terminator.
        if (zero := text.find(b"\0")) >= 0:
            line = text.count(b"\n", 0, zero) + 1
            raise LevelError(f"line {line} holds zero bytes, so the file is damaged or is not OBJ. Export it again.")
        last = None
        for last in blocks(text):
            self._add(last)
        self._commas.check()
        if last and not text[-1:].isspace():
            _check_unfinished_line(last)
            self._warn_if_cut_off()
        if self._highest[0] > self._vertex_count:
            raise LevelError(
                f"line {self._highest[1]}: vertex index {self._highest[0]} is out of range; the file has "
                f"{self._vertex_count} vertices. Export it again."
            )

    def geometry(self) -> LabelledGeometry:
        vertices, corners = np.concatenate(self._vertices), np.concatenate(self._corners)
        sizes, labels, lines = np.concatenate(self._faces).T
        del self._vertices[:], self._corners[:], self._faces[:]
        faces, fans = triangulated(vertices, corners, sizes.astype(np.int64), lambda face: f"line {lines[face]}")
        return LabelledGeometry(vertices, faces, list(self._label_indices), np.repeat(labels, sizes - 2), fans)

    def _warn_if_cut_off(self) -> None:
        """A cut inside an index leaves a valid face. The sign of it is that no face uses the last vertex."""
        highest = max((int(corners.max()) for corners in self._corners[1:]), default=self._vertex_count)
        if highest + 1 < self._vertex_count:
            warn(f"{self._path} may be cut off: it stops without a line end, and no face uses its last vertex.")

    def _add(self, block: StatementBlock) -> None:
        is_vertex, is_face = block.where(b"v"), block.where(b"f")
        is_common = is_vertex | is_face | block.where(b"vt") | block.where(b"vn") | block.where(b"s")
        others = np.flatnonzero(~is_common)
        label_indices = [self._label_indices[self._label]]
        label_indices += [self._label_after(block, other) for other in others.tolist()]
        self._vertices.append(positions(block, is_vertex, self._commas))
        if is_face.any():
            self._corners.append(self._indices(block, is_face, is_vertex).astype(np.int32))
            sizes = block.value_counts[is_face]
            labels = np.array(label_indices)[np.searchsorted(others, np.flatnonzero(is_face))]
            self._faces.append(np.column_stack([sizes, labels, block.lines[is_face]]).astype(np.int32))
            self._triangle_count += int(sizes.sum()) - 2 * len(sizes)
            check_limit("triangles", self._triangle_count, f"by line {block.next_line - 1}")
        self._vertex_count += len(self._vertices[-1])

    def _indices(self, block: StatementBlock, is_face: Flags, is_vertex: Flags) -> Longs:
        numbers = vertex_numbers(block, is_face)
        statements = np.repeat(np.flatnonzero(is_face), block.value_counts[is_face])
        highest = np.argmax(numbers)
        if numbers[highest] > self._highest[0]:
            self._highest = int(numbers[highest]), int(block.lines[statements[highest]])
        if numbers.min() > 0:
            return numbers - 1
        before = (self._vertex_count + np.cumsum(is_vertex))[statements]
        indices = np.where(numbers < 0, before + numbers, numbers - 1)
        if indices.min() < 0:
            bad = np.argmax(indices < 0)
            raise block.error(
                int(statements[bad]),
                f"vertex index {numbers[bad]} is out of range; {before[bad]} vertices come before it. Export it again.",
            )
        return indices

    def _label_after(self, block: StatementBlock, statement: int) -> int:
        """Applies a statement that holds no geometry, and returns the index of the label in force after it."""
        keyword, *words = block.statement(statement).split()
        if keyword in (b"o", b"g", b"usemtl"):
            name = decoded(b" ".join(words))
            if keyword == b"o":
                self._label = ObjLabel(node=name, material=self._label.material)
            elif keyword == b"g":
                # By the format these are several groups; many exporters mean one name with spaces. Keep both.
                groups = tuple(map(decoded, words)) if len(words) > 1 else ()
                self._label = self._label._replace(mesh=name, parents=groups)
            else:
                self._label = self._label._replace(material=name)
        elif not _IGNORED_KEYWORD.fullmatch(keyword):
            self._skip_unknown(block, statement, keyword)
        return self._label_indices.setdefault(self._label, len(self._label_indices))

    def _skip_unknown(self, block: StatementBlock, statement: int, keyword: bytes) -> None:
        if keyword in _UNSUPPORTED:
            raise block.error(statement, f"{_UNSUPPORTED[keyword]} cannot be read. Export the level as polygons.")
        if not _SKIPPABLE_KEYWORD.fullmatch(keyword):
            raise block.error(statement, "this is not an OBJ statement. Mend the line, or export the file again.")
        if not self._has_warned:
            self._has_warned = True
            where = f"{self._path}: line {block.lines[statement]}"
            warn(f"{where}: skipped the unknown statement {quoted(keyword)}.")


def _check_unfinished_line(block: StatementBlock) -> None:
    """Refuses a last line that has no line end and looks cut off: a vertex, or a face with a partial last corner."""
    if not len(block.lines) or block.ends[-1] != len(block.text) - 1:
        return
    keyword, *words = block.statement(-1).split()
    layouts = [(word.count(b"/"), word.endswith(b"/")) for word in words]
    is_partial_face = keyword == b"f" and len(set(layouts[:-1])) == 1 and layouts[0] != layouts[-1]
    if keyword in (b"v", b"vt", b"vn") or is_partial_face:
        raise block.error(-1, "the file is cut off here. Export it again; if it is whole, end this line.")
