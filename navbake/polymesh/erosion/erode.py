"""Erodes baked ground, whole or tile by tile. Heights stay as they were baked."""

import numpy as np

from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.jit.records import joined
from navbake.polymesh.carving.patch import PATCH_CORNER, list_corners
from navbake.polymesh.carving.subdivision import REMOVED
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.erosion.cut_walls import NO_GROUP, Walls, cut_walls
from navbake.polymesh.erosion.detail import BakedPolygons, ErodedPolygons, detail_triangles
from navbake.polymesh.erosion.remesh import remesh
from navbake.polymesh.erosion.treads import shallow_treads
from navbake.polymesh.ground import TiledGround, TileKey, WholeGround, reach_of
from navbake.polymesh.seams import LOOSE_CORNER, LoosePolygons, SeamLimits, welded
from navbake.support.arrays import Ints


def eroded(
    ground: WholeGround, depth: float, config: CarveConfig, last: tuple[WholeGround, WholeGround] | None = None
) -> WholeGround:
    """The ground that is at least `depth` from the walls. `config` is that of `ground`.

    `last` is earlier ground and its result at this depth. Only the tiles near those that differ are eroded again.
    """
    if isinstance(ground, TiledGround):
        nothing = TiledGround({}, ground.limits, ground.reach, ground.y_up)
        old, result = last or (nothing, nothing)
        assert isinstance(old, TiledGround)
        assert isinstance(result, TiledGround)
        return result.with_tiles(_eroded_tiles(old, ground, depth, config))
    groups, limits = np.zeros(len(ground.data.corner_start) - 1, np.int32), SeamLimits(0.0, 0.0, config.epsilon)
    if left := _eroded_groups(ground, groups, depth, config):
        return WholeGround(welded(left[0], limits), ground.y_up)
    return TiledGround({}, limits, reach_of(ground.data.vertices), ground.y_up)  # Only tiled ground can be empty.


def _eroded_tiles(
    old: TiledGround, new: TiledGround, depth: float, config: CarveConfig
) -> dict[TileKey, LoosePolygons | None]:
    changed, reach = old.tiles.items() ^ new.tiles.items(), 2 * ARC_VERTEX_RADIUS * (config.radius + depth)
    keys = _tiles_near(new, [tile for _, tile in changed], reach)
    result: dict[TileKey, LoosePolygons | None] = dict.fromkeys([*keys, *(key for key, _ in changed)])
    if keys:
        # The tiles round them have walls that erode them. Their far sides pass for walls too, but are out of reach.
        context = _tiles_near(new, [new.tiles[key] for key in keys], reach)
        numbers = {key: number for number, key in enumerate(keys)}
        groups = np.array([numbers.get(key, NO_GROUP) for key in context], np.int32)
        data, groups = new.joined(context), groups.repeat([len(new.tiles[key]) for key in context])
        left = _eroded_groups(WholeGround(data, new.y_up), groups, depth, config)
        result.update({keys[group]: polygons for group, polygons in left.items()})
    return result


def _tiles_near(ground: TiledGround, others: list[LoosePolygons], reach: float) -> list[TileKey]:
    keys = sorted(ground.tiles)
    boxes, is_near = np.array([ground.tiles[key].box for key in keys]).reshape(-1, 4), np.zeros(len(keys), bool)
    for other in others:
        is_near |= ((boxes[:, :2] <= other.box[2:] + reach) & (boxes[:, 2:] >= other.box[:2] - reach)).all(axis=1)
    return [keys[index] for index in np.flatnonzero(is_near)]


def _eroded_groups(ground: WholeGround, groups: Ints, depth: float, config: CarveConfig) -> dict[int, LoosePolygons]:
    """What is left of each group of polygons, if anything. Portals to other groups become seams."""
    data, baked, radius = ground.data, ground.base.edges, config.radius + depth
    edges = joined(baked, shallow_treads(ground.base, radius, config))
    cut = cut_walls(Walls(edges, len(baked), depth + 2 * config.epsilon, radius), groups, config.epsilon)
    edges, faces, sources = remesh(data, *cut, config)
    faces = faces.take(np.flatnonzero(faces["zone"] != REMOVED))
    if not len(faces):
        return {}
    faces["zone"] = sources[faces["edge"]]
    faces = faces.take(groups[faces["zone"]].argsort(kind="stable"))
    start, listed = np.zeros(len(faces) + 1, np.int32), np.empty(np.count_nonzero(edges["face"] >= 0), PATCH_CORNER)
    list_corners(edges, faces, np.full(len(edges), -1, np.int32), start, listed)
    triangles = detail_triangles(
        BakedPolygons(data, baked, groups), ErodedPolygons(faces, start, listed), config.epsilon
    )
    corners = np.zeros(len(listed), LOOSE_CORNER)
    corners["x"], corners["y"], corners["twin"] = listed["x"], listed["y"], listed["twin"]
    corners["seam"] = listed["side"] >= 0
    detail_start = np.searchsorted(triangles["piece"], np.arange(len(faces) + 1)).astype(np.int32)
    whole = LoosePolygons(start, corners, detail_start, triangles["corners"])
    left, firsts = np.unique(groups[faces["zone"]], return_index=True)
    ends = [*firsts[1:].tolist(), len(whole)]
    return {group: whole.part(first, end) for group, first, end in zip(left.tolist(), firsts, ends, strict=True)}
