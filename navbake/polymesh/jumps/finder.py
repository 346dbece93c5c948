"""The entry point: the links of one tile, from the ground and the level's triangles near it.

A tile's links are those with their upper side in it. They depend on nothing beyond `ground_reach` and `sweep_reach`,
nor on how polygons and triangles are numbered. So a part of a world has the links that the whole has.
"""

import numpy as np

from navbake.geometry.bvh import build_bvh
from navbake.geometry.intervals import INTERVAL
from navbake.geometry.line_profile import PIECE
from navbake.jit.records import Records, collect
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.jumps.candidates import CANDIDATE, Outline, ProposalScratch, propose
from navbake.polymesh.jumps.choose import ChoiceScratch, choose
from navbake.polymesh.jumps.detours import Routes
from navbake.polymesh.jumps.fit import widest_bodies
from navbake.polymesh.jumps.ground_lines import RUN, list_outline
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.jumps.sweep import MAX_INTERVALS, Blockers, make_blockers
from navbake.polymesh.jumps.walks import new_walk_scratch
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.outline import JUMP_LINK, NO_OUTLINE
from navbake.polymesh.query_mesh import build_query_mesh
from navbake.support.arrays import Floats


class JumpFinder:
    """Any number of threads may share one."""

    def __init__(self, data: MeshData, limits: JumpLimits) -> None:
        """`data` is uncarved ground, with at least one polygon."""
        self._mesh, self._limits = build_query_mesh(data, label_islands(data), False), limits
        pieces = np.empty(len(data.detail_triangles), PIECE)
        runs = collect(list_outline, RUN, len(data.corner_vertex), self._mesh, limits, pieces)
        boxes = np.hstack([np.minimum(runs["a"], runs["b"]), np.maximum(runs["a"], runs["b"])])
        self._outline = Outline(runs, build_bvh(boxes, np.zeros(len(runs), np.int32))) if len(runs) else None
        self._polygons = runs["polygon"].copy()

    def links_from(self, first: int, end: int, triangles: Floats) -> Records:
        """The JUMP_LINKs of the tile that has the polygons from `first` up to `end`, and these triangles in reach."""
        rows = np.arange(*np.searchsorted(self._polygons, [first, end]))
        if not len(rows):
            return NO_OUTLINE.jumps
        blockers, detail = make_blockers(triangles), self._mesh.detail
        size, clear = len(detail.triangles) + 1, np.empty(MAX_INTERVALS, INTERVAL)
        scratch = ProposalScratch(np.empty(size, np.int32), np.empty(size, PIECE), np.empty(size, RUN), clear)
        arguments = detail, self._outline, rows, blockers, self._limits, scratch
        candidates = collect(propose, CANDIDATE, 64 * len(rows), *arguments)
        links = collect(self._choose, JUMP_LINK, 4 * len(rows), candidates, blockers).copy()
        links["max_radius"] = widest_bodies(links, blockers, self._limits)
        return links

    def _choose(self, candidates: Records, blockers: Blockers, out: Records) -> int:
        kept, near = np.empty(len(out), CANDIDATE), np.empty(len(out) + 2, np.int32)
        routes = Routes(self._mesh, new_stack(), new_walk_scratch(self._mesh), kept, near, self._limits)
        sets = ChoiceScratch(*np.empty((len(ChoiceScratch._fields), MAX_INTERVALS), INTERVAL))
        return choose(candidates, np.argsort(candidates["order"]), blockers, routes, sets, out)
