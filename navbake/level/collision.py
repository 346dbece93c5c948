"""Finds collision geometry by the naming conventions of Godot (import hints) and Unreal (hull prefixes)."""

import re
from collections.abc import Sequence

from navbake.level.names import Label, all_names

_GODOT_HINTS = ("col", "convcol", "colonly", "convcolonly")
_GODOT_SUFFIX = re.compile(r"[-_$]([a-z]+)\Z")
_UNREAL_HULLS = ("UCX_", "UBX_", "USP_", "UCP_")
_HULL_NUMBERING = (r"_\d+(?=(\.\d+)?\Z)", r"(_\d+)?(\.\d+)?\Z")


def collision_names(labels: Sequence[Label]) -> list[str]:
    """The node and mesh names that mark collision geometry."""
    names = {name for label in labels for name in (label.node, label.mesh)}
    return sorted(name for name in names if _godot_suffix(name) in _GODOT_HINTS or name.startswith(_UNREAL_HULLS))


def colliding(labels: Sequence[Label]) -> list[bool]:
    """For each label, whether the engine would collide with its faces.

    In Godot only marked meshes collide. In Unreal every mesh does, unless a collision hull replaces it.
    """
    marked = set(collision_names(labels))
    is_godot = any(_godot_suffix(name) in _GODOT_HINTS for name in marked)
    nodes, meshes = _replaced_by_hulls(marked, labels)
    not_imported = {name for name in all_names(labels) if _godot_suffix(name) == "noimp"}

    def collides(label: Label) -> bool:
        own = label.node, label.mesh
        if not not_imported.isdisjoint((*own, *label.parents)) or is_navmesh(label):
            return False
        return not marked.isdisjoint(own) or not (is_godot or label.node in nodes or label.mesh in meshes)

    return [collides(label) for label in labels]


def is_navmesh(label: Label) -> bool:
    """Whether Godot would import it as a navigation mesh."""
    return "navmesh" in (_godot_suffix(label.node), _godot_suffix(label.mesh))


def _godot_suffix(name: str) -> str:
    """The import hint, such as "col" of "Wall-col.001". Godot ignores the number that editors give a copy."""
    found = _GODOT_SUFFIX.search(name.rstrip("0123456789._ ")[-16:].lower())
    return found[1] if found else ""


def _replaced_by_hulls(marked: set[str], labels: Sequence[Label]) -> tuple[set[str], set[str]]:
    """The node names and mesh names that Unreal hulls replace. UCX_Wall_01 replaces Wall_01, or failing that Wall."""
    present = {label.node for label in labels} - {""}, {label.mesh for label in labels} - {""}
    replaced: tuple[set[str], set[str]] = set(), set()
    for hull in marked:
        if hull.startswith(_UNREAL_HULLS):
            name = hull[4:]
            candidates = [name, *(re.sub(pattern, "", name) for pattern in _HULL_NUMBERING)]
            # A mesh may be shared by nodes that have no hull, so a node is looked for first.
            found = [(kind, candidate) for kind in (0, 1) for candidate in candidates if candidate in present[kind]]
            if found:
                replaced[found[0][0]].add(found[0][1])
    return replaced
