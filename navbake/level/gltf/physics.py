"""Reads the collision shapes of a glTF scene.

Godot writes OMI_physics_body with OMI_physics_shape; older versions put OMI_physics_shape or OMI_collider on the node.
The Khronos form is KHR_physics_rigid_bodies with KHR_implicit_shapes.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navbake.level.gltf import shapes
from navbake.level.gltf.accessors import Accessors
from navbake.level.gltf.json_object import GltfObject
from navbake.level.gltf.nodes import SceneNode, subtree
from navbake.level.gltf.primitive import Primitive, triangle_count
from navbake.level.labelled_geometry import LabelledGeometry, concatenated, transformed_copies
from navbake.level.names import Label, ShapeLabel
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Floats
from navbake.support.formatting import quoted_names
from navbake.support.warn import warn

_KHRONOS = "KHR_physics_rigid_bodies"
_FIXED_BODIES = ("static", "kinematic", "animatable")
_DEFAULT_NAME = re.compile(r"[_@]?CollisionShape3D[_@\d]*|")


class Collider(NamedTuple):
    node: SceneNode
    geometry: GltfObject
    """A shape; or, with no type, the Khronos reference to a mesh or a node."""
    is_khronos: bool

    @property
    def label(self) -> ShapeLabel:
        """Godot seldom names a shape, so it goes by the name of its body."""
        name, parents = self.node.json.name, self.node.parent_names
        if parents and _DEFAULT_NAME.fullmatch(name):
            return ShapeLabel(parents[-1], name, "", parents[:-1])
        return ShapeLabel(name, "", "", parents)


def find_colliders(root: GltfObject, nodes: dict[int, SceneNode]) -> list[Collider]:
    """Those that block and stay in place: no triggers, and none of a body that the simulation moves."""
    is_fixed: dict[int | None, bool] = {None: True}
    colliders = []
    for index, node in nodes.items():
        is_fixed[index] = _is_fixed(node.json, is_fixed[node.parent])
        if is_fixed[index] and (collider := _collider_of(root, node)):
            colliders.append(collider)
    return colliders


def read_colliders(
    root: GltfObject, colliders: list[Collider], accessors: Accessors, path: Path
) -> list[LabelledGeometry]:
    copies: dict[str, list[Collider]] = {}
    for collider in colliders:
        copies.setdefault(collider.geometry.path, []).append(collider)
    parts, skipped, triangles = [], [], 0
    for same in copies.values():
        if (shape := _triangles_of(root, same[0], accessors)) is None:
            skipped += [collider.label.node for collider in same]
            continue
        triangles += len(same) * len(shape[1])
        check_limit("triangles", triangles, same[0].node.json.description)
        parts.append(transformed_copies(*shape, [(each.label, each.node.world[None]) for each in same]))
    if skipped:
        warn(
            f"{path}: the collision shapes of {quoted_names(skipped, 5)} are left out, being endless or of a kind "
            "that the file does not describe. Make each a box or a mesh."
        )
    return parts


def _is_fixed(node: GltfObject, parent_is_fixed: bool) -> bool:
    """The nearest body above a collider decides."""
    if (body := node.extension(_KHRONOS)) and "motion" in body:
        return body.child("motion").flag("isKinematic")
    if body := node.extension("OMI_physics_body"):
        kind = body.child("motion").text("type", body.text("type", ""))
        return kind in _FIXED_BODIES if kind else parent_is_fixed
    return parent_is_fixed


def _collider_of(root: GltfObject, node: SceneNode) -> Collider | None:
    if (body := node.json.extension(_KHRONOS)) and "collider" in body:
        geometry = body.child("collider").child("geometry")
        if "shape" in geometry:
            geometry = geometry.entry("shape", root.child("extensions").child("KHR_implicit_shapes"), "shapes")
        return Collider(node, geometry, True)
    body = node.json.extension("OMI_physics_body")
    for owner, key, extension in (
        (body and body.child("collider"), "shape", "OMI_physics_shape"),
        (node.json.extension("OMI_physics_shape"), "shape", "OMI_physics_shape"),
        (node.json.extension("OMI_collider"), "collider", "OMI_collider"),
    ):
        if owner and owner.raw(key) not in (None, -1):  # A collider with no shape only groups its children.
            shape = owner.entry(key, root.child("extensions").child(extension), f"{key}s")
            return None if _parameters(shape).flag("isTrigger") else Collider(node, shape, False)
    return None


def _parameters(shape: GltfObject) -> GltfObject:
    """They are under the name of the type, or in older files beside it."""
    kind = shape.text("type", "")
    return shape.child(kind) if kind in shape else shape


def _triangles_of(root: GltfObject, collider: Collider, accessors: Accessors) -> shapes.Triangles | None:
    kind, given = collider.geometry.text("type", ""), _parameters(collider.geometry)
    if kind == "box":
        return shapes.box(np.abs(given.numbers("size", (1.0, 1.0, 1.0))))
    if kind == "sphere":
        return shapes.capsule(0, *[given.length("radius", 0.5)] * 2)
    if kind in ("capsule", "cylinder"):
        return _round_shape(kind, given, collider.is_khronos)
    if kind == "plane" and "sizeX" in given and "sizeZ" in given:
        return shapes.rectangle(given.length("sizeX", 0), given.length("sizeZ", 0))
    if "node" in given:
        below = subtree(root, given.reference("node", "nodes"))
        mesh = _joined([(node, matrix) for node, matrix in below if "mesh" in node], accessors)
    elif given.raw("mesh") not in (None, -1):
        mesh = _joined([(given, np.eye(4))], accessors)
    else:
        return None
    return mesh and (shapes.convex_hull(*mesh) if kind in ("convex", "hull") or given.flag("convexHull") else mesh)


def _round_shape(kind: str, given: GltfObject, is_khronos: bool) -> shapes.Triangles:
    """Godot gives a capsule one radius and its whole height. The specifications give the height between the caps."""
    radius = given.length("radius", 0.25 if is_khronos else 0.5)
    radii = given.length("radiusBottom", radius), given.length("radiusTop", radius)
    if kind == "cylinder":
        return shapes.cylinder(given.length("height", 0.5 if is_khronos else 2), *radii)
    if "radius" in given:
        return shapes.capsule(max(given.length("height", 2) - 2 * radius, 0), *radii)
    return shapes.capsule(given.length("height", 0.5 if is_khronos else 1), *radii)


def _joined(owners: list[tuple[GltfObject, Floats]], accessors: Accessors) -> shapes.Triangles | None:
    """The meshes that these objects refer to, each moved by its matrix. None if they hold no triangle."""
    parts, triangles = [], 0
    for owner, matrix in owners:
        for source in filter(triangle_count, owner.reference("mesh", "meshes").objects("primitives")):
            triangles += triangle_count(source)
            check_limit("triangles", triangles, owner.description)
            primitive = Primitive(source, accessors)
            vertices = primitive.attribute("POSITION", "VEC3")
            parts.append(transformed_copies(vertices, primitive.faces(len(vertices)), [(Label(), matrix[None])]))
    return concatenated(parts)[:2] if parts else None
