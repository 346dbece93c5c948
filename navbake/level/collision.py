"""The names by which Godot and Unreal mark collision geometry."""

import re
from collections.abc import Sequence

from navbake.level.names import Label

_GODOT_COLLISION = ("col", "convcol", "colonly", "convcolonly")
_GODOT_SUFFIX = re.compile(r"[-_$]([a-z]+)\Z")
_UNREAL_PREFIXES = ("UCX_", "UBX_", "USP_", "UCP_")


def collision_names(labels: Sequence[Label]) -> list[str]:
    """The node and mesh names that mark collision geometry."""
    names = {name for label in labels for name in (label.node, label.mesh)}
    return sorted(name for name in names if _suffix(name) in _GODOT_COLLISION or name.startswith(_UNREAL_PREFIXES))


def colliding(labels: Sequence[Label]) -> list[bool]:
    """Which labels the engine would collide with.

    In Godot, only what is marked. In Unreal every mesh collides, unless a hull stands in for it.
    """
    marked = set(collision_names(labels))
    is_godot = any(_suffix(name) in _GODOT_COLLISION for name in marked)
    nodes, meshes = _replaced(marked, labels)
    left_out = {name for name in {name for label in labels for name in label.names()} if _suffix(name) == "noimp"}

    def collides(label: Label) -> bool:
        own = label.node, label.mesh
        if not left_out.isdisjoint((*own, *label.parents)) or is_navmesh(label):
            return False
        return not marked.isdisjoint(own) or not (is_godot or label.node in nodes or label.mesh in meshes)

    return [collides(label) for label in labels]


def is_navmesh(label: Label) -> bool:
    """Whether Godot would take it for a finished mesh."""
    return "navmesh" in (_suffix(label.node), _suffix(label.mesh))


def _suffix(name: str) -> str:
    """As Godot reads it: the number that an editor adds to a copy does not count."""
    found = _GODOT_SUFFIX.search(name.rstrip("0123456789._ ")[-16:].lower())
    return found[1] if found else ""


def _replaced(marked: set[str], labels: Sequence[Label]) -> tuple[set[str], set[str]]:
    """The nodes and the meshes that hulls name. UCX_Wall_01 names Wall_01 if there is one, and otherwise Wall."""
    present = {label.node for label in labels} - {""}, {label.mesh for label in labels} - {""}
    replaced: tuple[set[str], set[str]] = set(), set()
    for hull in marked:
        if hull.startswith(_UNREAL_PREFIXES):
            name = hull[4:]
            choices = [name, *(re.sub(number, "", name) for number in (r"_\d+(?=(\.\d+)?\Z)", r"(_\d+)?(\.\d+)?\Z"))]
            # A mesh may be shared by nodes that have no hull, so a node is looked for first.
            found = [(kind, choice) for kind in (0, 1) for choice in choices if choice in present[kind]]
            if found:
                replaced[found[0][0]].add(found[0][1])
    return replaced
