"""Only for loading pickles of the first release, which name a package `navbake.mesh`. Nothing imports it.

It stands in for every module that those pickles name. A path held the whole query mesh, and loads as a `PlainPath`.
"""

import sys
from functools import cached_property
from typing import Any, Self

import numpy as np

from navbake.geometry.trajectory import STRAIGHT
from navbake.polymesh.data import MeshData
from navbake.polymesh.query_mesh import QueryMesh, build_query_mesh
from navbake.polymesh.search.path_buffers import NO_LINK, WAYPOINT
from navbake.polymesh.search.path_heights import ground_points
from navbake.polymesh.stats import Stats
from navbake.queries.path import PlainPath, PlainPaths
from navbake.support.arrays import Floats, Ints


class _OldRecord(tuple[Any, ...]):
    """Any named tuple, or any object whose state is not needed."""

    def __new__(cls, *fields: object) -> Self:
        return super().__new__(cls, fields)


class _OldScene(_OldRecord):
    """The live mesh, the uncarved mesh, the snapped links, their handles, and the function that gives polygon ids."""

    @cached_property
    def base(self) -> QueryMesh:
        """The uncarved mesh, with no polygon joined to another: heights need no more."""
        (triangles, owner, _, _, polygons, _, _, y_up), corners, _ = self[1]
        count, vertices = len(polygons), np.column_stack([corners[axis] for axis in "xyz"])
        corner_start, detail_start = (np.searchsorted(ids, range(count + 1)) for ids in (corners["polygon"], owner))
        indices = corner_start, np.arange(len(corners)), np.full(len(corners), -1), detail_start
        data = MeshData._make([vertices, *(each.astype(np.int32) for each in indices), triangles])
        return build_query_mesh(data, np.zeros(count, np.int32), y_up)


class _OldSnapshot:
    _patches: dict[int, _OldRecord]

    def number(self, base: Ints, ordinal: Ints) -> Ints:
        """A polygon's id: each carved polygon before it counts as many as its pieces."""
        carved = sorted(self._patches)
        added = np.cumsum([0, *(len(self._patches[polygon][3]) - 1 for polygon in carved)])
        return np.asarray(base + ordinal + added[np.searchsorted(carved, base)], np.int32)


class _OldPath(PlainPath):
    def __init__(self, scene: _OldScene, summary: Any, knots: Floats, corridor: Ints) -> None:
        waypoints, points = np.zeros(len(knots), WAYPOINT), knots[:, :3].copy()
        waypoints["point"], waypoints["corridor_start"], waypoints["link"] = points, knots[:, 3], knots[:, 4]
        waypoints["arc"] = STRAIGHT
        links = enumerate(waypoints["link"].tolist())
        super().__init__(
            ("complete", "partial", "off_surface")[int(summary[0])],
            points,
            scene[4](*corridor[np.diff(corridor, axis=0, prepend=-1).any(axis=1)].T),
            plan_length=summary[1],
            cost=summary[2],
            goal_distance=summary[3],
            goal_index=int(summary[4]),
            ground_points=ground_points(scene.base, waypoints, corridor) if len(knots) else None,
            links={segment: scene[3][link] for segment, link in links if link != NO_LINK},
        )

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        _OldPath.__init__(self, *(state[1][name] for name in ("_scene", "_summary", "_knots", "_steps")))


class _OldPaths(PlainPaths):
    def __setstate__(self, state: dict[str, Any]) -> None:
        paths, summaries = [], iter(state["_summaries"].tolist())
        for count, knots, corridor in state["_blocks"]:
            first_knot = first_row = 0
            for _ in range(count):
                summary = next(summaries)
                end_knot, end_row = int(summary[5]), int(summary[6])
                paths.append(
                    _OldPath(state["_scene"], summary, knots[first_knot:end_knot], corridor[first_row:end_row])
                )
                first_knot, first_row = end_knot, end_row
        super().__init__(paths)


_OLD_MODULES = "data stats network window routing.scene routing.path carving.patch carving.snapshot".split()
sys.modules.update({f"navbake.mesh.{name}": sys.modules[__name__] for name in [*_OLD_MODULES, "routing", "carving"]})
sys.modules["navbake.navmesh.world"] = sys.modules[__name__]
globals().update(
    dict.fromkeys(["Ground", "Network", "Patch", "Prices", "Window"], _OldRecord),
    MeshPath=_OldPath,
    MeshPaths=_OldPaths,
    Scene=_OldScene,
    Snapshot=_OldSnapshot,
    Stats=Stats,
    _baked_ids=lambda base, ordinal: base.copy(),
)
