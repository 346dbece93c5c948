"""Writes small grid files."""

import base64
import gzip
import io
import json
import zlib

import numpy as np
from PIL import Image

TILES = [{"cost": 1}, {"cost": 2.5}, {"walkable": False}, {"terrain": "swamp"}, {}]
GRASS, MUD, WALL, SWAMP, FLOWER = range(1, 6)
CELLS = [[GRASS, MUD, WALL], [0, SWAMP, GRASS]]
PRICES = [[1, 2.5, np.inf], [np.inf, 1, 1]]
ROS = (
    "image: room.png\nresolution: 0.5\norigin: [-1.0, 2.0, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
)
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"

_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}


def properties(values):
    return [{"name": name, "type": _TYPES[type(value)], "value": value} for name, value in values.items()]


def tileset(tiles=TILES, **more):
    entries = [{"id": number, "properties": properties(tile)} for number, tile in enumerate(tiles)]
    return {"name": "land", "tilecount": len(tiles), "tiles": entries} | more


def block(cells, packing="csv", **more):
    """A layer's or a chunk's size and data."""
    cells = np.array(cells, "<u4")
    data = cells.ravel().tolist()
    if packing == "zstd":
        import zstandard

        data = base64.b64encode(zstandard.compress(cells.tobytes())).decode()
    elif packing not in ("csv", "elements"):
        pack = {"base64": bytes, "zlib": zlib.compress, "gzip": lambda raw: gzip.compress(raw, mtime=0)}[packing]
        data = base64.b64encode(pack(cells.tobytes())).decode()
    return {"width": cells.shape[1], "height": cells.shape[0], "data": data} | more


def layer(cells=CELLS, packing="csv", name="ground", **more):
    encoding = {"csv": "csv", "elements": ""}.get(packing, "base64")
    compression = packing if packing in ("zlib", "gzip", "zstd") else ""
    head = {"type": "tilelayer", "name": name, "encoding": encoding, "compression": compression}
    return head | ({} if cells is None else block(cells, packing)) | more


def tiled(*layers, tilesets=None, **more):
    sets = tilesets or [tileset(firstgid=1)]
    return {"type": "map", "orientation": "orthogonal", "tilesets": sets, "layers": list(layers or [layer()])} | more


def as_xml(node, tag="map"):
    tag = {"tilelayer": "layer", "group": "group"}.get(node.get("type"), tag) if tag == "layer" else tag
    plain = {key: int(value) if key == "infinite" else value for key, value in node.items()}
    attributes = "".join(
        f' {key}="{str(value).lower() if isinstance(value, bool) else value}"'
        for key, value in plain.items()
        if not isinstance(value, list) and key not in ("data", "encoding", "compression")
    )
    inner = "".join(as_xml(child, key[:-1]) for key in ("tilesets", "tiles", "layers") for child in node.get(key, []))
    if "properties" in node:
        inner += f"<properties>{''.join(as_xml(each, 'property') for each in node['properties'])}</properties>"
    if tag == "layer":
        chunks = [
            f'<chunk x="{each["x"]}" y="{each["y"]}" width="{each["width"]}" height="{each["height"]}">'
            f"{_data(each, node)}</chunk>"
            for each in node.get("chunks", [])
        ]
        packing = "".join(f' {key}="{node[key]}"' for key in ("encoding", "compression") if node[key])
        inner += f"<data{packing}>{''.join(chunks) if 'chunks' in node else _data(node, node)}</data>"
    return f"<{tag}{attributes}>\n{inner}</{tag}>\n"


def _data(holder, layer):
    if isinstance(holder["data"], str):
        return f"\n   {holder['data']}\n"
    if layer["encoding"]:
        return ",\n".join(map(str, holder["data"]))
    return "".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for tile in holder["data"])


def write(path, document):
    """As XML or as JSON, by the suffix."""
    tag = {".tmx": "map", ".tsx": "tileset"}.get(path.suffix)
    path.write_text(as_xml(document, tag) if tag else json.dumps(document))
    return path


def image_bytes(pixels, format="PNG", **options):
    image, file = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.asarray(pixels)), io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
