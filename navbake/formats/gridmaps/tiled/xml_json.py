"""Parses a Tiled file, XML or JSON, into the structure of its JSON, and gives type-checked access to it."""

import json
import reprlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from navbake.errors import LevelError
from navbake.support.text_files import plain_text, read_file

TiledObject = dict[str, Any]

_INTEGER_LIMIT = 1 << 32


def read_document(path: Path, kind: str) -> TiledObject:
    """`kind` is "map", "tileset" or "project"."""
    text = plain_text(read_file(path)).lstrip()
    try:
        document = _from_xml(_parsed(text)) if text.startswith("<") else json.loads(text)
    except LevelError:
        raise
    except RecursionError:
        raise LevelError("it is nested too deeply. Save it again from Tiled.") from None
    except (expat.ExpatError, ValueError) as error:
        raise LevelError(f"it is neither valid XML nor JSON ({error}). Save it again from Tiled.") from None
    if not isinstance(document, dict) or document.get("type", kind) != kind:
        found = document["type"] if isinstance(document, dict) else document
        raise LevelError(f"it holds {reprlib.repr(found)}, not a Tiled {kind}. Give the file of a {kind}.")
    return document


def get_int(node: TiledObject, key: str, default: int | None = None) -> int:
    value: Any = node.get(key, default)
    try:
        number = int(value) if type(value) in (int, str) else _INTEGER_LIMIT
    except ValueError:
        number = _INTEGER_LIMIT
    if abs(number) >= _INTEGER_LIMIT:
        raise _type_error(key, value, "a whole number of 32 bits")
    return number


def get_text(node: TiledObject, key: str, default: str = "") -> str:
    value = node.get(key, default)
    if not isinstance(value, str):
        raise _type_error(key, value, "text")
    return value


def get_objects(node: TiledObject, key: str) -> list[TiledObject]:
    value = node.get(key, [])
    if not isinstance(value, list) or not all(isinstance(child, dict) for child in value):
        raise _type_error(key, value, "a list of objects")
    return value


def _type_error(key: str, value: object, expected: str) -> LevelError:
    found = "missing" if value is None else reprlib.repr(value)
    return LevelError(f"a value for {key!r} is {found}; it must be {expected}. Save it again, from Tiled 1.2 or later.")


def _parsed(xml: str) -> Element:
    def refuse(*_: object) -> None:
        raise LevelError("it declares XML entities or defaults, which could grow without bound. Save it from Tiled.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = refuse
    parser.Parse(xml, True)
    return builder.close()


def _from_xml(element: Element) -> TiledObject:
    node: TiledObject = {
        **element.attrib,
        "properties": [_property(each) for each in element.findall("properties/property")],
    }
    if element.tag != "tile":  # A tile's `type` attribute is its class, and must be kept.
        node["type"] = "tilelayer" if element.tag == "layer" else element.tag
    for key, tags in (("tilesets", ["tileset"]), ("tiles", ["tile"]), ("layers", ["layer", "group"])):
        node[key] = [_from_xml(child) for child in element if child.tag in tags]
    if element.tag == "tile":
        shapes = element.findall("objectgroup/object")
        node["objectgroup"] = {"objects": [{"point": shape.find("point") is not None} for shape in shapes]}
    if (image := element.find("image")) is not None:
        node["image"] = image.get("source", "")
    if (data := element.find("data")) is not None:
        node |= {key: data.get(key, "") for key in ("encoding", "compression")}
        chunks = [{**chunk.attrib, "data": _layer_data(chunk, data)} for chunk in data.findall("chunk")]
        node |= {"chunks": chunks, "data": _layer_data(data, data)}
    return node


def _property(element: Element) -> TiledObject:
    type_name, written = element.get("type", "string"), element.get("value", element.text or "")
    value: object = written
    if type_name == "bool":
        value = {"true": True, "false": False}.get(written, written)
    elif type_name in ("int", "float") and "_" not in written:
        try:
            value = float(written)
        except ValueError:
            pass
    return {"name": element.get("name", ""), "type": type_name, "value": value}


def _layer_data(container: Element, data: Element) -> str:
    """The text of a <data> or <chunk>. Tiles that are written as <tile> elements become CSV."""
    if data.get("encoding"):
        return container.text or ""
    return ",".join(tile.get("gid", "0") for tile in container.findall("tile"))
