"""The obstacles of a mesh, as barriers."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.barriers import Barriers
from navbake.geometry.aabb import boxes_round, within
from navbake.geometry.vectors_numpy import TINY, closest_on_segments, intersect, length
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent
from navbake.support.arrays import Floats

_QUARTER_SIDES = 16


class _Footprint(NamedTuple):
    place: int
    edges: Floats


class Obstacles:
    """Those that are switched on. Each is known by its place among all of the mesh's."""

    def __init__(self, mesh: NavMesh | None) -> None:
        self.handles = mesh.obstacles.all() if mesh else []
        self._footprints: list[_Footprint] = []
        spans = []
        for index, handle in enumerate(self.handles):
            if mesh and handle.enabled:
                edges, bottom, top = _footprint(mesh, index)
                self._footprints.append(_Footprint(index, edges))
                spans.append([(*edges[..., :2].min(axis=(0, 1)), bottom), (*edges[..., :2].max(axis=(0, 1)), top)])
        self._boxes = boxes_round(np.reshape(spans, (-1, 2, 3)))

    def name(self, index: int) -> str:
        return self.handles[index].name or ""

    def near(self, leg: Floats, agent: Agent, reach: float) -> dict[int, float]:
        """The distance in plan of each that is within reach of a leg, and in the body's height; 0 if they meet."""
        distances = {index: _distance(edges, leg) for index, edges in self._round(leg, agent, reach)}
        return {index: distance for index, distance in distances.items() if distance <= reach}

    def added_to(self, barriers: Barriers, leg: Floats, agent: Agent, reach: float) -> Barriers:
        """The edges of an obstacle have the complement of its index for their face."""
        near = self._round(leg, agent, reach)
        segments = np.concatenate([barriers.segments, *(edges for _, edges in near)])
        return Barriers(segments, np.concatenate([barriers.faces, *([~index] * len(edges) for index, edges in near)]))

    def _round(self, leg: Floats, agent: Agent, reach: float) -> list[_Footprint]:
        if not self._footprints:
            return []
        low = leg.min(axis=0) - np.array([reach, reach, 0])
        high = leg.max(axis=0) + np.array([reach, reach, agent.height])
        return [self._footprints[row] for row in within(self._boxes, low, high)]


def _footprint(mesh: NavMesh, index: int) -> tuple[Floats, float, float]:
    import shapely

    from navbake.surface.footprint import outline_of

    outline = outline_of(mesh.obstacles.all()[index].shape, mesh.up)
    shape = outline.core.buffer(outline.radius, quad_segs=_QUARTER_SIDES) if outline.radius else outline.core
    rings = [shapely.get_coordinates(ring) * (1, -1 if mesh.up == "y" else 1) for ring in shapely.get_rings(shape)]
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    return np.pad(edges, ((0, 0), (0, 0), (0, 1))), outline.bottom, outline.top


def _distance(edges: Floats, leg: Floats) -> float:
    starts, ends = (edges - leg[0]).transpose(1, 0, 2)
    origin, run = np.zeros(3), leg[1] - leg[0]
    straddles = (starts[:, 1] > 0) != (ends[:, 1] > 0)
    a, b = starts[straddles], ends[straddles]
    is_inside = np.count_nonzero(a[:, 0] - a[:, 1] * (b[:, 0] - a[:, 0]) / (b[:, 1] - a[:, 1] + TINY) > 0) % 2
    if is_inside or intersect(starts, ends, origin, run).any():
        return 0.0
    gaps = [
        starts - closest_on_segments(starts, origin, run),
        *(closest_on_segments(end, starts, ends) - end for end in (origin, run)),
    ]
    return float(length(np.concatenate(gaps)).min())
