"""Checks a <mesh>, and rewrites it in the one layout that pycollada reads correctly.

pycollada ignores an accessor's offset and stride, a second <p> and the declared counts, and lets indices overflow.
"""

from xml.etree.ElementTree import Element, SubElement

import numpy as np

from navbake.errors import LevelError
from navbake.level.collada.elements import get_int, numbers, tag_of
from navbake.support.arrays import Floats
from navbake.support.text_files import quoted

_NO_FACES = ("source", "vertices", "lines", "linestrips")


def simplify_mesh(mesh: Element) -> Floats:
    """Strips the element down to faces and their vertex indices, and returns the positions."""
    primitives = [child for child in mesh if tag_of(child) not in _NO_FACES and _has_faces(child)]
    position_input = mesh.find("{*}vertices/{*}input[@semantic='POSITION']")
    sources = {f"#{source.get('id')}": source for source in mesh.iterfind("{*}source")}
    source = None if position_input is None else sources.get(position_input.get("source", ""))
    if not primitives:
        mesh.clear()
        return np.empty((0, 3))
    if source is None:
        raise LevelError("its positions are missing")
    positions = _positions(source)
    for primitive in primitives:
        _simplify_primitive(primitive, len(positions))
    mesh[:] = [*_dummy_positions(mesh.tag.removesuffix("mesh"), len(positions)), *primitives]
    return positions


def _has_faces(primitive: Element) -> bool:
    return get_int(primitive, "count", 0) > 0 or any((p.text or "").strip() for p in primitive.iterfind("{*}p"))


def _positions(source: Element) -> Floats:
    owner = f"source {quoted(source.get('id', ''))}"
    values, accessor = numbers(source.findtext("{*}float_array"), owner), source.find(".//{*}accessor")
    if accessor is None:
        raise LevelError(f"{owner} has no accessor")
    # A param with no name stands for a value to skip.
    columns = [column for column, param in enumerate(accessor.iterfind("{*}param")) if param.get("name")][:3]
    offset, stride = get_int(accessor, "offset", 0), get_int(accessor, "stride", 3)
    if len(columns) < 3 or stride <= columns[-1]:
        raise LevelError(f"{owner} does not give x, y and z for each vertex")
    count = get_int(accessor, "count", len(values) // stride)
    if count < 1 or offset + (count - 1) * stride + columns[-1] >= len(values):
        raise LevelError(f"{owner} is cut short: it has {len(values):,} numbers for {count:,} vertices")
    return values.take(offset + stride * np.arange(count)[:, None] + columns)


def _simplify_primitive(primitive: Element, vertex_count: int) -> None:
    tag, inputs, p_elements = tag_of(primitive), primitive.findall("{*}input"), primitive.findall("{*}p")
    vertex = primitive.find("{*}input[@semantic='VERTEX']")
    if vertex is None:
        raise LevelError(f"its <{tag}> has no VERTEX input")
    offset, stride = get_int(vertex, "offset", 0), 1 + max(get_int(each, "offset", 0) for each in inputs)
    texts = [p.text or "" for p in p_elements]
    if tag in ("triangles", "polylist"):  # These have one index list, however many <p> hold it.
        texts = [" ".join(texts)]
    index_lists = [_vertex_indices(text, offset, stride, vertex_count) for text in texts]
    sizes = primitive.findall("{*}vcount")
    found = len(index_lists[0]) // 3 if tag == "triangles" else len(index_lists)
    if tag == "polylist":
        found = len(numbers(primitive.findtext("{*}vcount"), "<vcount>"))
    # Exporters disagree on whether `count` means strips and fans, or their triangles.
    if found < get_int(primitive, "count", 0) and tag not in ("tristrips", "trifans"):
        raise LevelError(f"its <{tag}> is cut short: it has {found:,} of its {primitive.get('count')} faces")
    vertex.attrib |= {"offset": "0", "source": "#vertices"}
    primitive[:] = [vertex, *sizes]
    for indices in index_lists:
        SubElement(primitive, primitive.tag.removesuffix(tag) + "p").text = " ".join(map(str, indices))


def _vertex_indices(text: str, offset: int, stride: int, vertex_count: int) -> list[int]:
    values = numbers(text, "<p>")
    if len(values) % stride or not len(values):
        raise LevelError("it has a face that is cut short")
    corners = values[offset::stride]
    if (bad := corners[(corners < 0) | (corners >= vertex_count) | (corners % 1 != 0)]).size:
        raise LevelError(f"vertex index {bad[0]:.15g} is out of range; it has {vertex_count:,} vertices")
    indices: list[int] = corners.astype(np.int64).tolist()
    return indices


def _dummy_positions(namespace: str, count: int) -> list[Element]:
    """A source of `count` zero positions. pycollada checks indices against it; its values are never used."""
    source, vertices = Element(f"{namespace}source", id="positions"), Element(f"{namespace}vertices", id="vertices")
    SubElement(source, f"{namespace}float_array").text = "0 0 0 " * count
    accessor = SubElement(SubElement(source, f"{namespace}technique_common"), f"{namespace}accessor")
    for axis in "XYZ":
        SubElement(accessor, f"{namespace}param", name=axis)
    SubElement(vertices, f"{namespace}input", semantic="POSITION", source="#positions")
    return [source, vertices]
