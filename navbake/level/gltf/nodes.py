"""Walks the scene graph of a glTF file, and computes each node's world matrix."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from navbake.errors import LevelError
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.json_object import GltfObject
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Floats
from navbake.support.warn import warn

_IDENTITY = np.eye(4)
_TRS = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
"""The parts of a node's transform, with their defaults."""


class SceneNode(NamedTuple):
    json: GltfObject
    world: Floats
    parent_names: tuple[str, ...]
    parent: int | None


def scene_nodes(root: GltfObject, path: Path) -> dict[int, SceneNode]:
    """The nodes of the default scene by index, each after its parent."""
    nodes: dict[int, SceneNode] = {}
    stack: list[tuple[int, int | None, tuple[str, ...], int]]
    stack = [(index, None, (), 1) for index in reversed(_root_nodes(root, path))]
    while stack:
        index, parent, parent_names, depth = stack.pop()
        node = root.object_at("nodes", index)
        if index in nodes:
            raise _repeated_node_error(nodes, index, parent)
        check_limit("levels of nested nodes", depth, node.description)
        world = _local_matrix(node) if parent is None else nodes[parent].world @ _local_matrix(node)
        nodes[index] = SceneNode(node, world, parent_names, parent)
        if children := node.indices("children", "nodes"):
            above = (*parent_names, node.name) if node.name else parent_names
            stack += [(child, index, above, depth + 1) for child in reversed(children)]
    _check_no_cycle(root, [index for index in range(len(root.array("nodes"))) if index not in nodes])
    return nodes


def subtree(root: GltfObject, top: GltfObject) -> list[tuple[GltfObject, Floats]]:
    """A node and all under it, each with its matrix in that node's frame. They need not be in the scene."""
    found = [(top, _IDENTITY)]
    for node, matrix in found:
        children = [root.object_at("nodes", index) for index in node.indices("children", "nodes")]
        found += [(child, matrix @ _local_matrix(child)) for child in children]
        if len(found) > len(root.array("nodes")):
            raise top.error("a node is under it twice, but a node can have one parent")
    return found


def instance_count(node: GltfObject) -> int:
    """The copies of the node's mesh: 1, or what EXT_mesh_gpu_instancing declares. No buffer is read."""
    counts = {accessor.integer("count") for accessor in _instance_accessors(node).values()}
    if len(counts) > 1:
        raise node.error("its instancing attributes differ in length")
    return counts.pop() if counts else 1


def instance_matrices(node: SceneNode, accessors: Accessors) -> Floats:
    """(instances, 4, 4): the world matrix of each copy of the node's mesh."""
    given = _instance_accessors(node.json)
    if not given:
        return node.world[None]
    count = instance_count(node.json)
    trs = [
        accessors.floats(given[name], f"VEC{len(default)}") if name in given else np.tile(default, (count, 1))
        for name, default in zip(map(str.upper, _TRS), _TRS.values(), strict=True)
    ]
    matrices = np.tile(_IDENTITY, (count, 1, 1))
    matrices[:, :3] = _trs_matrix(node.json, *(rows.T for rows in trs)).transpose(2, 0, 1)
    return node.world @ matrices


def _instance_accessors(node: GltfObject) -> dict[str, GltfObject]:
    instancing = node.extension("EXT_mesh_gpu_instancing")
    if instancing is None:
        return {}
    attributes = instancing.child("attributes")
    return {name: attributes.reference(name, "accessors") for name in attributes.keys()}


def _root_nodes(root: GltfObject, path: Path) -> list[int]:
    if "scene" in root:
        return root.reference("scene", "scenes").indices("nodes", "nodes")
    if scenes := root.objects("scenes"):
        if len(scenes) > 1:
            warn(f"{path}: none of its {len(scenes)} scenes is the default, so the first is used.")
        return scenes[0].indices("nodes", "nodes")
    children = {child for node in root.objects("nodes") for child in node.indices("children", "nodes")}
    return [index for index in range(len(root.array("nodes"))) if index not in children]


def _check_no_cycle(root: GltfObject, outside_scene: list[int]) -> None:
    """Kahn's topological sort. A cycle has no root, so the scene would silently leave out its meshes."""
    children = {index: root.object_at("nodes", index).indices("children", "nodes") for index in outside_scene}
    parent_counts = Counter(child for below in children.values() for child in below)
    roots = [index for index in outside_scene if not parent_counts[index]]
    while roots:
        for child in children.pop(roots.pop()):
            parent_counts[child] -= 1
            if child in children and not parent_counts[child]:
                roots.append(child)
    if children:
        raise root.object_at("nodes", min(children)).error("it is in or under a cycle of nodes")


def _repeated_node_error(nodes: dict[int, SceneNode], index: int, parent: int | None) -> LevelError:
    while parent is not None and parent != index:
        parent = nodes[parent].parent
    cause = "it is in the scene twice, but a node can have one parent"
    return nodes[index].json.error("it is its own ancestor, in a cycle of nodes" if parent == index else cause)


def _local_matrix(node: GltfObject) -> Floats:
    matrix = _IDENTITY.copy()
    if any(name in node for name in _TRS):
        matrix[:3] = _trs_matrix(node, *(node.numbers(name, default).tolist() for name, default in _TRS.items()))
    if "matrix" not in node:
        return matrix
    given = node.numbers("matrix", (0.0,) * 16).reshape(4, 4).T
    if np.abs(given[3] - _IDENTITY[3]).max() > 1e-4:
        raise node.error("its matrix does not end its columns in 0, 0, 0 and 1, so it may be transposed")
    given[3] = _IDENTITY[3]
    if (given == _IDENTITY).all():
        return matrix
    if not (matrix == _IDENTITY).all() and not np.allclose(matrix, given, atol=1e-5):
        raise node.error("its matrix disagrees with its translation, rotation and scale")
    return given


def _trs_matrix(node: GltfObject, translation: Any, rotation: Any, scale: Any) -> Floats:
    """The top three rows of translation @ rotation @ scale. Components that are arrays give (3, 4, instances)."""
    (x, y, z, w), (sx, sy, sz) = rotation, scale
    squared = x * x + y * y + z * z + w * w
    if np.count_nonzero(abs(squared - 1) > 0.2):
        raise node.error("its rotation is not a unit quaternion")
    two = 2 / squared  # Normalises a quaternion that was stored with few digits.
    return np.array(
        [
            [(1 - two * (y * y + z * z)) * sx, two * (x * y - z * w) * sy, two * (x * z + y * w) * sz, translation[0]],
            [two * (x * y + z * w) * sx, (1 - two * (x * x + z * z)) * sy, two * (y * z - x * w) * sz, translation[1]],
            [two * (x * z - y * w) * sx, two * (y * z + x * w) * sy, (1 - two * (x * x + y * y)) * sz, translation[2]],
        ]
    )
