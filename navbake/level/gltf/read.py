"""Gathers the triangles of a glTF scene."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.buffers import Buffers
from navbake.level.gltf.document import open_document
from navbake.level.gltf.entry import Entry
from navbake.level.gltf.nodes import Node, instance_count, instance_matrices, scene_nodes
from navbake.level.gltf.pose import joint_matrices, morphed, skinned
from navbake.level.gltf.primitive import Primitive, triangle_count
from navbake.level.names import Label
from navbake.level.pieces import Piece, joined, placed
from navbake.level.size_limits import check_limit
from navbake.support.text_files import read_file


def read_gltf(path: Path) -> Piece:
    root, binary = open_document(read_file(path))
    nodes = scene_nodes(root, path)
    groups = _alike(nodes)
    if root.items("meshes") and not any("mesh" in node.entry for node in nodes.values()):
        raise LevelError("it has meshes, but no node of its default scene holds one. Export the scene that has them.")
    _check_size(groups)
    accessors = Accessors(Buffers(path.parent, binary))
    pieces = []
    for users in groups:
        try:
            pieces += _pieces(users, nodes, accessors)
        except LevelError as error:
            raise LevelError(f"in {users[0].entry.title}, {error}") from None
    return joined(pieces)


def _alike(nodes: dict[int, Node]) -> list[list[Node]]:
    """The nodes that have a mesh, grouped so that each mesh is read once for each pose."""
    groups = defaultdict(list)
    for index, node in nodes.items():
        if "mesh" in node.entry and instance_count(node.entry):
            has_own_pose = "skin" in node.entry or "weights" in node.entry
            groups[node.entry.integer("mesh"), index if has_own_pose else -1].append(node)
    return list(groups.values())


def _check_size(groups: list[list[Node]]) -> None:
    """A small file can ask for any number of copies, so they are counted before any is made."""
    triangles = meshes = 0
    for users in groups:
        primitives = users[0].entry.reference("mesh", "meshes").children("primitives")
        size = sum(map(triangle_count, primitives))
        for node in users:
            copies = instance_count(node.entry)
            triangles, meshes = triangles + copies * size, meshes + copies * len(primitives)
            check_limit("placed meshes", max(meshes, copies), node.entry.title)
            check_limit("triangles", triangles, node.entry.title)


def _pieces(users: list[Node], nodes: dict[int, Node], accessors: Accessors) -> list[Piece]:
    first = users[0].entry
    mesh = first.reference("mesh", "meshes")
    entries = [entry for entry in mesh.children("primitives") if triangle_count(entry)]
    placements = [instance_matrices(node, accessors) for node in users] if entries else []
    pieces = []
    for entry in entries:
        primitive = Primitive(entry, accessors)
        weighted: Entry = first if "weights" in first else mesh
        vertices = morphed(primitive.attribute("POSITION", "VEC3"), primitive, weighted, accessors)
        faces, matrices, material = primitive.faces(len(vertices)), placements, primitive.material
        if "skin" in first and "JOINTS_0" in primitive.attributes:
            joints = joint_matrices(first.reference("skin", "skins"), nodes, accessors)
            vertices, matrices = skinned(vertices, primitive, joints, accessors), [np.eye(4)[None]]
            faces = faces[:, ::-1] if np.linalg.det(joints[0]) < 0 else faces
        labels = [_label(node, mesh.name, material) for node in users]
        pieces.append(placed(vertices, faces, list(zip(labels, matrices, strict=True))))
    return pieces


def _label(node: Node, mesh: str, material: str) -> Label:
    """gltfpack moves the mesh of a named node to an unnamed child, which must still go by that name."""
    if node.entry.name or not node.parents:
        return Label(node.entry.name, mesh, material, node.parents)
    return Label(node.parents[-1], mesh, material, node.parents[:-1])
