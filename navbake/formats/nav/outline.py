"""The sections of a .nav file for the kinds of a mesh's edges, and its generated links. See docs/nav-format.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.formats.nav.container import damaged, decode_array, encode_array
from navbake.polymesh.outline import JUMP_KINDS, JUMP_LINK, OUTLINE_PART, Outlines, TileOutline, whole_outline
from navbake.settings import LARGEST_COORDINATE

_TILES, _DTYPES = "<5i4", (OUTLINE_PART, JUMP_LINK, JUMP_LINK)
OUTLINE_SECTIONS = "outline_tiles", "outline", "jumps", "jumps_beyond"
TILE_OUTLINE_SECTIONS = "tile_outlines", "tile_outline", "tile_jumps", "tile_beyond"
"""The same for the tiles of a live mesh, if seeds or a least area drop some of their links."""


def encode_outlines(outlines: Outlines, names: tuple[str, ...] = OUTLINE_SECTIONS) -> dict[str, bytes]:
    if not outlines:
        return {}
    tiles = encode_array(np.array([(*key, *map(len, outlines[key])) for key in sorted(outlines)]), _TILES)
    arrays = (array.astype(array.dtype.newbyteorder("<")).tobytes() for array in whole_outline(outlines))
    return dict(zip(names, (tiles, *arrays), strict=True))


def decode_outlines(
    path: Path, sections: Mapping[str, memoryview], names: tuple[str, ...] = OUTLINE_SECTIONS
) -> Outlines:
    if names[0] not in sections:
        return {}
    tiles = decode_array(path, sections, names[0], _TILES)
    parts, jumps, beyond = arrays = tuple(
        decode_array(path, sections, name, dtype.newbyteorder("<")).view(dtype)
        for name, dtype in zip(names[1:], _DTYPES, strict=True)
    )
    if (tiles[:, 2:] < 0).any() or tiles[:, 2:].sum(axis=0).tolist() != list(map(len, arrays)):
        raise damaged(path, f"its section {names[0]!r} disagrees with those that it counts")
    if not (np.abs(parts["ends"]) <= LARGEST_COORDINATE).all():
        raise damaged(path, f"its section {names[1]!r} has a point that is not finite")
    if not (_are_sound(jumps) and _are_sound(beyond)):
        raise damaged(path, "it has a generated link that cannot be")
    pieces = (np.split(array, np.cumsum(tiles[:-1, column])) for column, array in enumerate(arrays, 2))
    return {
        (row, column): TileOutline(*own) for (row, column), *own in zip(tiles[:, :2].tolist(), *pieces, strict=False)
    }


def _are_sound(jumps: NDArray[Any]) -> bool:
    sizes, corners = np.column_stack([jumps["arc"], jumps["bend"], jumps["max_radius"]]), jumps["corners"]
    return bool(
        (np.abs(corners) <= LARGEST_COORDINATE).all()
        and ((sizes >= 0) & (sizes <= LARGEST_COORDINATE)).all()
        and ((sizes[:, 1] <= sizes[:, 2]) & (sizes[:, 2] <= 1)).all()
        and (corners[:, :2, :2] != corners[:, 2:, :2]).any(axis=2).all()
        and np.isin(jumps["kind"], range(len(JUMP_KINDS))).all()
        and np.isin(jumps["upward"], (0, 1)).all()
    )
