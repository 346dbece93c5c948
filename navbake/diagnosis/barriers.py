"""The walls and ledges beside a short, straight piece of ground, as exact segments in plan."""

from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Longs
from navbake.baker.gauge import BANK_SLOPE
from navbake.diagnosis.flat import TINY, boxes_round, cross, dot, length, rightward, within
from navbake.diagnosis.scenery import Scenery, steepest
from navbake.settings import Agent

_NEXT = [1, 2, 0]
_MOST_PAIRS = 200_000


class Barriers(NamedTuple):
    segments: Floats
    """(n, 2, 3)."""
    faces: Longs


def barriers_near(scenery: Scenery, body: Agent, leg: Floats, reach: float) -> Barriers:
    """What stops this body within reach of a leg, (2, 3), that lies along the ground."""
    low = leg.min(axis=0) - np.array([reach, reach, body.climb + reach])
    high = leg.max(axis=0) + np.array([reach, reach, body.height])
    faces = scenery.near(low - scenery.bridge, high + scenery.bridge)
    triangles, run = scenery.triangles[faces], leg[1] - leg[0]
    over = triangles[..., 2] - leg[0, 2] - dot(triangles - leg[0], run) * run[2] / (dot(run, run) + TINY)
    barred, tilts = scenery.level.unwalkable[faces], scenery.tilts[faces]
    ground = (tilts <= steepest(body)) & ~barred
    climb, height = body.climb + 2 * scenery.touch, body.height - 2 * scenery.touch
    is_bank = (tilts < BANK_SLOPE) & (over.max(axis=1) > climb)
    feet = np.where(barred | is_bank, 4 * scenery.touch, climb)
    solid = ~ground & (over.max(axis=1) > feet) & (over.min(axis=1) < height)
    walls, wall_rows = _outlines(triangles[solid], over[solid], feet[solid, None], height)

    edges, rows = _clipped_edges(triangles[ground], over[ground], np.array(-climb - scenery.bridge), height)
    chosen = _unshared(edges, scenery.touch, within(boxes_round(edges), low, high))
    floors = triangles[ground]
    outward = rightward(edges[chosen, 1] - edges[chosen, 0]) * _windings(floors)[rows[chosen], None]
    rims, rim_rows = _without_footing(scenery, edges[chosen], outward, floors, climb)
    sources = faces[solid][wall_rows], faces[ground][rows[chosen][rim_rows]]
    return Barriers(np.concatenate([walls, rims]), np.concatenate(sources))


def _windings(triangles: Floats) -> Floats:
    return np.asarray(np.sign(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])))


def _outlines(triangles: Floats, over: Floats, low: Floats, high: float) -> tuple[Floats, Longs]:
    """The edges of the part of each triangle that lies between two heights over the ground, and their triangles."""
    parts = [_clipped_edges(triangles, over, low, high)]
    for above in over - low, over - high:
        row, edge = np.nonzero((above > 0) != (above[:, _NEXT] > 0))
        here, there, start = above[row, edge], above[row, (edge + 1) % 3], triangles[row, edge]
        points = start + (triangles[row, (edge + 1) % 3] - start) * (here / (here - there))[:, None]
        parts.append((points.reshape(-1, 2, 3), row[::2]))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _clipped_edges(triangles: Floats, over: Floats, low: Floats, high: float) -> tuple[Floats, Longs]:
    rises = over[:, _NEXT] - over
    rises = np.where(np.abs(rises) < 1e-30, 1e-30, rises)
    enter, leave = (low - over) / rises, (high - over) / rises
    first, last = np.maximum(np.minimum(enter, leave), 0), np.minimum(np.maximum(enter, leave), 1)
    row, edge = np.nonzero(first < last)
    start, shares = triangles[row, edge], np.stack([first[row, edge], last[row, edge]], axis=1)
    return start[:, None] + shares[..., None] * (triangles[row, (edge + 1) % 3] - start)[:, None], row


def _unshared(edges: Floats, touch: float, chosen: Longs) -> Longs:
    """Those of the chosen edges that no other runs back along."""
    if not len(chosen):
        return chosen
    keys = np.rint((edges[chosen] - edges[chosen[0], 0]) / touch) @ (1.0, np.pi * 1e3, np.e * 1e6)
    present = set(map(tuple, keys.tolist()))
    return chosen[[(end, start) not in present for start, end in keys.tolist()]]


def _without_footing(
    scenery: Scenery, edges: Floats, outward: Floats, floors: Floats, climb: float
) -> tuple[Floats, Longs]:
    """The parts of the edges with no floor within a step, just outside them or a crack away; and their edges."""
    covers: list[list[tuple[float, float]]] = [[] for _ in edges]
    batch = max(_MOST_PAIRS // max(len(floors), 1), 1)
    for first in range(0, len(edges), batch):
        some = slice(first, first + batch)
        for edge, start, end in _covers(scenery, edges[some], outward[some], floors, climb):
            covers[first + edge].append((start, end))
    rows, shares = [], []
    for row, size in enumerate(length(edges[:, 1] - edges[:, 0]).tolist()):
        reached = 0.0
        for start, end in [*sorted(covers[row]), (1.0, 1.0)]:
            if (start - reached) * size > scenery.bridge or start - reached == 1:
                rows.append(row)
                shares.append((reached, start))
            reached = max(reached, end)
    bare = edges[rows]
    return bare[:, :1] + np.reshape(shares, (-1, 2, 1)) * (bare[:, 1:] - bare[:, :1]), np.array(rows, np.int64)


def _covers(
    scenery: Scenery, edges: Floats, outward: Floats, floors: Floats, climb: float
) -> list[tuple[int, float, float]]:
    """Each edge that has a floor beside it, and the shares of it between which it has."""
    ours, theirs = boxes_round(edges, np.array([scenery.bridge, scenery.bridge, 2 * climb])), boxes_round(floors)
    near = ((ours[0, :, :, None] <= theirs[1, :, None]) & (ours[1, :, :, None] >= theirs[0, :, None])).all(axis=0)
    edge, floor = np.nonzero(near)
    corners, runs = floors[floor] - edges[edge, :1], edges[edge, 1] - edges[edge, 0]
    sides = (corners[:, _NEXT] - corners) * _windings(corners)[:, None, None]
    offsets = np.multiply.outer(np.array([0.25, 1.0]) * scenery.bridge, outward[edge])
    depths, rates = cross(sides, offsets[:, :, None] - corners), cross(sides, runs[:, None])
    limits = -depths / np.where(np.abs(rates) < 1e-30, 1e-30, rates)
    starts = np.where(rates > -1e-30, limits, 0).max(axis=2, initial=0)
    ends = np.where(rates > -1e-30, 1, limits).min(axis=2, initial=1)
    middles = np.clip((starts + ends) / 2, 0, 1)[..., None] * runs - corners[:, 0]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    rises = cross(middles, second) * first[:, 2] + cross(first, middles) * second[:, 2]
    areas = cross(first, second)
    offset, pair = np.nonzero((starts < ends) & (np.abs(rises - middles[..., 2] * areas) <= climb * np.abs(areas)))
    return list(zip(edge[pair].tolist(), starts[offset, pair].tolist(), ends[offset, pair].tolist(), strict=True))
