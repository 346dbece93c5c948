"""Runs a field's search, and sorts what it leaves for reading."""

import math

import numpy as np

from navbake.geometry.bvh import build_bvh
from navbake.jit.records import Records, joined
from navbake.polymesh.flow_field.continuous_dijkstra import LINK_END, spread
from navbake.polymesh.flow_field.sample import FieldData, mark_needed
from navbake.polymesh.flow_field.state import Wave, new_wave
from navbake.polymesh.query_mesh import DetailMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.support.arrays import Floats, Ints

_ROOM_PER_CORNER = 8
"""Room that is never written to takes no memory."""
_LEAST_ROOM = 1 << 14


def build_field(context: SearchContext, prices: CostTable, goals: Floats, goal_polygons: Ints) -> FieldData:
    """The field of goals that are on the ground, in the inner frame. One with the polygon -1 is left out."""
    mesh, ends = context.mesh, _link_ends(context.links, prices.links)
    room = _LEAST_ROOM + _ROOM_PER_CORNER * (len(mesh.edges) + len(goals))
    while True:
        wave = new_wave(mesh, prices.zones, len(context.links), room)
        spread(wave, ends, goals, goal_polygons)
        if not wave.state[0]["is_full"]:
            return _sorted(context, wave)
        room *= 4


def _link_ends(ways: Records, costs: Floats) -> Records:
    ends = np.zeros((len(ways), 2), LINK_END)
    ends["x"], ends["y"], ends["z"] = np.stack([ways["start"], ways["end"]], axis=1).transpose(2, 0, 1)
    ends["polygon"] = np.column_stack([ways["start_polygon"], ways["end_polygon"]])
    is_open = (ends["polygon"] >= 0).all(axis=1) & (costs < math.inf)
    ends["toll"] = math.inf
    ends["toll"][is_open] = (costs[is_open] * np.linalg.norm(ways["end"] - ways["start"], axis=1)[is_open])[:, None]
    ends["toll"][~ways["two_way"], 0] = math.inf
    return ends.reshape(-1)


def _sorted(context: SearchContext, wave: Wave) -> FieldData:
    state, bases = wave.state[0], np.arange(len(context.base.detail.polygons), dtype=np.int32)
    first_piece, beams = context.number(bases, np.zeros_like(bases)), wave.beams[: state["beams"]]
    ids = (first_piece[wave.polygons["base"]] + wave.polygons["ordinal"])[beams["polygon"]]
    zones = np.zeros(ids.max(initial=-1) + 1, np.int32)
    zones[ids] = wave.polygons["zone"][beams["polygon"]]

    order = np.lexsort((beams["least"], ids))
    beams, ids, is_needed = beams.take(order), ids[order], np.ones(len(order), bool)
    mark_needed(beams, _starts(ids, len(zones)), state["near"], is_needed)
    detail, sources = _own_ground(context), joined(wave.sources[: state["sources"]])
    lit = beams.compress(is_needed), _starts(ids[is_needed], len(zones)), first_piece
    return FieldData(detail, sources, *lit, np.where(wave.bans, 1.0, wave.prices)[zones], float(state["near"]))


def _own_ground(context: SearchContext) -> DetailMesh:
    """A copy that carving will not edit. Its tree has a leaf for each piece, where the live one must try them all."""
    live, base = context.mesh.detail, context.base.detail
    first, counts = live.pieces[:, 0], live.pieces[:, 1] - live.pieces[:, 0]
    kept = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    if len(kept) == 0 or np.array_equal(live.pieces, base.pieces):
        return base
    triangles, owner = live.triangles[kept], live.owner[kept]
    a, b, c = triangles.transpose(1, 0, 2)
    tree = build_bvh(np.hstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)]), owner)
    pieces = np.arange(len(kept), dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
    return DetailMesh(
        triangles, owner, pieces, tree, joined(live.polygons), live.labels.copy(), live.tolerance, live.y_up
    )


def _starts(ids: Ints, count: int) -> Ints:
    return np.append(0, np.cumsum(np.bincount(ids, minlength=count))).astype(np.int32)
