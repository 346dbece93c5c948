"""Finds collision geometry: glTF's physics shapes, and the names of Godot (import hints) and Unreal (hull prefixes)."""

import re
from collections.abc import Sequence

from navbake.level.names import Label, ObjLabel, ShapeLabel

_NODE_HINTS = ("occ", "occonly", "navmesh", "colonly", "convcolonly", "rigid", "col", "convcol", "vehicle", "wheel")
"""In the order that Godot tries them. It obeys the first that a node has, and reads the mesh's name only if none."""
_COLLISION_HINTS = ("col", "convcol", "colonly", "convcolonly")
_MESH_HINTS = ("col", "convcol")
_COPY_NUMBER = "0123456789._ "
_UNREAL_HULLS = ("UCX_", "UBX_", "USP_", "UCP_")
_HULL_NUMBERING = (r"_\d+(?=(\.\d+)?\Z)", r"(_\d+)?(\.\d+)?\Z")


def collision_names(labels: Sequence[Label]) -> list[str]:
    """The node and mesh names that mark collision geometry."""
    return sorted({name for name in map(_static_body, labels) if name is not None} | _hulls(labels))


def colliding(labels: Sequence[Label]) -> list[bool]:
    """For each label, whether the engine would collide with its faces.

    In Godot only shapes and marked meshes collide. In Unreal every mesh does, unless a collision hull replaces it.
    """
    is_body = [_static_body(label) is not None for label in labels]
    hulls, is_godot = _hulls(labels), any(is_body)
    nodes, meshes = _replaced_by_hulls(hulls, labels)

    def collides(label: Label, is_marked: bool) -> bool:
        own = _node_names(label)
        if any(_has_hint(name, "noimp") for name in (*own, *label.parents)) or "navmesh" in map(_node_hint, own):
            return False
        is_marked = is_marked or label.node in hulls or label.mesh in hulls
        return is_marked or not (is_godot or label.node in nodes or label.mesh in meshes)

    return list(map(collides, labels, is_body))


def is_navmesh(label: Label) -> bool:
    """Whether its node or its mesh is named as a finished navigation mesh."""
    return _has_hint(label.node, "navmesh") or _has_hint(label.mesh, "navmesh")


def _static_body(label: Label) -> str | None:
    """The name that makes it a static body, if it is one."""
    if isinstance(label, ShapeLabel):
        return label.node
    for name in _node_names(label):
        if hint := _node_hint(name):
            return name if hint in _COLLISION_HINTS else None
    return label.mesh if any(_has_hint(label.mesh, hint) for hint in _MESH_HINTS) else None


def _node_names(label: Label) -> tuple[str, ...]:
    return (label.node, label.mesh) if isinstance(label, ObjLabel) else (label.node,)


def _node_hint(name: str) -> str | None:
    return next((hint for hint in _NODE_HINTS if _has_hint(name, hint)), None)


def _has_hint(name: str, hint: str) -> bool:
    """Godot's test: "$col" anywhere, or "-col" or "_col" at the end, before the number that editors give a copy."""
    name = name.lower()
    return hint in name and (f"${hint}" in name or name.rstrip(_COPY_NUMBER).endswith((f"-{hint}", f"_{hint}")))


def _hulls(labels: Sequence[Label]) -> set[str]:
    return {name for label in labels for name in (label.node, label.mesh) if name.startswith(_UNREAL_HULLS)}


def _replaced_by_hulls(hulls: set[str], labels: Sequence[Label]) -> tuple[set[str], set[str]]:
    """The node names and mesh names that Unreal hulls replace. UCX_Wall_01 replaces Wall_01, or failing that Wall."""
    present = {label.node for label in labels} - {""}, {label.mesh for label in labels} - {""}
    replaced: tuple[set[str], set[str]] = set(), set()
    for hull in hulls:
        name = hull[4:]
        candidates = [name, *(re.sub(pattern, "", name) for pattern in _HULL_NUMBERING)]
        # A mesh may be shared by nodes that have no hull, so a node is looked for first.
        found = [(kind, candidate) for kind in (0, 1) for candidate in candidates if candidate in present[kind]]
        if found:
            replaced[found[0][0]].add(found[0][1])
    return replaced
