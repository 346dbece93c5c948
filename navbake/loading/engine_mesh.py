"""Imports a finished mesh from a Detour, Godot, glTF, OBJ or JSON file."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from navbake.errors import FileError, LevelError, MeshError, QueryError, SettingsError
from navbake.formats.engines.detour import unpack
from navbake.formats.engines.detour.read import decode_navmesh
from navbake.formats.engines.godot.read import decode_tres
from navbake.formats.engines.json_mesh import decode_json
from navbake.formats.engines.metadata import OBJ_METADATA_PREFIX, ExportMetadata, metadata_from_json
from navbake.formats.engines.repair.soup import NotAMeshError, facing_axis, from_own_triangles, from_triangles
from navbake.formats.nav.container import fault_of
from navbake.formats.nav.mesh import MeshContents
from navbake.level.collision import is_navmesh
from navbake.level.gltf.container import open_document
from navbake.level.gltf.read import read_gltf
from navbake.level.labelled_geometry import LabelledGeometry, with_labels
from navbake.level.obj.read import read_obj
from navbake.polymesh.validate.validate import validate
from navbake.settings import Agent, Up
from navbake.support.text_files import plain_text

_TILE_CACHE = (
    "it is a Detour tile cache (TSET), which holds heightfields and no polygons. "
    "Build its tiles, and save the dtNavMesh as a tile set (MSET)."
)
_SAVE_AS_TRES = "In Godot, right-click the NavigationMesh in the inspector, and save it as a .tres file"


class ImportOptions(NamedTuple):
    """The keywords of `load`."""

    agent: Agent | None
    up: Up | None
    weld: float | None
    exclude_flags: int | None


Reader = Callable[[bytes, ImportOptions], MeshContents]


def import_mesh(path: Path, options: ImportOptions) -> MeshContents | None:
    """The validated mesh; None if neither the content nor the suffix is that of a format that can be imported."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from error
    read = _reader(path, content)
    if read is None:
        return None
    if options.exclude_flags is not None and read is not _read_detour:
        raise SettingsError(f"exclude_flags is for Detour's files, and {path} is none. Leave it out.")
    if options.weld is not None and read in (_read_detour, _read_json):
        raise SettingsError(f"weld is for meshes that do not tell what is joined, and {path} does. Leave it out.")
    try:
        with np.errstate(all="ignore"):  # What overflows is refused for being out of range.
            contents = read(content, options)
        validate(contents.data)
        return contents
    except NotAMeshError as error:
        advice = "Bake it first, with `navbake bake`."
        raise FileError(f"{path} looks like a level, not a finished mesh: {error}. {advice}") from None
    except LevelError as error:
        raise FileError(f"Cannot import {path}: {error}") from error
    except (MeshError, SettingsError, QueryError) as error:
        raise _damaged(path, fault_of(error)) from error
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise _damaged(path, f"a value is missing or malformed ({type(error).__name__}: {error!s:.80})") from error


def _damaged(path: Path, fault: str) -> FileError:
    return FileError(f"Cannot import {path}: {fault}. Export it again.")


def _reader(path: Path, content: bytes) -> Reader | None:
    """The reader for a file's first bytes, or else for its suffix."""
    formats: list[tuple[bytes, list[str], Reader]] = [
        (unpack.SIGNATURE, [".navmesh"], _read_detour),
        (rb"(TEST|TSET)[\0-\x02]", [], partial(_refuse, _TILE_CACHE)),
        (rb"\W*\[gd_resource", [".tres"], _read_tres),
        (rb"\W*\[gd_scene", [".tscn", ".scn"], partial(_refuse, f"it is a Godot scene. {_SAVE_AS_TRES}.")),
        (rb"RSRC|RSCC", [".res"], partial(_refuse, f"it is in Godot's binary form. {_SAVE_AS_TRES}.")),
        (rb'glTF|\s*\{\s*"asset"', [".glb", ".gltf"], partial(_read_gltf, path)),
        (re.escape(OBJ_METADATA_PREFIX.encode()), [".obj"], partial(_read_obj, path)),
        (rb'\s*\{\s*"format"\s*:\s*"navbake', [".json"], _read_json),
    ]
    readers = [read for signature, _, read in formats if re.match(signature, content[:200])]
    readers += [read for _, suffixes, read in formats if path.suffix.lower() in suffixes]
    return readers[0] if readers else None


def _refuse(reason: str, content: bytes, options: ImportOptions) -> MeshContents:
    raise LevelError(reason)


def _read_detour(content: bytes, options: ImportOptions) -> MeshContents:
    return decode_navmesh(content, options.agent, options.up, options.exclude_flags)


def _read_tres(content: bytes, options: ImportOptions) -> MeshContents:
    return decode_tres(content, options.agent, options.up, options.weld)


def _read_json(content: bytes, options: ImportOptions) -> MeshContents:
    agent, up = options.agent, options.up
    try:
        contents = decode_json(json.loads(plain_text(content)))
    except json.JSONDecodeError as error:
        raise MeshError(f"its JSON is cut off or broken at line {error.lineno}, column {error.colno}") from None
    if up not in (None, contents.up):
        raise FileError(f"up is {up!r}, but the file is {contents.up.upper()}-up. Leave it out.")
    return contents._replace(agent=agent or contents.agent)


def _read_gltf(path: Path, content: bytes, options: ImportOptions) -> MeshContents:
    """glTF is Y-up, but a Z-up program may have written it without converting."""
    extras = open_document(content)[0].child("asset").raw("extras")
    meta = metadata_from_json(extras["navbake"]) if isinstance(extras, dict) and "navbake" in extras else None
    piece = _navmesh_objects(read_gltf(path))
    axis = facing_axis(piece.vertices, piece.faces) if options.up != "y" and not meta else "y"
    return _from_piece(piece, axis, options, meta)


def _read_obj(path: Path, content: bytes, options: ImportOptions) -> MeshContents:
    line, meta = content.partition(b"\n")[0], None
    if line.startswith(OBJ_METADATA_PREFIX.encode()):
        meta = metadata_from_json(json.loads(line[len(OBJ_METADATA_PREFIX) :]))
        if content.count(b"\nf ") < meta.triangles or not content.endswith(b"\n"):
            raise MeshError(f"it is cut off: its first line tells of {meta.triangles} whole faces")
    piece = _navmesh_objects(read_obj(path))
    axis = meta.axis if meta else options.up or facing_axis(piece.vertices, piece.faces)
    return _from_piece(piece, axis, options, meta)


def _navmesh_objects(piece: LabelledGeometry) -> LabelledGeometry:
    """The objects whose names end in -navmesh, if there are any: a level may hold its own mesh."""
    marked = np.array(list(map(is_navmesh, piece.labels)))
    return with_labels(piece, marked) if marked[piece.face_labels].any() else piece


def _from_piece(piece: LabelledGeometry, axis: Up, options: ImportOptions, meta: ExportMetadata | None) -> MeshContents:
    agent, up, faces = options.agent, options.up, piece.faces.astype(np.int64)
    if meta:
        agent, up = agent or meta.agent, up or meta.up
    if meta and meta.triangles == len(faces) and options.weld is None:
        return from_own_triangles(piece.vertices, faces, axis, up or axis, agent)
    return from_triangles(piece.vertices, faces, axis, up or axis, agent, options.weld)
