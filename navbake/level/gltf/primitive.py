"""The vertices and triangles of one primitive of a glTF mesh.

It decodes Draco compression, and applies morph targets and skinning to put the mesh in the file's rest pose.
"""

import itertools
from functools import cached_property
from typing import Any

import numpy as np

from navbake.level.extras import import_extra
from navbake.level.gltf.accessors import Accessors, as_floats
from navbake.level.gltf.json_object import GltfObject
from navbake.level.gltf.nodes import SceneNode
from navbake.support.arrays import Floats, Ints, Longs

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def triangle_count(primitive: GltfObject) -> int:
    """The count that the file declares; no buffer is read. It is 0 for points, for lines, and with no POSITION."""
    mode, attributes = primitive.integer("mode", _TRIANGLES), primitive.child("attributes")
    if mode > _FAN:
        raise primitive.error(f"mode {mode} is not one of glTF's")
    if mode < _TRIANGLES or "POSITION" not in attributes:
        return 0
    owner, key = (primitive, "indices") if "indices" in primitive else (attributes, "POSITION")
    corners = owner.reference(key, "accessors").integer("count")
    if mode == _TRIANGLES and corners % 3:
        raise primitive.error(f"its {corners} corners do not make whole triangles")
    return corners // 3 if mode == _TRIANGLES else max(corners - 2, 0)


class Primitive:
    def __init__(self, primitive: GltfObject, accessors: Accessors) -> None:
        self.json, self._accessors = primitive, accessors
        self.attributes = primitive.child("attributes")
        position = self.attributes.reference("POSITION", "accessors")
        self._vertex_count = position.integer("count")
        # A file may hold an uncompressed fallback beside the Draco stream.
        self._draco = None if "bufferView" in position else primitive.extension("KHR_draco_mesh_compression")
        if not (self._draco or "bufferView" in position or "sparse" in position):
            raise position.error("it has no bufferView, so the positions are missing")

    @property
    def material(self) -> str:
        return self.json.reference("material", "materials").name if "material" in self.json else ""

    def attribute(self, name: str, kind: str) -> Floats:
        """A row for each vertex."""
        accessor = self.attributes.reference(name, "accessors")
        if self._draco and name in self._draco.child("attributes"):
            found = self._decoded.get_attribute_by_unique_id(self._draco.child("attributes").integer(name))
            if found is None or np.shape(found["data"])[1:] != (int(kind[-1]),):
                raise self._draco.error(f"the Draco data has no {name} of type {kind}")
            return as_floats(accessor, np.asarray(found["data"]))
        if self._draco and name == "POSITION":
            raise self._draco.error("it does not say which attribute is POSITION")
        rows = self._accessors.floats(accessor, kind)
        if len(rows) != self._vertex_count:
            raise accessor.error(f"it has {len(rows)} rows for {self._vertex_count} vertices")
        return rows

    def faces(self, vertex_count: int) -> Ints:
        mode = self.json.integer("mode", _TRIANGLES)
        if self._draco:
            corners, mode = np.asarray(self._decoded.faces, np.int64).ravel(), _TRIANGLES
        elif "indices" in self.json:
            accessor = self.json.reference("indices", "accessors")
            if "bufferView" not in accessor and "sparse" not in accessor:
                raise accessor.error("it has no bufferView, so the indices are missing")
            corners = self._accessors.indices(accessor)
        else:
            corners = np.arange(vertex_count)
        outside = (corners < 0) | (corners >= vertex_count)
        if outside.any():
            raise self.json.error(f"vertex index {corners[outside][0]} is out of range; it has {vertex_count} vertices")
        return _triangles(corners, mode).astype(np.int32)

    @cached_property
    def _decoded(self) -> Any:
        assert self._draco
        draco = import_extra("DracoPy", "draco", "Draco compression")
        stream = bytes(self._accessors.buffers.view(self._draco.reference("bufferView", "bufferViews")))
        try:
            mesh = draco.decode(stream)
            count = len(mesh.faces)
        except Exception as error:  # DracoPy's errors share no base.
            raise self.json.error(f"its Draco data is damaged ({error})") from None
        if count > (declared := triangle_count(self.json)) and "indices" in self.json:
            raise self.json.error(f"its Draco data holds {count} triangles, where it declares {declared}")
        return mesh


def _triangles(corners: Longs, mode: int) -> Longs:
    if mode == _TRIANGLES:
        return corners.reshape(-1, 3)
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    if mode == _STRIP:
        triangles[1::2] = triangles[1::2, [0, 2, 1]]
    else:
        triangles[:, 0] = corners[0]
    return triangles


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
