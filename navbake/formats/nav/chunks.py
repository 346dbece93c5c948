"""A folder of chunks: their .nav files, and the index that makes them one world. See docs/nav-format.md."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from navbake.errors import FileError, SettingsError
from navbake.formats.nav.changes import CHANGES_SECTION, decode_changes, encode_changes
from navbake.formats.nav.container import CHECKSUM_SIZE, canonical_json, damaged, fault_of, pack, unpack, unreadable
from navbake.formats.nav.mesh import MeshContents, encode_meta, read_nav, with_meta
from navbake.formats.nav.stats import STATS_SECTION, encode_stats
from navbake.polymesh.data import no_polygons
from navbake.polymesh.stats import Stats
from navbake.settings import checked_count, checked_number
from navbake.support.atomic_write import write_whole
from navbake.surface.ground_specs import ChunkKey

INDEX_NAME, LEVEL_NAME = "world.navindex", "world.navlevel"
_CHUNK_NAME = re.compile(r"chunk_(-?\d+)_(-?\d+)\.nav")
_BAKE_AGAIN = "Restore it, or run the bake again: it keeps the chunks that are right."


class ChunkEntry(NamedTuple):
    checksum: str
    """That of its file, in hex."""
    kept: str = ""
    """A bit for each polygon that seeds and a least area keep, in hex. Empty if they keep all."""
    kept_jumps: str = ""
    """The same for its generated links."""


class WorldIndex(NamedTuple):
    folder: Path
    contents: MeshContents
    """With no polygons."""
    tile_size: int
    """In cells."""
    chunk_tiles: int
    """Tiles along a side of a chunk."""
    reach: float
    """See `TiledGround.reach`."""
    chunks: Mapping[ChunkKey, ChunkEntry]
    level_checksum: str = ""
    """That of the file with the level of a live world."""


def chunk_file(folder: Path, key: ChunkKey) -> Path:
    return folder / f"chunk_{key[0]}_{key[1]}.nav"


def chunk_files(folder: Path) -> dict[ChunkKey, Path]:
    """All that have a chunk's name."""
    named = ((_CHUNK_NAME.fullmatch(file.name), file) for file in folder.iterdir())
    return {(int(found[1]), int(found[2])): file for found, file in named if found}


def checksum_of(path: Path) -> str:
    """The one that a file states."""
    try:
        with path.open("rb") as file:
            file.seek(max(file.seek(0, 2) - CHECKSUM_SIZE, 0))
            return file.read().hex()
    except OSError as error:
        raise FileError(f"Cannot read {path}, which is part of a world: {error.strerror}. {_BAKE_AGAIN}") from error


def read_part(path: Path, checksum: str) -> MeshContents:
    """A chunk, or the level of a live world."""
    before, contents = checksum_of(path), read_nav(path, as_tiles=True)
    if not (before == checksum == checksum_of(path) and isinstance(contents, MeshContents) and contents.source):
        raise FileError(
            f"{path} is not the file that {INDEX_NAME} lists: it is from another bake, or one that did not end. "
            f"{_BAKE_AGAIN}"
        )
    return contents


def write_index(index: WorldIndex, stats: Stats | None) -> None:
    """`stats` are those of the whole world."""
    world = {name: getattr(index, name) for name in ("tile_size", "chunk_tiles", "reach", "level_checksum")}
    world["chunks"] = [[*key, *entry] for key, entry in sorted(index.chunks.items())]
    sections = {"meta": canonical_json(encode_meta(index.contents)), "world": canonical_json(world)}
    sections[CHANGES_SECTION] = encode_changes(index.contents.specs)
    if stats:
        sections[STATS_SECTION] = encode_stats(stats)
    write_whole(index.folder / INDEX_NAME, pack(sections, [STATS_SECTION]))


def unpack_index(folder: Path) -> dict[str, memoryview]:
    return unpack(folder / INDEX_NAME, ["meta", "world", CHANGES_SECTION, STATS_SECTION])


def read_index(folder: Path) -> WorldIndex:
    path = folder / INDEX_NAME
    if not path.exists():
        if chunk_files(folder):
            raise FileError(f"{folder} has chunks, but no {INDEX_NAME}, so its bake did not end. Run the bake again.")
        raise FileError(f"{folder} is a folder with no chunks. Give a .nav file, or the folder of a bake in chunks.")
    sections = unpack_index(folder)
    specs = decode_changes(path, sections)
    try:
        contents = with_meta(no_polygons(), json.loads(bytes(sections["meta"])))._replace(specs=specs)
        world = json.loads(bytes(sections["world"]))
        if not (contents.agent and contents.settings):
            raise TypeError("it has no agent or no settings")
        return WorldIndex(
            folder.absolute(),
            contents,
            checked_count("tile_size", world["tile_size"], 1),
            checked_count("chunk_tiles", world["chunk_tiles"], 1),
            checked_number("reach", world["reach"]),
            {(int(row), int(column)): ChunkEntry(*map(str, entry)) for row, column, *entry in world["chunks"]},
            str(world["level_checksum"]),
        )
    except SettingsError as error:
        raise damaged(path, fault_of(error)) from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise unreadable(path, "world", error) from error
