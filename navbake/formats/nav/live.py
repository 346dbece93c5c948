"""The sections of a .nav file that hold a mesh's tiles, and the level of a live one. See docs/nav-format.md."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from navbake.errors import LevelError, MeshError, SettingsError
from navbake.formats.nav.container import canonical_json, damaged, decode_array, encode_array, fault_of, unreadable
from navbake.level.level import Level, face_labels_of, labelled, labels_of
from navbake.level.names import Label
from navbake.polymesh.data import MeshData
from navbake.polymesh.outline import Outlines
from navbake.polymesh.topology import next_corners, owners
from navbake.polymesh.validate.arrays import check_starts
from navbake.settings import Agent, BakeSettings, Up, checked_count
from navbake.support.arrays import Ints, starts

if TYPE_CHECKING:  # These load numba, which `navbake stats` does without.
    from navbake.polymesh.ground import TileKey
    from navbake.polymesh.seams import LoosePolygons

_ARRAYS = {
    "tile_keys": "<3i4",
    "tile_start": "<i4",
    "tile_points": "<2f8",
    "tile_twins": "<2i4",
    "tile_ground_at": "<i4",
    "tile_ground": "<(3,3)f8",
    "level_vertices": "<3f8",
    "level_faces": "<5i4",
}
LIVE_SECTIONS = ["tiles", *_ARRAYS]


class LiveContents(NamedTuple):
    tiles: "Mapping[TileKey, LoosePolygons]"
    """As baked, with the islands that seeds or a least area drop."""
    tile_size: int
    """In cells."""
    level: Level | None = None
    """As baked, before any change of its geometry. A chunk that is not live has none."""
    seed_links: tuple[Mapping[str, Any], ...] = ()
    """The links that the seeds follow, as keywords of `add_link`."""
    input_hash: str = ""
    """For a chunk: a hash of all that it was baked from."""
    outlines: Outlines = {}  # noqa: RUF012
    """Of the `tiles`."""


def encode_live(live: LiveContents, data: MeshData) -> dict[str, bytes]:
    """The detail triangles are left out where they are those of `data`."""
    from navbake.polymesh.seams import gathered

    keys, level = sorted(live.tiles), live.level
    head: dict[str, Any] = {"tile_size": live.tile_size}
    arrays = {"tile_keys": np.array([(*key, len(live.tiles[key])) for key in keys])}
    if live.input_hash:
        head["input_hash"] = live.input_hash
    if keys:
        loose = gathered([live.tiles[key] for key in keys])
        arrays["tile_start"] = loose.corner_start
        arrays["tile_points"] = np.column_stack([loose.corners["x"], loose.corners["y"]])
        arrays["tile_twins"] = np.column_stack([loose.corners["twin"], loose.corners["seam"]])
        if len(loose.detail_start) != len(data.detail_start):
            arrays["tile_ground_at"], arrays["tile_ground"] = loose.detail_start, loose.detail_triangles
    if level:
        head |= {"labels": labels_of(level), "seed_links": live.seed_links}
        arrays["level_vertices"] = level.vertices
        arrays["level_faces"] = np.column_stack([level.faces, face_labels_of(level), level.unwalkable])
    return {"tiles": canonical_json(head)} | {
        name: encode_array(array, _ARRAYS[name]) for name, array in arrays.items()
    }


def decode_live(
    path: Path,
    sections: Mapping[str, memoryview],
    data: MeshData,
    up: Up,
    agent: Agent | None,
    settings: BakeSettings | None,
) -> LiveContents:
    from navbake.polymesh.seams import LOOSE_CORNER, LoosePolygons, join_seams, seam_limits
    from navbake.polymesh.validate.validate import validate

    def array(name: str) -> Any:
        return decode_array(path, sections, name, _ARRAYS[name])

    if not (agent and settings):
        raise damaged(path, "it has tiles, but no agent or no settings")
    try:
        head, keys, tiles = json.loads(bytes(sections["tiles"])), array("tile_keys"), {}
        if len(keys):
            corners = np.zeros(len(points := array("tile_points")), LOOSE_CORNER)
            (corners["x"], corners["y"]), (corners["twin"], corners["seam"]) = points.T, array("tile_twins").T
            detail = (array("tile_ground_at"), array("tile_ground")) if "tile_ground" in sections else data[4:]
            loose, start = LoosePolygons(array("tile_start"), corners, *detail), starts(keys[:, 2])
            _check_tiles(loose, start)
            validate(join_seams(loose, seam_limits(agent, settings)))
            rows = enumerate(keys.tolist())
            tiles = {(row, column): loose.part(*start[index : index + 2]) for index, (row, column, _) in rows}
        live = LiveContents(tiles, checked_count("tile_size", head["tile_size"], 1))
        if not settings.live:
            return live._replace(input_hash=str(head.get("input_hash", "")))
        level = _level(array("level_vertices"), array("level_faces"), head["labels"], up)
        return live._replace(level=level, seed_links=tuple(map(dict, head["seed_links"])))
    except (LevelError, MeshError, SettingsError) as error:
        raise damaged(path, f"in its tiles or its level, {fault_of(error)}") from error
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise unreadable(path, "tiles", error) from error


def _check_tiles(loose: "LoosePolygons", start: Ints) -> None:
    """As much as the kernels that join them rely on."""
    corners, twin = loose.corners, loose.corners["twin"]
    if start[-1] != len(loose) or np.diff(start).min() < 1 or len(loose.detail_start) != len(loose.corner_start):
        raise MeshError("the arrays disagree on the number of polygons")
    check_starts(loose.corner_start, len(corners), 3, "corners")
    check_starts(loose.detail_start, len(loose.detail_triangles), 1, "ground triangles")
    paired, tile = np.flatnonzero(twin != -1), owners(start)[owners(loose.corner_start)]
    ends = corners.take(next_corners(loose.corner_start)[twin[paired]])
    is_twin = (twin[twin[paired]] == paired) & (tile[twin[paired]] == tile[paired]) & (twin[paired] >= 0)
    if not (is_twin & (ends["x"] == corners["x"][paired]) & (ends["y"] == corners["y"][paired])).all():
        raise MeshError("an edge does not match its twin")
    if not (np.isfinite(corners["x"]) & np.isfinite(corners["y"])).all():
        raise MeshError("a corner is not finite")


def _level(vertices: Any, faces: Ints, names: Any, up: Up) -> Level:
    labels = [
        Label(str(node), str(mesh), str(material), tuple(map(str, parents))) for node, mesh, material, parents in names
    ]
    level = Level(vertices, faces[:, :3], up, unwalkable=faces[:, 4] != 0)
    if not 0 <= faces[:, 3].min() <= faces[:, 3].max() < len(labels):
        raise LevelError("a face has a label that is not listed")
    return labelled(level, labels, faces[:, 3].copy())
