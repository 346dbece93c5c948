"""Reads the triangles of a glTF scene."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.buffers import Buffers, note_side_files
from navbake.level.gltf.container import open_document
from navbake.level.gltf.json_object import GltfObject
from navbake.level.gltf.nodes import SceneNode, instance_count, instance_matrices, scene_nodes
from navbake.level.gltf.physics import Collider, find_colliders, read_colliders
from navbake.level.gltf.primitive import Primitive, joint_matrices, morphed, skinned, triangle_count
from navbake.level.labelled_geometry import LabelledGeometry, LevelFile, concatenated, transformed_copies
from navbake.level.names import Label
from navbake.level.size_limits import check_limit
from navbake.support.text_files import read_file


def read_gltf(path: Path) -> LabelledGeometry:
    return read_gltf_level(path, with_shapes=False).geometry


def read_gltf_level(path: Path, with_shapes: bool) -> LevelFile:
    """The meshes. The collision shapes are added to them, or else only named."""
    root, binary = open_document(read_file(path))
    note_side_files(root, path.parent)
    nodes = scene_nodes(root, path)
    groups = _group_by_mesh(nodes)
    colliders = _colliders(root, nodes, with_shapes)
    if colliders and not groups and not with_shapes:
        raise LevelError("it holds only collision shapes. To bake them, use collision_only (--collision-only).")
    if root.array("meshes") and not colliders and not any("mesh" in node.json for node in nodes.values()):
        raise LevelError("it has meshes, but no node of its default scene holds one. Export the scene that has them.")
    _check_size(groups)
    accessors = Accessors(Buffers(path.parent, binary))
    parts = []
    for group in groups:
        try:
            parts += _read_group(group, nodes, accessors)
        except LevelError as error:
            raise LevelError(f"in {group[0].json.description}, {error}") from None
    if with_shapes:
        return LevelFile(concatenated(parts + read_colliders(root, colliders, accessors, path)))
    return LevelFile(concatenated(parts), tuple(collider.label.node for collider in colliders))


def _colliders(root: GltfObject, nodes: dict[int, SceneNode], are_needed: bool) -> list[Collider]:
    """A fault in the physics does not stop a bake that has no use for it."""
    try:
        return find_colliders(root, nodes)
    except LevelError:
        if are_needed:
            raise
        return []


def _group_by_mesh(nodes: dict[int, SceneNode]) -> list[list[SceneNode]]:
    """The nodes that have a mesh, grouped so that each mesh is read once for each pose."""
    groups = defaultdict(list)
    for index, node in nodes.items():
        if "mesh" in node.json and instance_count(node.json):
            has_own_pose = "skin" in node.json or "weights" in node.json
            groups[node.json.integer("mesh"), index if has_own_pose else -1].append(node)
    return list(groups.values())


def _check_size(groups: list[list[SceneNode]]) -> None:
    """Checks the limits before any mesh is read, because a small file can ask for any number of instances."""
    triangles = meshes = 0
    for group in groups:
        primitives = group[0].json.reference("mesh", "meshes").objects("primitives")
        size = sum(map(triangle_count, primitives))
        for node in group:
            copies = instance_count(node.json)
            triangles, meshes = triangles + copies * size, meshes + copies * len(primitives)
            check_limit("placed meshes", max(meshes, copies), node.json.description)
            check_limit("triangles", triangles, node.json.description)


def _read_group(group: list[SceneNode], nodes: dict[int, SceneNode], accessors: Accessors) -> list[LabelledGeometry]:
    first = group[0].json
    mesh = first.reference("mesh", "meshes")
    sources = [source for source in mesh.objects("primitives") if triangle_count(source)]
    worlds = [instance_matrices(node, accessors) for node in group] if sources else []
    parts = []
    for source in sources:
        primitive = Primitive(source, accessors)
        weights_owner = first if "weights" in first else mesh
        vertices = morphed(primitive.attribute("POSITION", "VEC3"), primitive, weights_owner, accessors)
        faces, matrices, material = primitive.faces(len(vertices)), worlds, primitive.material
        if "skin" in first and "JOINTS_0" in primitive.attributes:
            joints = joint_matrices(first.reference("skin", "skins"), nodes, accessors)
            vertices, matrices = skinned(vertices, primitive, joints, accessors), [np.eye(4)[None]]
            faces = faces[:, ::-1] if np.linalg.det(joints[0]) < 0 else faces
        labels = [_label(node, mesh.name, material) for node in group]
        parts.append(transformed_copies(vertices, faces, list(zip(labels, matrices, strict=True))))
    return parts


def _label(node: SceneNode, mesh: str, material: str) -> Label:
    """An unnamed node takes its parent's name, because gltfpack moves a named node's mesh to an unnamed child."""
    if node.json.name or not node.parent_names:
        return Label(node.json.name, mesh, material, node.parent_names)
    return Label(node.parent_names[-1], mesh, material, node.parent_names[:-1])
