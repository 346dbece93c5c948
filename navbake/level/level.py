"""`Level`: the triangles that a navigation mesh is baked from."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.level.arrays import checked_faces, checked_flags, checked_vertices
from navbake.level.heightmap import heightmap_triangles
from navbake.level.labelled_geometry import LabelledGeometry
from navbake.level.names import Label
from navbake.level.patterns import checked_patterns, matching_labels
from navbake.settings import Up, checked_number, checked_up
from navbake.support.arrays import Flags, Floats, Ints


class Level:
    """Triangles in the level's own frame, counter-clockwise seen from outside. It keeps read-only copies.

    `unwalkable` holds True or False for each face.
    """

    _fans: Ints | None = None
    _unread_shapes: tuple[str, ...] = ()

    def __init__(
        self, vertices: ArrayLike, faces: ArrayLike, up: str = "y", *, unwalkable: ArrayLike | None = None
    ) -> None:
        self._up = checked_up(up)
        self._vertices = checked_vertices(vertices)
        self._faces = checked_faces(faces, len(self._vertices))
        self._unwalkable = checked_flags(unwalkable, len(self._faces))
        self._labels: Sequence[Label] = [Label()]
        self._face_labels: Ints = np.broadcast_to(np.int32(0), len(self._faces))

    @classmethod
    def from_heightmap(
        cls, heights: ArrayLike, cell_size: float, origin: ArrayLike = (0, 0, 0), up: str = "y"
    ) -> "Level":
        """Terrain with a vertex for each sample.

        Args:
            heights: By [row, column]. Columns run along x; rows along z, or along y if Z is up. A sample that is NaN
                or masked is a hole.
            cell_size: The distance between neighbouring samples.
            origin: Where sample [0, 0] is if its height is 0.
            up: The axis that points up, "y" or "z".
        """
        return cls(*heightmap_triangles(heights, checked_number("cell_size", cell_size), origin, checked_up(up)), up)

    @property
    def vertices(self) -> Floats:
        """(vertices, 3) coordinates."""
        return self._vertices

    @property
    def faces(self) -> Ints:
        """(triangles, 3) indices into `vertices`."""
        return self._faces

    @property
    def up(self) -> Up:
        """The axis that points up: "y" or "z"."""
        return self._up

    @property
    def unwalkable(self) -> Flags:
        """(triangles,). These faces block, but are never stood on."""
        return self._unwalkable

    def label(self, face: int) -> Label:
        """What a face is called in its file: `.node`, `.mesh`, `.material` and `.parents`."""
        return self._labels[int(self._face_labels[face])]

    def matching(self, patterns: str | Sequence[str], *, option: str = "name") -> Flags:
        """(triangles,). The faces whose node, mesh, material or a parent node matches any of the patterns.

        `*` stands for any text and `?` for one letter; case is ignored.

        Raises:
            SettingsError: A pattern matches nothing. The message calls it by `option`, and lists the names present.
        """
        matches = matching_labels(self._labels, checked_patterns(option, patterns), option)
        return np.array(matches, np.bool_)[self._face_labels]

    def source_hash(self) -> str:
        """A hex digest of the triangles, the up axis and the unwalkable flags.

        It does not depend on names, on the order of faces or vertices, on the corner that a triangle starts at, or on
        how a concave face of the file was cut into triangles.
        """
        return _hash(self, self._faces) if self._fans is None else f"f{_hash(self, self._fans)}"

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle or a deep copy would make the arrays writable."""
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Level: {len(self._faces)} triangles, {len(self._vertices)} vertices, {self._up} up>"


def has_source_hash(level: Level, source_hash: str | None) -> bool:
    """Whether a mesh with this hash was baked from the level. Older files hashed the triangles as cut."""
    return source_hash == level.source_hash() or source_hash == _hash(level, level.faces)


def summed_hashes(hashes: Iterable[str]) -> str:
    """The source hash of a level, from those of its parts."""
    listed = list(hashes)
    total = sum(int(each[-16:], 16) for each in listed) % (1 << 64)
    return f"{'f' * any(len(each) > 16 for each in listed)}{total:016x}"


def _hash(level: Level, faces: Ints) -> str:
    from navbake.level.source_hash import hash_triangles  # Reading a level does not need numba.

    return hash_triangles(level.vertices, faces, level.unwalkable, level.up)


def labelled(level: Level, labels: Sequence[Label], face_labels: Ints) -> Level:
    """Sets the labels of a level that has just been made, and returns it."""
    level._labels, level._face_labels = labels, face_labels  # noqa: SLF001
    return level


def level_of(geometry: LabelledGeometry, up: Up, unwalkable: Flags, unread_shapes: tuple[str, ...] = ()) -> Level:
    level = Level(geometry.vertices, geometry.faces, up, unwalkable=unwalkable)
    level._fans = None if geometry.fans is None else checked_faces(geometry.fans, len(level.vertices))  # noqa: SLF001
    level._unread_shapes = unread_shapes  # noqa: SLF001
    return labelled(level, geometry.labels, geometry.face_labels)


def geometry_of(level: Level) -> LabelledGeometry:
    return LabelledGeometry(level.vertices, level.faces, labels_of(level), face_labels_of(level), level._fans)  # noqa: SLF001


def unread_shapes_of(level: Level) -> tuple[str, ...]:
    """The names of the collision shapes that its files hold and it lacks."""
    return level._unread_shapes  # noqa: SLF001


def labels_of(level: Level) -> Sequence[Label]:
    """A level's labels. Each is used by some face."""
    return level._labels  # noqa: SLF001


def face_labels_of(level: Level) -> Ints:
    """For each face, its index into `labels_of`."""
    return level._face_labels  # noqa: SLF001
