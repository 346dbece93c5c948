"""Applies morph targets and skinning, to put a mesh in the file's rest pose."""

import itertools

import numpy as np

from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.json_object import GltfObject
from navbake.level.gltf.nodes import SceneNode
from navbake.level.gltf.primitive import Primitive
from navbake.support.arrays import Floats


def morphed(vertices: Floats, primitive: Primitive, weights_owner: GltfObject, accessors: Accessors) -> Floats:
    """Adds the weighted morph targets. `weights_owner` is the node or the mesh that holds the weights."""
    targets = primitive.json.objects("targets")
    if not targets or not weights_owner.array("weights"):
        return vertices
    for target, weight in zip(targets, weights_owner.numbers("weights", (0.0,) * len(targets)), strict=True):
        if weight and "POSITION" in target:
            displacements = accessors.floats(target.reference("POSITION", "accessors"), "VEC3")
            if len(displacements) != len(vertices):
                raise target.error(f"it has {len(displacements)} rows for {len(vertices)} vertices")
            accessors.buffers.reserve(vertices.nbytes, target)
            vertices = vertices + weight * displacements
    return vertices


def joint_matrices(skin: GltfObject, nodes: dict[int, SceneNode], accessors: Accessors) -> Floats:
    """(joints, 4, 4), from the mesh's own frame to the level's."""
    joints = skin.indices("joints", "nodes")
    if not joints or not all(joint in nodes for joint in joints):
        raise skin.error("its joints are not all in the scene")
    worlds = np.array([nodes[joint].world for joint in joints])
    if "inverseBindMatrices" not in skin:
        return worlds
    inverses = accessors.floats(skin.reference("inverseBindMatrices", "accessors"), "MAT4")
    if len(inverses) < len(joints):
        raise skin.error(f"it has {len(inverses)} inverse bind matrices for {len(joints)} joints")
    return worlds @ inverses[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)


def skinned(vertices: Floats, primitive: Primitive, matrices: Floats, accessors: Accessors) -> Floats:
    """Linear blend skinning, into the level's frame. By the specification, the node's own transform is ignored."""
    blended, total = np.zeros_like(vertices), np.zeros((len(vertices), 1))
    for number in itertools.takewhile(lambda number: f"JOINTS_{number}" in primitive.attributes, itertools.count()):
        joints, weights = (primitive.attribute(f"{name}_{number}", "VEC4") for name in ("JOINTS", "WEIGHTS"))
        if not len(joints) == len(weights) == len(vertices) or ((joints < 0) | (joints >= len(matrices))).any():
            raise primitive.json.error(f"JOINTS_{number} does not fit its vertices and {len(matrices)} joints")
        accessors.buffers.reserve(4 * vertices.nbytes, primitive.json)
        for joint, weight in zip(joints.T.astype(np.intp), weights.T[:, :, None], strict=True):
            blended += weight * (np.einsum("vij,vj->vi", matrices[joint, :3, :3], vertices) + matrices[joint, :3, 3])
            total += weight
    if not (total > 0).all():
        raise primitive.json.error("it is skinned, but has a vertex with no weights")
    return blended / total
