"""The formats of grid files, by suffix. It imports no reader, so that `--help` can list them."""

import re
from pathlib import Path

from navbake.errors import FileError, LevelError
from navbake.support.text_files import plain_bytes

FORMATS = {
    "tiled": (".tmx", ".tmj", ".json", ".xml"),
    "movingai": (".map",),
    "ros": (".yaml", ".yml"),
    "image": (
        ".png",
        ".pgm",
        ".pbm",
        ".ppm",
        ".pnm",
        ".bmp",
        ".gif",
        ".tif",
        ".tiff",
        ".jpg",
        ".jpeg",
        ".webp",
        ".tga",
    ),
    "csv": (".csv", ".tsv", ".txt"),
}

_DOUBTFUL = (".json", ".xml", ".txt")
"""These suffixes are also those of other things."""
_TILED_MARK = re.compile(rb'"tiledversion"\s*:|<map\s[^>]*tilewidth')
_SNIFFED = 1 << 16


def is_grid_file(path: Path) -> bool:
    """Whether `load` should take a regular file for a grid. An image raises: it may as well be a picture of a mesh."""
    suffix = path.suffix.lower()
    if suffix in FORMATS["image"]:
        raise FileError(
            f"{path} is an image. If its light pixels are the open cells of a grid, read it by load_grid, or by "
            "'navbake grid FILE -o OUT.nav'."
        )
    if suffix not in _DOUBTFUL:
        return any(suffix in suffixes for suffixes in FORMATS.values())
    with path.open("rb") as file:  # Tiled sorts its keys, which puts the mark in JSON after the layers.
        head = file.read(_SNIFFED)
        file.seek(max(file.tell(), path.stat().st_size - _SNIFFED))
        return bool(_TILED_MARK.search(plain_bytes(head + file.read(), "ignore")))


def format_of(path: Path) -> str:
    for name, suffixes in FORMATS.items():
        if path.suffix.lower() in suffixes:
            return name
    raise LevelError(
        f"the suffix {path.suffix!r} is not that of a grid file. Give format= (--format) one of {', '.join(FORMATS)}; "
        "or for a .nav file, use load."
    )
