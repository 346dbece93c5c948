"""Gathers the triangles of a COLLADA scene."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from navbake.errors import LevelError, NavbakeWarning
from navbake.level.collada.elements import tag_of, title
from navbake.level.collada.meshes import simplify_mesh
from navbake.level.collada.transforms import take_matrix
from navbake.level.names import Label
from navbake.level.optional import decoder
from navbake.level.pieces import Piece, joined, placed
from navbake.level.polygons import triangulated
from navbake.level.size_limits import check_limit
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints
from navbake.support.text_files import plain_text, read_file

_NOT_GEOMETRY = re.compile(
    r"library_(images|effects|materials|animations|cameras|lights)|bind_material|instance_(camera|light)|extra"
)
_UNSUPPORTED = {"ph": "faces with holes", "skew": "skewed nodes", "instance_controller": "skinned or morphed meshes"}
_Copies = dict[tuple[str, Any], list[tuple[Label, Floats]]]


def read_collada(path: Path, up: Up, scale: float) -> Piece:
    """The coordinates as written. `up` and `scale` are only held against what the file declares."""
    collada = decoder("collada", "collada", "COLLADA")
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
    tops = (document.scene or document.scenes[0]).nodes if document.scenes else []
    sizes: dict[int, tuple[int, int]] = {}
    check_limit("placed meshes", sum(_size(node, sizes, 1)[0] for node in tops))
    check_limit("triangles", sum(_size(node, sizes, 1)[1] for node in tops))
    copies: _Copies = defaultdict(list)
    for geometry, primitive, label, world in _placements(tops, materials, matrices):
        copies[geometry, primitive].append((label, world[None]))
    piece = joined(
        [
            placed(positions[geometry], _triangles(positions[geometry], primitive, where[0][0]), where)
            for (geometry, primitive), where in copies.items()
        ]
    )
    _compare_frame(path, root, up, scale)
    return piece


def _parsed(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:  # They can expand without bound, and no exporter writes them.
        raise LevelError("it declares XML entities, which navbake does not read. Export it again.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise LevelError(f"its XML is cut off or damaged ({error}). Export it again.") from None
    if tag_of(root) != "COLLADA":
        raise LevelError("it is XML, but not COLLADA. Export it again.")
    return root


def _material_names(root: ElementTree.Element) -> dict[tuple[str, str], str]:
    """By instance and symbol. Each instance is given a number, by which it is known once pycollada has read it."""
    names = {f"#{entry.get('id')}": entry.get("name") for entry in root.iterfind("{*}library_materials/{*}material")}
    bound = {}
    for number, instance in enumerate(root.iterfind(".//{*}instance_geometry")):
        instance.set("sid", str(number))
        for binding in instance.iterfind(".//{*}instance_material"):
            target = binding.get("target", "")
            bound[str(number), binding.get("symbol", "")] = names.get(target) or target.lstrip("#")
    return bound


def _keep_geometry(root: ElementTree.Element) -> None:
    """With textures and the like gone, whatever pycollada objects to is a fault in the level."""
    for parent in list(root.iter()):
        tag = tag_of(parent)
        if tag in _UNSUPPORTED:
            raise LevelError(f"it has {_UNSUPPORTED[tag]} (<{tag}>), which cannot be read. Export it as glTF.")
        parent[:] = [child for child in parent if not _NOT_GEOMETRY.fullmatch(tag_of(child))]


def _node_matrices(root: ElementTree.Element) -> list[Floats]:
    """Each node is given its number in the list, by which it is known once pycollada has read it."""
    nodes = root.findall(".//{*}node")
    matrices = [_read_from(node, take_matrix, node) for node in nodes]
    for number, node in enumerate(nodes):
        node.set("sid", str(number))
    return matrices


def _read_from(
    owner: ElementTree.Element, read: Callable[[ElementTree.Element], Floats], element: ElementTree.Element
) -> Floats:
    try:
        return read(element)
    except LevelError as error:
        raise LevelError(f"{title(owner)}: {error}. Export it again, as COLLADA or glTF.") from None


def _solid_primitives(instance: Any) -> list[Any]:
    primitives = instance.geometry.primitives if hasattr(instance, "geometry") else []
    return [primitive for primitive in primitives if len(primitive)]


def _size(node: Any, known: dict[int, tuple[int, int]], depth: int) -> tuple[int, int]:
    """The nodes and triangles from here down. Instances of instances multiply, so none is visited twice."""
    check_limit("levels of nested nodes", depth)
    if id(node) not in known:
        below = [_size(child, known, depth + 1) for child in getattr(node, "children", ())]
        for primitive in _solid_primitives(node):
            below.append((1, primitive.vertex_index.size - 2 * len(primitive)))
        known[id(node)] = 1 + sum(size[0] for size in below), sum(size[1] for size in below)
    return known[id(node)]


def _placements(
    tops: list[Any], materials: dict[tuple[str, str], str], matrices: list[Floats]
) -> Iterator[tuple[str, Any, Label, Floats]]:
    waiting: list[tuple[Any, tuple[str, ...], Floats]] = [(node, (), np.eye(4)) for node in reversed(tops)]
    while waiting:
        node, names, world = waiting.pop()
        if hasattr(node, "children"):
            element = getattr(node, "node", node).xmlnode
            name = element.get("name") or element.get("id")
            below = (*names, name) if name else names
            inner = world @ matrices[int(element.get("sid"))]
            waiting += [(child, below, inner) for child in reversed(node.children)]
        for primitive in _solid_primitives(node):
            material = materials.get((node.xmlnode.get("sid"), primitive.material), primitive.material or "")
            mesh = node.geometry.name or node.geometry.id
            yield node.geometry.id, primitive, Label(names[-1] if names else "", mesh, material, names[:-1]), world


def _triangles(vertices: Floats, primitive: Any, label: Label) -> Ints:
    corners = primitive.vertex_index.ravel().astype(np.int32)
    sizes = np.asarray(getattr(primitive, "vcounts", np.full(len(primitive), 3)), np.int64)
    if sizes.min() < 3 or sizes.sum() != len(corners):
        raise LevelError(f"mesh {label.mesh!r} has a face that is cut short. Export the file again.")
    return triangulated(vertices, corners, sizes, lambda face: f"mesh {label.mesh!r}, face {face}")


def _compare_frame(path: Path, root: ElementTree.Element, up: Up, scale: float) -> None:
    axis = root.findtext("{*}asset/{*}up_axis", up).strip()[:1].lower()
    if axis != up:
        fix = f"Use up='{axis}' (--up {axis})." if axis in ("y", "z") else "Export it with Y or Z up."
        warnings.warn(f"{path} declares that {axis.upper()} is up. {fix}", NavbakeWarning, stacklevel=1)
    unit = root.find("{*}asset/{*}unit")
    metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    if metres != 1 and scale == 1:
        message = f"{path} declares a unit of {metres:g} m. For metres, use scale={metres:g} (--scale {metres:g})."
        warnings.warn(message, NavbakeWarning, stacklevel=1)
