"""The stages from polygons to welded triangles: facets, heights, ramps, slivers, and then clashes of edge keys."""

from collections.abc import Sequence

import numpy as np

from navbake.formats.engines.editable_mesh import EditableMesh, edited, face_rings
from navbake.formats.engines.export_mesh import ExportMesh, float32_step
from navbake.formats.engines.welded.edge_keys import KeyGrid, clashing_edges
from navbake.formats.engines.welded.facets import triangulate_facets
from navbake.formats.engines.welded.ramps import add_ramps, mark_steps, set_heights
from navbake.formats.engines.welded.resolve_clashes import EditBudget, EditLimits, resolve_clashes
from navbake.formats.engines.welded.slivers import remove_slivers
from navbake.support.arrays import Floats, Ints, Longs

_RAMP_RUN = 1 / 40
"""The length of a step's ramp, as a fraction of the agent's height."""
_SNAP = 1 / 2000
"""Likewise, the narrowest facet."""
_ERROR_FRACTION = 0.45
"""The fraction of the height tolerance that welding may use. The rest is for the engine's rounding."""
_ROUNDS = 3
"""An edit can make a clash at a vertex that had none, so they are looked for again."""


class WeldedMesh:
    """A mesh as connected triangles with no T-junctions, in the Z-up frame. `regions` has one for each polygon."""

    def __init__(self, source: ExportMesh, regions: Longs | None = None) -> None:
        step = min(float32_step(source.data.vertices), 2 * _SNAP * source.agent_height)
        snap = max(_SNAP * source.agent_height, 4 * step)
        self.error = _ERROR_FRACTION * source.height_tolerance
        self.limits = EditLimits(min(step, _SNAP * source.agent_height / 10), snap, self.error)
        self._min_width = max(snap / 10, 2 * step)
        self.mesh = triangulate_facets(source.data, snap, self.error / 8)
        if regions is not None:
            self.mesh.faces["region"] = regions[self.mesh.faces["polygon"]]
        set_heights(self.mesh, self.error)
        self.add_ramps(_RAMP_RUN * source.agent_height, self.error)
        mark_steps(self.mesh, source.height_tolerance)

    def triangles(self) -> tuple[Floats, Ints]:
        """The vertices in use, and the triangles."""
        rings = face_rings(self.mesh)
        return rings.points, rings.corner_vertex.reshape(-1, 3)

    def add_ramps(self, run: float, error: float) -> None:
        """So that a vertex which is off the ground tilts no large triangle."""
        self.mesh = mesh = edited(self.mesh, int(self.mesh.used[0]["faces"]), add_ramps, run, error)
        remove_slivers(mesh, self._min_width, self.error, self.limits.slack)

    def resolve(
        self, grid: KeyGrid, budgets: Sequence[EditBudget], joined: EditableMesh, at_steps: bool = False
    ) -> bool:
        """Edits the triangles where `joined`, which is they or polygons made of them, has clashes. False if none."""
        edges = clashing_edges(joined, grid)
        vertices = np.unique(joined.edges["origin"][np.concatenate([edges, edges ^ 1])])
        vertices = vertices[vertices < self.mesh.used[0]["vertices"]]
        if len(vertices := vertices[self.mesh.vertices["on_step"][vertices]] if at_steps else vertices):
            resolve_clashes(self.mesh, grid, self.limits, budgets, vertices)
        return len(vertices) > 0

    def resolve_cheap_clashes(self, grid: KeyGrid) -> None:
        """Resolves the clashes that cost no more than the allowed height error, and one cell of area."""
        self._resolve_triangles(grid, [EditBudget(self.error, self.error, grid.cell**2)])

    def resolve_all_clashes(self, grid: KeyGrid) -> None:
        """Resolves all that it can, on the smallest budget that will do."""
        budgets = rising_budgets(self.error, grid.cell, 2 * grid.cell)
        self._resolve_triangles(grid, budgets)
        self.add_ramps(1.5 * grid.cell, 2 * self.error)
        self._resolve_triangles(grid, budgets)

    def _resolve_triangles(self, grid: KeyGrid, budgets: Sequence[EditBudget]) -> None:
        for _ in range(_ROUNDS):
            if not self.resolve(grid, budgets, self.mesh):
                return


def rising_budgets(error: float, cell: float, max_error: float) -> list[EditBudget]:
    """They prefer smoothing a slope to losing area, and losing area to a bump in level ground."""
    area, allowed = cell**2, 2 * error
    heights = sorted({max(min(cells * cell, max_error), allowed) for cells in (1 / 8, 1 / 4, 1 / 2, 1, 2)})
    return [
        EditBudget(error, error, area / 64),
        EditBudget(error, error, area / 8),
        *(EditBudget(height, allowed, area / 4) for height in sorted({allowed, *heights[:2]})),
        *(EditBudget(allowed, allowed, factor * area) for factor in (1, 8)),
        *(EditBudget(height, height, 8 * area) for height in heights),
    ]
