"""Connects edges that run along each other without sharing their ends: at T-junctions, and at tile borders."""

from collections import defaultdict

import numpy as np

from navbake.formats.engines.repair.draft import DraftMesh
from navbake.geometry.vectors_numpy import TINY, cross, dot, length
from navbake.support.arrays import Floats, Longs


def overlapping_edges(vertices: Floats, edges: Longs, gap: float, min_overlap: float, rise: float) -> Longs:
    """(pairs, 2). Which of (n, 2) edges run opposite ways, within `gap` in plan and somewhere within `rise` in z."""
    import shapely

    ends = vertices[edges]
    boxes = shapely.box(*(ends[:, :, :2].min(axis=1) - gap).T, *(ends[:, :, :2].max(axis=1) + gap).T)
    pairs = shapely.STRtree(boxes).query(boxes).T
    ones, others = ends[pairs[:, 0]], ends[pairs[:, 1]]
    along = ones[:, 1] - ones[:, 0]
    edge_length = np.maximum(length(along), TINY)[:, None]
    offsets = others - ones[:, :1]
    along_edge = dot(offsets, along[:, None]) / edge_length
    overlap = along_edge.clip(0, edge_length)
    kept = (pairs[:, 0] < pairs[:, 1]) & (overlap[:, 0] - overlap[:, 1] >= min_overlap)

    pairs, along, edge_length = pairs[kept], along[kept], edge_length[kept]
    offsets, along_edge, overlap = offsets[kept], along_edge[kept], overlap[kept]
    t = (overlap - along_edge[:, :1]) / (along_edge[:, 1:] - along_edge[:, :1])
    points = offsets[:, :1] + t[..., None] * (offsets[:, 1:] - offsets[:, :1])
    above = points[..., 2] - along[:, 2:] * overlap / edge_length
    is_near = (np.abs(cross(along[:, None], points) / edge_length) <= gap).all(axis=1)
    is_level = (np.abs(above).min(axis=1) <= rise) | (above.prod(axis=1) < 0)
    found = pairs[is_near & is_level]
    return np.asarray(found[np.lexsort(found.T[::-1])], np.int64)


def stitch(draft: DraftMesh, edges: Longs, pairs: Longs, slack: float) -> None:
    """Gives both edges of each pair the same vertices where they overlap. Ends within `slack` are welded."""
    additions: dict[tuple[int, int], set[int]] = defaultdict(set)
    same, xy = [], draft.vertices[:, :2]
    for one, other in edges[pairs].tolist():
        for (tail, head), ends in ((one, other), (other, one)):
            along = xy[head] - xy[tail]
            edge_length = float(length(along))
            for vertex, along_edge in zip(ends, ((xy[ends] - xy[tail]) @ along / edge_length).tolist(), strict=True):
                if min(abs(along_edge), abs(along_edge - edge_length)) <= slack:
                    same.append((vertex, tail if abs(along_edge) <= slack else head))
                elif 0 < along_edge < edge_length:
                    additions[tail, head].add(vertex)
    draft.insert(additions)
    draft.weld(*np.array(same, np.int64).reshape(-1, 2).T)
