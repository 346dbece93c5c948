"""The stages from polygons to welded triangles: facets, heights, ramps, slivers, and then clashes of edge keys."""

from collections.abc import Iterator

from navbake.formats.engines.export_mesh import ExportMesh, float32_step
from navbake.formats.engines.welded.edge_keys import KeyGrid
from navbake.formats.engines.welded.facets import triangulate_facets
from navbake.formats.engines.welded.ramps import add_ramps, set_heights
from navbake.formats.engines.welded.resolve_clashes import EditBudget, KeyClashResolver
from navbake.formats.engines.welded.slivers import remove_slivers
from navbake.settings import Point

_RAMP_RUN = 1 / 40
"""The length of a step's ramp, as a fraction of the agent's height."""
_SNAP = 1 / 2000
"""Likewise, the narrowest facet."""
_ERROR_FRACTION = 0.45
"""The fraction of the height tolerance that welding may use. The rest is for the engine's rounding."""


class WeldedMesh:
    """A mesh as connected triangles with no T-junctions, in the Z-up frame."""

    def __init__(self, source: ExportMesh) -> None:
        step = min(float32_step(source.data.vertices), 2 * _SNAP * source.agent_height)
        self._error = _ERROR_FRACTION * source.height_tolerance
        self._slack = min(step, _SNAP * source.agent_height / 10)
        self._snap = max(_SNAP * source.agent_height, 4 * step)
        self._min_width = max(self._snap / 10, 2 * step)
        self.mesh, unreliable = triangulate_facets(source.data, self._snap, self._error / 8)
        set_heights(self.mesh, unreliable, self._error)
        add_ramps(self.mesh, _RAMP_RUN * source.agent_height, self._error)
        ramps = [corners for triangle, corners in self.mesh.triangles.items() if not self.mesh.planes[triangle]]
        self.mesh.step_vertices.update(*ramps)
        remove_slivers(self.mesh, self._min_width, self._error, self._slack)

    def resolve_cheap_clashes(self, grid: KeyGrid) -> None:
        """Resolves the clashes that cost no more than the allowed height error, and one cell of area."""
        self.clash_resolver(grid).resolve(EditBudget(self._error, self._error, grid.cell**2))

    def resolve_all_clashes(self, grid: KeyGrid) -> list[tuple[float, Point]]:
        """Resolves all that it can, on the smallest budget that will do. Returns the height errors and their points."""
        errors = []
        for is_last in (False, True):
            resolver = self.clash_resolver(grid)
            for budget in _budgets(self._error, grid.cell):
                resolver.resolve(budget)
            errors += resolver.errors
            if not is_last:  # A vertex that has left the ground must not tilt a large triangle.
                add_ramps(self.mesh, 1.5 * grid.cell, 2 * self._error)
                remove_slivers(self.mesh, self._min_width, self._error, self._slack)
        return errors

    def clash_resolver(self, grid: KeyGrid) -> KeyClashResolver:
        return KeyClashResolver(self.mesh, grid, self._slack, self._snap, self._error)


def _budgets(error: float, cell: float) -> Iterator[EditBudget]:
    """Rising budgets. They prefer smoothing a slope to losing area, and losing area to a bump in level ground."""
    area, allowed = cell**2, 2 * error
    yield EditBudget(error, error, area / 64)
    yield EditBudget(error, error, area / 8)
    for height in (allowed, cell / 8, cell / 4):
        yield EditBudget(max(height, allowed), allowed, area / 4)
    for factor in (1, 8):
        yield EditBudget(allowed, allowed, factor * area)
    for height in (cell / 8, cell / 4, cell / 2, cell, 2 * cell):
        yield EditBudget(max(height, allowed), max(height, allowed), 8 * area)
