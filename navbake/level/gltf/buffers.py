"""The bytes of glTF buffers and buffer views, from local files and data URIs. Decodes meshopt compression."""

import base64
import os
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from navbake.errors import LevelError
from navbake.level.extras import import_extra
from navbake.level.gltf.json_object import GltfObject
from navbake.level.size_limits import check_limit
from navbake.support.file_watch import note_input
from navbake.support.text_files import is_remote, quoted, read_file


class Buffers:
    """Reads each buffer when it is first needed, so that one which holds only textures may be missing."""

    def __init__(self, folder: Path, binary: memoryview | None) -> None:
        self._folder, self._binary = folder, binary
        self._cache: dict[str, memoryview] = {}
        self._decoded_bytes = 0

    def reserve(self, size: int, owner: GltfObject) -> None:
        """Counts bytes against the limit. Call it before any allocation that the file's size does not bound."""
        self._decoded_bytes += size
        check_limit("bytes of decoded buffers", self._decoded_bytes, owner.description)

    def view(self, view: GltfObject) -> memoryview:
        compressed = view.extension("EXT_meshopt_compression") or view.extension("KHR_meshopt_compression")
        if compressed is None:
            return self._slice(view)
        if view.path not in self._cache:
            self._cache[view.path] = self._decompressed(view, compressed)
        return self._cache[view.path]

    def _slice(self, view: GltfObject) -> memoryview:
        buffer = view.reference("buffer", "buffers")
        if buffer.path not in self._cache:
            self._cache[buffer.path] = self._content(buffer)
        content, start = self._cache[buffer.path], view.integer("byteOffset", 0)
        end = start + view.integer("byteLength")
        if end > len(content):
            raise view.error(f"it ends at byte {end:,}, but {buffer.path} has {len(content):,}")
        return content[start:end]

    def _decompressed(self, view: GltfObject, compressed: GltfObject) -> memoryview:
        try:
            meshopt = import_extra("meshopt", "meshopt", "meshopt compression")
        except LevelError:
            if "uri" in view.reference("buffer", "buffers"):  # The file has an uncompressed fallback.
                return self._slice(view)
            raise
        count, stride = compressed.integer("count"), compressed.integer("byteStride")
        if not count * stride or count * stride != view.integer("byteLength"):
            raise compressed.error(f"{count:,} rows of {stride} bytes do not make the view's byteLength")
        self.reserve(count * stride, view)
        data = bytes(self._slice(compressed))
        mode, filter_name = compressed.text("mode"), compressed.text("filter", "NONE")
        try:
            return memoryview(meshopt.decode_gltf_buffer(data, count, stride, mode, filter_name).tobytes())
        except (ValueError, RuntimeError) as error:
            raise view.error(f"its meshopt data is damaged ({error})") from None

    def _content(self, buffer: GltfObject) -> memoryview:
        size = buffer.integer("byteLength")
        self.reserve(size, buffer)
        if "uri" in buffer:
            uri = buffer.text("uri")
            content = memoryview(_from_data_uri(buffer, uri) if uri[:5].lower() == "data:" else self._file(buffer, uri))
        elif buffer.path == "buffers[0]" and self._binary is not None:
            content = self._binary
        else:
            raise buffer.error("the buffer is missing: it has no uri, and is not the binary chunk of a GLB")
        if len(content) < size:
            named = "" if "uri" not in buffer else f" {quoted(buffer.text('uri'))}"
            raise buffer.error(f"the buffer{named} is cut off at {len(content):,} of its {size:,} bytes")
        return content[:size]

    def _file(self, buffer: GltfObject, uri: str) -> bytes:
        if is_remote(uri) or is_remote(unquote(uri)):
            raise buffer.error(
                f"{quoted(uri)} is not a local path, and navbake never uses the network",
                "Put the buffer beside the file and give its relative path, or export a GLB.",
            )
        path = _local_path(self._folder, uri)
        try:
            return read_file(path)
        except LevelError as error:
            raise LevelError(f"{buffer.description} is in {path}: {error}") from None


def note_side_files(root: GltfObject, folder: Path) -> None:
    """Counts the textures and all buffers as inputs. They are part of the level, even those that are never read."""
    for entries in map(root.raw, ("buffers", "images")):
        for entry in entries if isinstance(entries, list) else ():
            uri = entry.get("uri") if isinstance(entry, dict) else None
            if isinstance(uri, str) and not (is_remote(uri) or is_remote(unquote(uri))):
                note_input(_local_path(folder, uri))


def _local_path(folder: Path, uri: str) -> Path:
    """Not every exporter escapes its paths, and some write backslashes."""
    paths = [folder / name.replace("\\", "/") for name in (unquote(uri), uri)]
    return next(filter(os.path.exists, paths), paths[0])


def _from_data_uri(buffer: GltfObject, uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        if not header.lower().endswith(";base64"):
            return data
        data = b"".join(data.split()).rstrip(b"=")
        return base64.b64decode(data + b"=" * (-len(data) % 4), validate=True)
    except ValueError:
        raise buffer.error("its data URI is cut off or damaged") from None
