"""Walks the scene of a glTF document, and works out where each node stands."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from navbake.errors import LevelError, NavbakeWarning
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.entry import Entry
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Floats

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
    _check_no_cycle(root, [index for index in range(len(root.items("nodes"))) if index not in nodes])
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
    matrices = np.tile(_IDENTITY, (count, 1, 1))
    matrices[:, :3] = _composed(node.entry, *(part.T for part in parts)).transpose(2, 0, 1)
    return node.world @ matrices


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


def _check_no_cycle(root: Entry, missed: list[int]) -> None:
    """A cycle has no top node, so a scene may leave it out, with all the meshes under it."""
    children = {index: root.item("nodes", index).indices("children", "nodes") for index in missed}
    parent_counts = Counter(child for below in children.values() for child in below)
    free = [index for index in missed if not parent_counts[index]]
    while free:
        for child in children.pop(free.pop()):
            parent_counts[child] -= 1
            if child in children and not parent_counts[child]:
                free.append(child)
    if children:
        raise root.item("nodes", min(children)).fault("it is in or under a cycle of nodes")


def _met_again(nodes: dict[int, Node], index: int, parent: int | None) -> LevelError:
    while parent is not None and parent != index:
        parent = nodes[parent].parent
    cause = "it is in the scene twice, but a node can have one parent"
    return nodes[index].entry.fault("it is its own ancestor, in a cycle of nodes" if parent == index else cause)


def _local_matrix(node: Entry) -> Floats:
    matrix = _IDENTITY.copy()
    if any(name in node for name in _PARTS):
        matrix[:3] = _composed(node, *(node.numbers(name, default).tolist() for name, default in _PARTS.items()))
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


def _composed(node: Entry, translation: Any, rotation: Any, scale: Any) -> Floats:
    """The top three rows of a matrix. Each component is a float, or an array of them for (3, 4, instances)."""
    (x, y, z, w), (sx, sy, sz) = rotation, scale
    squared = x * x + y * y + z * z + w * w
    if np.count_nonzero(abs(squared - 1) > 0.2):
        raise node.fault("its rotation is not a unit quaternion")
    two = 2 / squared  # This undoes the rounding of a quaternion that was stored in few digits.
    return np.array(
        [
            [(1 - two * (y * y + z * z)) * sx, two * (x * y - z * w) * sy, two * (x * z + y * w) * sz, translation[0]],
            [two * (x * y + z * w) * sx, (1 - two * (x * x + z * z)) * sy, two * (y * z - x * w) * sz, translation[1]],
            [two * (x * z - y * w) * sx, two * (y * z + x * w) * sy, (1 - two * (x * x + y * y)) * sz, translation[2]],
        ]
    )
