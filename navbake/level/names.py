"""Labels, which hold the names that faces had in their files."""

from collections.abc import Sequence
from typing import NamedTuple


class Label(NamedTuple):
    """The names that some triangles share. A name that the file does not give is empty."""

    node: str = ""
    """The glTF or COLLADA node, or the OBJ object."""
    mesh: str = ""
    """The glTF or COLLADA mesh, or the OBJ group."""
    material: str = ""
    parents: tuple[str, ...] = ()
    """The named nodes above this one, outermost first; or the groups of an OBJ line that lists several."""

    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.node, self.mesh, self.material, *self.parents)))


class ObjLabel(Label):
    """A label from an OBJ file. An engine makes a node of a group, as of an object."""

    __slots__ = ()


class ShapeLabel(Label):
    """The label of a collision shape, which is no visible mesh."""

    __slots__ = ()


def all_names(labels: Sequence[Label]) -> set[str]:
    return {name for label in labels for name in label.names()}
