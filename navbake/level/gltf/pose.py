"""Puts a mesh with morph targets or a skin in the pose that the file rests in."""

import itertools

import numpy as np

from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.entry import Entry
from navbake.level.gltf.nodes import Node
from navbake.level.gltf.primitive import Primitive
from navbake.support.arrays import Floats


def morphed(vertices: Floats, primitive: Primitive, weighted: Entry, accessors: Accessors) -> Floats:
    """`weighted` is the node or mesh that holds the weights."""
    targets = primitive.entry.children("targets")
    if not targets or not weighted.items("weights"):
        return vertices
    for target, weight in zip(targets, weighted.numbers("weights", (0.0,) * len(targets)), strict=True):
        if weight and "POSITION" in target:
            shifts = accessors.floats(target.reference("POSITION", "accessors"), "VEC3")
            if len(shifts) != len(vertices):
                raise target.fault(f"it has {len(shifts)} rows for {len(vertices)} vertices")
            accessors.buffers.spend(vertices.nbytes, target)
            vertices = vertices + weight * shifts
    return vertices


def joint_matrices(skin: Entry, nodes: dict[int, Node], accessors: Accessors) -> Floats:
    """(joints, 4, 4), from the mesh's own frame to the level's."""
    joints = skin.indices("joints", "nodes")
    if not joints or not all(joint in nodes for joint in joints):
        raise skin.fault("its joints are not all in the scene")
    worlds = np.array([nodes[joint].world for joint in joints])
    if "inverseBindMatrices" not in skin:
        return worlds
    inverses = accessors.floats(skin.reference("inverseBindMatrices", "accessors"), "MAT4")
    if len(inverses) < len(joints):
        raise skin.fault(f"it has {len(inverses)} inverse bind matrices for {len(joints)} joints")
    return worlds @ inverses[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)


def skinned(vertices: Floats, primitive: Primitive, matrices: Floats, accessors: Accessors) -> Floats:
    """The vertices in the level's frame. The joints place them; the transform of their own node does not count."""
    moved, total = np.zeros_like(vertices), np.zeros((len(vertices), 1))
    for number in itertools.takewhile(lambda number: f"JOINTS_{number}" in primitive.attributes, itertools.count()):
        joints, weights = (primitive.attribute(f"{name}_{number}", "VEC4") for name in ("JOINTS", "WEIGHTS"))
        if not len(joints) == len(weights) == len(vertices) or ((joints < 0) | (joints >= len(matrices))).any():
            raise primitive.entry.fault(f"JOINTS_{number} does not fit its vertices and {len(matrices)} joints")
        accessors.buffers.spend(4 * vertices.nbytes, primitive.entry)
        for joint, weight in zip(joints.T.astype(np.intp), weights.T[:, :, None], strict=True):
            moved += weight * (np.einsum("vij,vj->vi", matrices[joint, :3, :3], vertices) + matrices[joint, :3, 3])
            total += weight
    if not (total > 0).all():
        raise primitive.entry.fault("it is skinned, but has a vertex with no weights")
    return moved / total
