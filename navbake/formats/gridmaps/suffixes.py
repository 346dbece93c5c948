"""The formats of grid files, by suffix. It imports no reader, so that `--help` can list them."""

import re
from pathlib import Path

from navbake.errors import FileError, LevelError
from navbake.support.text_files import plain_bytes

_NETPBM = (".pgm", ".pbm", ".ppm", ".pnm")
FORMATS = {
    "tiled": (".tmx", ".tmj", ".json", ".xml"),
    "movingai": (".map",),
    "ros": (".yaml", ".yml"),
    "image": (".png", *_NETPBM, ".bmp", ".gif", ".tif", ".tiff", ".jpg", ".jpeg", ".webp", ".tga"),
    "csv": (".csv", ".tsv", ".txt"),
}

_AMBIGUOUS = (".json", ".xml", ".txt")
"""Other files have these suffixes too, so their content is searched for `_TILED_MARK`."""
_TILED_MARK = re.compile(rb'"tiledversion"\s*:|<map\s[^>]*tilewidth')
_SNIFF_BYTES = 1 << 16
EXPORT_MARK = b"# Written by navbake\n"
"""A comment at the top of an exported ROS map, and of its image."""


def is_grid_file(path: Path) -> bool:
    """Whether `load` should read a file as a grid. An image raises, because it might be a picture of a mesh."""
    if path.suffix.lower() in FORMATS["image"]:
        raise FileError(
            f"{path} is an image. If its light pixels are the open cells of a grid, read it by load_grid, or by "
            "'navbake grid FILE -o OUT.nav'."
        )
    return has_grid_suffix(path)


def has_grid_suffix(path: Path) -> bool:
    """A suffix that other files have too counts only for a Tiled map."""
    suffix = path.suffix.lower()
    if suffix not in _AMBIGUOUS:
        return any(suffix in suffixes for suffixes in FORMATS.values())
    with path.open("rb") as file:  # Both ends: Tiled sorts JSON keys, which puts the mark after the layers.
        head = file.read(_SNIFF_BYTES)
        file.seek(max(file.tell(), path.stat().st_size - _SNIFF_BYTES))
        return bool(_TILED_MARK.search(plain_bytes(head + file.read(), "ignore")))


def is_map_export(path: Path) -> bool:
    with path.open("rb") as file:
        return EXPORT_MARK in file.read(2 * len(EXPORT_MARK))


def format_of(path: Path) -> str:
    for name, suffixes in FORMATS.items():
        if path.suffix.lower() in suffixes:
            return name
    raise LevelError(
        f"the suffix {path.suffix!r} is not that of a grid file. Give format= (--format) one of {', '.join(FORMATS)}; "
        "or for a .nav file, use load."
    )
