"""The walls and ledges beside a short, straight piece of ground, as exact segments in plan."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.ledge_edges import without_footing
from navbake.analysis.explain.source_geometry import Scenery, steepest
from navbake.baker.config import BANK_SLOPE
from navbake.geometry.aabb import boxes_round, within
from navbake.geometry.vectors_numpy import TINY, cross, dot, right_normals
from navbake.settings import Agent
from navbake.support.arrays import Floats, Longs

_NEXT = [1, 2, 0]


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
    outward = right_normals(edges[chosen, 1] - edges[chosen, 0]) * _windings(floors)[rows[chosen], None]
    rims, rim_rows = without_footing(edges[chosen], np.ascontiguousarray(outward), floors, climb, scenery.bridge)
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
