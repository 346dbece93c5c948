"""Reads the triangles of a COLLADA scene."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from navbake.errors import LevelError
from navbake.level.collada.elements import describe, tag_of
from navbake.level.collada.meshes import simplify_mesh
from navbake.level.collada.transforms import pop_transform
from navbake.level.extras import import_extra
from navbake.level.labelled_geometry import LabelledGeometry, concatenated, transformed_copies
from navbake.level.names import Label
from navbake.level.size_limits import check_limit
from navbake.level.triangulate import triangulated
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints
from navbake.support.text_files import plain_text, read_file
from navbake.support.warn import warn

_NOT_GEOMETRY = re.compile(
    r"library_(images|effects|materials|animations|cameras|lights)|bind_material|instance_(camera|light)|extra"
)
_UNSUPPORTED = {"ph": "faces with holes", "skew": "skewed nodes", "instance_controller": "skinned or morphed meshes"}


def read_collada(path: Path, up: Up, scale: float) -> LabelledGeometry:
    """The coordinates as written. `up` and `scale` serve only to warn if the file declares otherwise."""
    collada = import_extra("collada", "collada", "COLLADA")
    root = _parsed(plain_text(read_file(path)))
    materials = _material_names(root)
    _keep_geometry(root)
    positions = {
        geometry.get("id"): _read_from(geometry, simplify_mesh, mesh)
        for geometry in root.iterfind(".//{*}geometry")
        for mesh in geometry.findall("{*}mesh")
    }
    matrices = _node_matrices(root)
    document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
    roots = (document.scene or document.scenes[0]).nodes if document.scenes else []
    sizes: dict[int, tuple[int, int]] = {}
    check_limit("placed meshes", sum(_subtree_size(node, sizes, 1)[0] for node in roots))
    check_limit("triangles", sum(_subtree_size(node, sizes, 1)[1] for node in roots))
    instances: dict[tuple[str, Any], list[tuple[Label, Floats]]] = defaultdict(list)
    for geometry_id, primitive, label, world in _instances(roots, materials, matrices):
        instances[geometry_id, primitive].append((label, world[None]))
    parts = []
    for (geometry_id, primitive), copies in instances.items():
        faces, fans = _triangles(positions[geometry_id], primitive, copies[0][0])
        parts.append(transformed_copies(positions[geometry_id], faces, copies, fans))
    scene = concatenated(parts)
    _warn_of_axis_and_unit(path, root, up, scale)
    return scene


def _parsed(text: str) -> Element:
    if "<!ENTITY" in text:  # They can expand without bound, and no exporter writes them.
        raise LevelError("it declares XML entities, which navbake does not read. Export it again.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise LevelError(f"its XML is cut off or damaged ({error}). Export it again.") from None
    if tag_of(root) != "COLLADA":
        raise LevelError("it is XML, but not COLLADA. Export it again.")
    return root


def _material_names(root: Element) -> dict[tuple[str, str], str]:
    """Material names by (instance, symbol). Numbers each instance in its `sid`, to find it again after pycollada."""
    names = {f"#{each.get('id')}": each.get("name") for each in root.iterfind("{*}library_materials/{*}material")}
    bindings = {}
    for number, instance in enumerate(root.iterfind(".//{*}instance_geometry")):
        instance.set("sid", str(number))
        for binding in instance.iterfind(".//{*}instance_material"):
            target = binding.get("target", "")
            bindings[str(number), binding.get("symbol", "")] = names.get(target) or target.lstrip("#")
    return bindings


def _keep_geometry(root: Element) -> None:
    """Removes textures, cameras and the like, so that pycollada can object only to the geometry."""
    for parent in list(root.iter()):
        tag = tag_of(parent)
        if tag in _UNSUPPORTED:
            raise LevelError(f"it has {_UNSUPPORTED[tag]} (<{tag}>), which cannot be read. Export it as glTF.")
        parent[:] = [child for child in parent if not _NOT_GEOMETRY.fullmatch(tag_of(child))]


def _node_matrices(root: Element) -> list[Floats]:
    """The local matrix of each node. Writes its index in the node's `sid`, to find it again after pycollada."""
    nodes = root.findall(".//{*}node")
    matrices = [_read_from(node, pop_transform, node) for node in nodes]
    for number, node in enumerate(nodes):
        node.set("sid", str(number))
    return matrices


def _read_from(owner: Element, read: Callable[[Element], Floats], element: Element) -> Floats:
    try:
        return read(element)
    except LevelError as error:
        raise LevelError(f"{describe(owner)}: {error}. Export it again, as COLLADA or glTF.") from None


def _face_primitives(instance: Any) -> list[Any]:
    primitives = instance.geometry.primitives if hasattr(instance, "geometry") else []
    return [primitive for primitive in primitives if len(primitive)]


def _subtree_size(node: Any, cache: dict[int, tuple[int, int]], depth: int) -> tuple[int, int]:
    """The counts of nodes and triangles from here down. Cached, because nested instances multiply exponentially."""
    check_limit("levels of nested nodes", depth)
    if id(node) not in cache:
        below = [_subtree_size(child, cache, depth + 1) for child in getattr(node, "children", ())]
        for primitive in _face_primitives(node):
            below.append((1, primitive.vertex_index.size - 2 * len(primitive)))
        cache[id(node)] = 1 + sum(size[0] for size in below), sum(size[1] for size in below)
    return cache[id(node)]


def _instances(
    roots: list[Any], materials: dict[tuple[str, str], str], matrices: list[Floats]
) -> Iterator[tuple[str, Any, Label, Floats]]:
    """Walks the scene depth first, and yields (geometry id, primitive, label, world matrix)."""
    stack: list[tuple[Any, tuple[str, ...], Floats]] = [(node, (), np.eye(4)) for node in reversed(roots)]
    while stack:
        node, names, world = stack.pop()
        if hasattr(node, "children"):
            element = getattr(node, "node", node).xmlnode
            name = element.get("name") or element.get("id")
            path = (*names, name) if name else names
            node_world = world @ matrices[int(element.get("sid"))]
            stack += [(child, path, node_world) for child in reversed(node.children)]
        for primitive in _face_primitives(node):
            material = materials.get((node.xmlnode.get("sid"), primitive.material), primitive.material or "")
            mesh = node.geometry.name or node.geometry.id
            yield node.geometry.id, primitive, Label(names[-1] if names else "", mesh, material, names[:-1]), world


def _triangles(vertices: Floats, primitive: Any, label: Label) -> tuple[Ints, Ints | None]:
    corners = primitive.vertex_index.ravel().astype(np.int32)
    sizes = np.asarray(getattr(primitive, "vcounts", np.full(len(primitive), 3)), np.int64)
    if sizes.min() < 3 or sizes.sum() != len(corners):
        raise LevelError(f"mesh {label.mesh!r} has a face that is cut short. Export the file again.")
    return triangulated(vertices, corners, sizes, lambda face: f"mesh {label.mesh!r}, face {face}")


def _warn_of_axis_and_unit(path: Path, root: Element, up: Up, scale: float) -> None:
    axis = root.findtext("{*}asset/{*}up_axis", up).strip()[:1].lower()
    if axis != up:
        fix = f"Use up='{axis}' (--up {axis})." if axis in ("y", "z") else "Export it with Y or Z up."
        warn(f"{path} declares that {axis.upper()} is up. {fix}")
    unit = root.find("{*}asset/{*}unit")
    metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    if metres != 1 and scale == 1:
        warn(f"{path} declares a unit of {metres:g} m. For metres, use scale={metres:g} (--scale {metres:g}).")
