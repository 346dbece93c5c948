"""Splits a .gltf or .glb file into JSON and binary data, and checks its version and required extensions."""

import json
import re
import struct

from navbake.errors import LevelError
from navbake.level.gltf.json_object import GltfObject
from navbake.support.text_files import plain_text, quoted

_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")
_SUPPORTED_EXTENSION = re.compile(
    r"KHR_draco_mesh_compression|(EXT|KHR)_meshopt_compression|KHR_mesh_quantization|EXT_mesh_gpu_instancing"
    r"|OMI_physics_\w+|OMI_collider|KHR_implicit_shapes|KHR_physics_rigid_bodies"
    # The rest change how a level looks or moves, never its triangles.
    r"|(KHR|EXT|MSFT|ADOBE)_(materials|texture|lights|packing)_\w+|KHR_techniques_webgl|KHR_animation_pointer"
    r"|KHR_node_(visibility|selectability|hoverability)|KHR_xmp_json_ld|GODOT_single_root"
)


def open_document(content: bytes) -> tuple[GltfObject, memoryview | None]:
    """The JSON's root, and the binary chunk of a GLB. A GLB is recognised by its content, not its suffix."""
    text, binary = _glb_chunks(memoryview(content)) if content.startswith(b"glTF") else (content, None)
    root = GltfObject(_parsed(plain_text(text)), "")
    asset = root.child("asset")
    version = asset.text("minVersion", asset.text("version"))
    if version != "2.0" and ("minVersion" in asset or version.split(".")[0] != "2"):
        raise asset.error(f"the file needs glTF {quoted(version)}", "Export it as glTF 2.0.")
    for name in root.array("extensionsRequired"):
        if not (isinstance(name, str) and _SUPPORTED_EXTENSION.fullmatch(name)):
            raise LevelError(f"it requires the unknown extension {quoted(str(name))}. Export it without that.")
    return root, binary


def _glb_chunks(content: memoryview) -> tuple[bytes, memoryview | None]:
    if len(content) < _HEADER.size + _CHUNK.size:
        raise LevelError(f"the GLB is cut off after {len(content)} bytes. Export it again.")
    _, version, size = _HEADER.unpack_from(content)
    if version != 2:
        raise LevelError(f"the GLB has version {version}. Export it as glTF 2.0.")
    if size > len(content):
        raise LevelError(f"the GLB is cut off at {len(content):,} of its {size:,} bytes. Export it again.")
    chunks: dict[bytes, memoryview] = {}
    offset = _HEADER.size
    while offset + _CHUNK.size <= size and len(chunks) < 2:
        length, kind = _CHUNK.unpack_from(content, offset)
        offset += _CHUNK.size
        if offset + length > size or kind in chunks:
            raise LevelError(f"the GLB's chunk at byte {offset - _CHUNK.size} is cut off or damaged. Export it again.")
        chunks[kind] = content[offset : offset + length]
        offset += length
    if b"JSON" not in chunks:
        raise LevelError("the GLB has no JSON chunk. Export it again.")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parsed(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or text.count("{") > text.count("}")
        cause = "the JSON is cut off" if is_cut else f"it is not glTF's JSON ({error.msg})"
        near = quoted(text[max(error.pos - 20, error.pos - error.colno + 1) : error.pos + 20].partition("\n")[0])
        raise LevelError(f"line {error.lineno}, column {error.colno}, {near}: {cause}. Export it again.") from None
    except RecursionError:
        raise LevelError("its JSON is nested too deeply to be glTF. Export it again.") from None
    except ValueError:
        raise LevelError("its JSON holds a number of thousands of digits. Export it again.") from None
