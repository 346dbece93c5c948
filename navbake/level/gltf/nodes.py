"""Walks the scene of a glTF document, and works out where each node stands."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats
from navbake.errors import LevelError, NavbakeWarning
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.entry import Entry
from navbake.level.limits import check_limit

_IDENTITY = np.eye(4)
_PARTS = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


class Node(NamedTuple):
    entry: Entry
    world: Floats
    parents: tuple[str, ...]
    parent: int | None


def scene_nodes(root: Entry, path: Path) -> dict[int, Node]:
    """The nodes of the default scene by index, each after its parent."""
    nodes: dict[int, Node] = {}
    waiting: list[tuple[int, int | None, tuple[str, ...], int]]
    waiting = [(index, None, (), 1) for index in reversed(_top_nodes(root, path))]
    while waiting:
        index, parent, parents, depth = waiting.pop()
        entry = root.item("nodes", index)
        if index in nodes:
            raise _met_again(nodes, index, parent)
        check_limit("levels of nested nodes", depth, entry.title)
        world = _local_matrix(entry) if parent is None else nodes[parent].world @ _local_matrix(entry)
        nodes[index] = Node(entry, world, parents, parent)
        if children := entry.indices("children", "nodes"):
            above = (*parents, entry.name) if entry.name else parents
            waiting += [(child, index, above, depth + 1) for child in reversed(children)]
    if not root.items("scenes") and (missed := set(range(len(root.items("nodes")))) - set(nodes)):
        raise root.item("nodes", min(missed)).fault("it is in or under a cycle of nodes")
    return nodes


def instance_count(node: Entry) -> int:
    """As the file declares it, with no buffer read."""
    counts = {accessor.integer("count") for accessor in _instance_accessors(node).values()}
    if len(counts) > 1:
        raise node.fault("its instancing attributes differ in length")
    return counts.pop() if counts else 1


def instance_matrices(node: Node, accessors: Accessors) -> Floats:
    """(instances, 4, 4): where each copy of the node's mesh stands."""
    given = _instance_accessors(node.entry)
    if not given:
        return node.world[None]
    count = instance_count(node.entry)
    parts = [
        accessors.floats(given[name], f"VEC{len(default)}") if name in given else np.tile(default, (count, 1))
        for name, default in zip(map(str.upper, _PARTS), _PARTS.values(), strict=True)
    ]
    return node.world @ _composed(node.entry, *parts)


def _instance_accessors(node: Entry) -> dict[str, Entry]:
    instancing = node.extension("EXT_mesh_gpu_instancing")
    if instancing is None:
        return {}
    attributes = instancing.child("attributes")
    return {name: attributes.reference(name, "accessors") for name in attributes.keys()}


def _top_nodes(root: Entry, path: Path) -> list[int]:
    if "scene" in root:
        return root.reference("scene", "scenes").indices("nodes", "nodes")
    if scenes := root.children("scenes"):
        if len(scenes) > 1:
            message = f"{path}: none of its {len(scenes)} scenes is the default, so the first is used."
            warnings.warn(message, NavbakeWarning, stacklevel=1)
        return scenes[0].indices("nodes", "nodes")
    children = {child for node in root.children("nodes") for child in node.indices("children", "nodes")}
    return [index for index in range(len(root.items("nodes"))) if index not in children]


def _met_again(nodes: dict[int, Node], index: int, parent: int | None) -> LevelError:
    while parent is not None and parent != index:
        parent = nodes[parent].parent
    cause = "it is in the scene twice, but a node can have one parent"
    return nodes[index].entry.fault("it is its own ancestor, in a cycle of nodes" if parent == index else cause)


def _local_matrix(node: Entry) -> Floats:
    matrix = _IDENTITY
    if any(name in node for name in _PARTS):
        matrix = _composed(node, *(node.numbers(name, default)[None] for name, default in _PARTS.items()))[0]
    if "matrix" not in node:
        return matrix
    given = node.numbers("matrix", (0.0,) * 16).reshape(4, 4).T
    if np.abs(given[3] - _IDENTITY[3]).max() > 1e-4:
        raise node.fault("its matrix does not end its columns in 0, 0, 0 and 1, so it may be transposed")
    given[3] = _IDENTITY[3]
    if (given == _IDENTITY).all():
        return matrix
    if not (matrix == _IDENTITY).all() and not np.allclose(matrix, given, atol=1e-5):
        raise node.fault("its matrix disagrees with its translation, rotation and scale")
    return given


def _composed(node: Entry, translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    squared = (rotations * rotations).sum(axis=1)
    if not ((squared > 0.8) & (squared < 1.2)).all():
        raise node.fault("its rotation is not a unit quaternion")
    x, y, z, w = rotations.T
    turn = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    matrices = np.zeros((len(rotations), 4, 4))
    # Dividing by the square undoes the rounding of a quaternion that was stored in few digits.
    matrices[:, :3, :3] = (_IDENTITY[:3, :3] + (2 * np.array(turn) / squared).transpose(2, 0, 1)) * scales[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = translations, 1.0
    return matrices
