"""The bytes of buffers and their views. They come from local files and data URIs, never the network."""

import base64
import os
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from navbake.errors import LevelError
from navbake.level.gltf.entry import Entry
from navbake.level.optional import decoder
from navbake.level.size_limits import check_limit
from navbake.support.text_files import is_remote, quoted, read_file


class Buffers:
    """Reads each buffer when it is first needed, so that one which holds only textures may be missing."""

    def __init__(self, folder: Path, binary: memoryview | None) -> None:
        self._folder, self._binary = folder, binary
        self._known: dict[str, memoryview] = {}
        self._decoded_bytes = 0

    def spend(self, size: int, entry: Entry) -> None:
        """Call before taking memory that the size of the file does not bound."""
        self._decoded_bytes += size
        check_limit("bytes of decoded buffers", self._decoded_bytes, entry.title)

    def view(self, view: Entry) -> memoryview:
        packed = view.extension("EXT_meshopt_compression") or view.extension("KHR_meshopt_compression")
        if packed is None:
            return self._span(view)
        if view.place not in self._known:
            self._known[view.place] = self._unpacked(view, packed)
        return self._known[view.place]

    def _span(self, view: Entry) -> memoryview:
        buffer = view.reference("buffer", "buffers")
        if buffer.place not in self._known:
            self._known[buffer.place] = self._content(buffer)
        content, start = self._known[buffer.place], view.integer("byteOffset", 0)
        end = start + view.integer("byteLength")
        if end > len(content):
            raise view.fault(f"it ends at byte {end:,}, but {buffer.place} has {len(content):,}")
        return content[start:end]

    def _unpacked(self, view: Entry, packed: Entry) -> memoryview:
        try:
            meshopt = decoder("meshopt", "meshopt", "meshopt compression")
        except LevelError:
            if "uri" in view.reference("buffer", "buffers"):  # The file comes with a plain copy.
                return self._span(view)
            raise
        count, stride = packed.integer("count"), packed.integer("byteStride")
        if not count * stride or count * stride != view.integer("byteLength"):
            raise packed.fault(f"{count:,} rows of {stride} bytes do not make the view's byteLength")
        self.spend(count * stride, view)
        arguments = bytes(self._span(packed)), count, stride, packed.text("mode"), packed.text("filter", "NONE")
        try:
            return memoryview(meshopt.decode_gltf_buffer(*arguments).tobytes())
        except (ValueError, RuntimeError) as error:
            raise view.fault(f"its meshopt data is damaged ({error})") from None

    def _content(self, buffer: Entry) -> memoryview:
        size = buffer.integer("byteLength")
        self.spend(size, buffer)
        if "uri" in buffer:
            uri = buffer.text("uri")
            content = memoryview(_data(buffer, uri) if uri[:5].lower() == "data:" else self._file(buffer, uri))
        elif buffer.place == "buffers[0]" and self._binary is not None:
            content = self._binary
        else:
            raise buffer.fault("the buffer is missing: it has no uri, and is not the binary chunk of a GLB")
        if len(content) < size:
            named = "" if "uri" not in buffer else f" {quoted(buffer.text('uri'))}"
            raise buffer.fault(f"the buffer{named} is cut off at {len(content):,} of its {size:,} bytes")
        return content[:size]

    def _file(self, buffer: Entry, uri: str) -> bytes:
        if is_remote(uri) or is_remote(unquote(uri)):
            raise buffer.fault(
                f"{quoted(uri)} is not a local path, and navbake never uses the network",
                "Put the buffer beside the file and give its relative path, or export a GLB.",
            )
        # Not every exporter escapes its paths, and some write backslashes.
        paths = [self._folder / name.replace("\\", "/") for name in (unquote(uri), uri)]
        path = next(filter(os.path.exists, paths), paths[0])
        try:
            return read_file(path)
        except LevelError as error:
            raise LevelError(f"{buffer.title} is in {path}: {error}") from None


def _data(buffer: Entry, uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        if not header.lower().endswith(";base64"):
            return data
        data = b"".join(data.split()).rstrip(b"=")
        return base64.b64decode(data + b"=" * (-len(data) % 4), validate=True)
    except ValueError:
        raise buffer.fault("its data URI is cut off or damaged") from None
