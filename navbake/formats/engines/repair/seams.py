"""Joins edges that run along each other without sharing their ends: T-junctions, and the borders of tiles."""

from collections import defaultdict

import numpy as np

from navbake.formats.engines.repair.draft import Draft
from navbake.geometry.vectors_numpy import cross, length
from navbake.support.arrays import Floats, Longs


def facing_edges(points: Floats, edges: Longs, gap: float, least_overlap: float, rise: float) -> Longs:
    """(pairs, 2). Which of (n, 2) edges run against each other within `gap` in plan, and somewhere within `rise`."""
    import shapely

    ends = points[edges]
    boxes = shapely.box(*(ends[:, :, :2].min(axis=1) - gap).T, *(ends[:, :, :2].max(axis=1) + gap).T)
    pairs = shapely.STRtree(boxes).query(boxes).T
    ones, others = ends[pairs[:, 0]], ends[pairs[:, 1]]
    along = ones[:, 1] - ones[:, 0]
    edge_length = np.maximum(length(along), 1e-300)[:, None]
    offsets = others - ones[:, :1]
    reach = (offsets[..., :2] * along[:, None, :2]).sum(axis=2) / edge_length
    shared = reach.clip(0, edge_length)
    kept = (pairs[:, 0] < pairs[:, 1]) & (shared[:, 0] - shared[:, 1] >= least_overlap)

    pairs, along, edge_length, offsets, reach, shared = (
        each[kept] for each in (pairs, along, edge_length, offsets, reach, shared)
    )
    shares = (shared - reach[:, :1]) / (reach[:, 1:] - reach[:, :1])
    there = offsets[:, :1] + shares[..., None] * (offsets[:, 1:] - offsets[:, :1])
    above = there[..., 2] - along[:, 2:] * shared / edge_length
    is_near = (np.abs(cross(along[:, None], there) / edge_length) <= gap).all(axis=1)
    is_level = (np.abs(above).min(axis=1) <= rise) | (above.prod(axis=1) < 0)
    found = pairs[is_near & is_level]
    return np.asarray(found[np.lexsort(found.T[::-1])], np.int64)


def sew(draft: Draft, edges: Longs, pairs: Longs, slack: float) -> None:
    """Gives both edges of each pair the same points where they overlap. Ends within `slack` become one."""
    additions: dict[tuple[int, int], set[int]] = defaultdict(set)
    same, plan = [], draft.points[:, :2]
    for one, other in edges[pairs].tolist():
        for (tail, head), ends in ((one, other), (other, one)):
            along = plan[head] - plan[tail]
            edge_length = float(length(along))
            for point, reach in zip(ends, ((plan[ends] - plan[tail]) @ along / edge_length).tolist(), strict=True):
                if min(abs(reach), abs(reach - edge_length)) <= slack:
                    same.append((point, tail if abs(reach) <= slack else head))
                elif 0 < reach < edge_length:
                    additions[tail, head].add(point)
    draft.insert(additions)
    draft.unite(*np.array(same, np.int64).reshape(-1, 2).T)
