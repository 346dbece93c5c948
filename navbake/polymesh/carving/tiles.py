"""Puts tiles of baked ground into a `LiveMesh`, and takes them out.

A tile's corners depend on the four tiles beside it, since both sides of a seam share their corners. So those are
replaced with it, and their far sides then match the ground that stays, edge for edge.
"""

from collections.abc import Callable, Mapping

import numpy as np

from navbake.geometry.bvh import build_bvh
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.data import MeshData
from navbake.polymesh.ground import TiledGround, TileKey, with_neighbours
from navbake.polymesh.half_edges import EVERY_RANK, HalfEdges, build_half_edges
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import base_polygons, triangle_boxes
from navbake.polymesh.select import keep_polygons
from navbake.polymesh.topology import owners
from navbake.support.arrays import Ints, starts

TileRows = Mapping[TileKey, range]
"""The rows of each tile's base polygons."""


def tiles_to_replace(old: TiledGround, new: TiledGround) -> set[TileKey]:
    return with_neighbours(key for key, _ in old.tiles.items() ^ new.tiles.items())


def replace_tiles(live: LiveMesh, rows: TileRows, keys: set[TileKey], ground: TiledGround) -> TileRows:
    """Makes these tiles as they are in `ground`, uncarved. New polygons are appended in the order of their keys."""
    rows = dict(rows)
    for key in keys & rows.keys():
        live.remove_tile(key, rows.pop(key))
    added = sorted(keys & ground.tiles.keys())
    if not added:
        return rows
    beside = sorted(with_neighbours(added) & rows.keys())
    data, first = ground.joined(added + beside), live.rows.polygons.used
    start = starts(np.array([len(ground.tiles[key]) for key in added + beside]))
    first_edge, count = live.rows.edges.used, int(start[len(added)])
    _append(live, data, start, added)
    rows.update({key: range(first + start[index], first + start[index + 1]) for index, key in enumerate(added)})

    outward = np.flatnonzero(data.corner_neighbour[: data.corner_start[count]] >= count)
    if len(outward):
        row_of = np.concatenate([np.arange(rows[key].start, rows[key].stop, dtype=np.int32) for key in beside])
        edges = (first_edge + outward).astype(np.int32)
        _make_twins(
            live.rows.baked.array, live.rows.polygons.array, edges, row_of[data.corner_neighbour[outward] - count]
        )
        live.splice_later(edges)
    return rows


def _append(live: LiveMesh, data: MeshData, start: Ints, keys: list[TileKey]) -> None:
    """Appends the first tiles of `data`, which have these keys. `start` has the first polygon of each of its tiles."""
    tile, polygon, neighbour = owners(start), owners(data.corner_start), data.corner_neighbour
    on_seam, count = np.zeros(len(tile), bool), start[len(keys)]
    on_seam[polygon[(neighbour >= 0) & (tile[neighbour] != tile[polygon])]] = True
    data = keep_polygons(data, tile < len(keys)) if count < len(tile) else data
    edges, polygons = build_half_edges(data, on_seam[:count]), base_polygons(data, label_islands(data))
    first_triangle = live.rows.triangles.used
    polygons = live.rows.add_base(edges, polygons, data.detail_triangles, live.epsilon)
    boxes, groups = triangle_boxes(data.detail_triangles), polygons["group"][owners(data.detail_start)]
    firsts = data.detail_start[start[: len(keys) + 1]].tolist()
    roots = [
        live.rows.forest.put(key, build_bvh(boxes[first:end], groups[first:end]), first_triangle + first)
        for key, first, end in zip(keys, firsts, firsts[1:], strict=False)
    ]
    polygons["root"] = np.array(roots)[tile[:count]]


@kernel
def _make_twins(baked: HalfEdges, polygons: Records, edges: Ints, neighbours: Ints) -> None:
    """Pairs each baked half-edge with the one of its neighbour that has the same ends."""
    for slot in range(len(edges)):
        edge, first = baked[edges[slot]], polygons[neighbours[slot]].edge
        end = baked[edge.next]
        for index in range(first, baked[first].previous + 1):
            other, other_end = baked[index], baked[baked[index].next]
            if other.x == end.x and other.y == end.y and other_end.x == edge.x and other_end.y == edge.y:
                edge.twin, other.twin = index, edges[slot]
                edge.first_rank = other.first_rank = 0
                edge.rank_count = other.rank_count = EVERY_RANK


def canonical_ids(rows: TileRows) -> Callable[[Ints], Ints]:
    """A function from base polygons of a live mesh to their ids in `TiledGround.data`."""
    ranges = [rows[key] for key in sorted(rows)]
    firsts = np.array([each.start for each in ranges], np.int32)
    order = np.argsort(firsts)
    firsts, shifts = firsts[order], (starts(np.array([len(each) for each in ranges]))[:-1] - firsts)[order]
    return lambda polygons: polygons + shifts[np.searchsorted(firsts, polygons, "right") - 1]
