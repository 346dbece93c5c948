"""Keeps a mesh's `LinkIndex` in step with its links and its carving, and applies query filters to it."""

import math
from collections.abc import Mapping

import numpy as np

from navbake.geometry.trajectory import STRAIGHT
from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import Records
from navbake.navmesh.generated_links import GeneratedLinks
from navbake.polymesh.links.index import LinkIndex
from navbake.polymesh.links.table import LINK, WITHOUT_LINKS, LinkCosts, side_ends
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import LINK_BEND
from navbake.settings import Up
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import DEFAULT_SNAP, LinkSpec


class MeshLinks:
    """It is edited in place. A link that was added by hand has its serial as its key."""

    def __init__(self, up: Up, erosion: float) -> None:
        """`erosion` is how far the bake kept the mesh from walls and ledges: the radius of the body."""
        self.index = LinkIndex()
        self.rows: dict[int, int] = {}
        """By serial."""
        self.generated: GeneratedLinks | None = None
        self._up, self._erosion = up, erosion
        self._specs: Mapping[int, LinkSpec] = {}

    def update(self, mesh: QueryMesh, specs: Mapping[int, LinkSpec], boxes: Floats) -> None:
        """`specs` are all links by serial, and `boxes` hold the polygons that have come or gone since the last call."""
        old, added = self._specs, {}
        if specs is not old:
            added = {serial: spec for serial, spec in specs.items() if old.get(serial) is not spec}
            if gone := [self.rows.pop(serial) for serial in old if serial in added or serial not in specs]:
                self.index.remove(np.array(gone, np.int32))
        if len(self.index.arrays.links) and len(boxes):
            self.index.follow(mesh, boxes)
        if added:
            self.rows.update(zip(added, self.index.add(mesh, self._table(added)).tolist(), strict=True))
        self._specs = specs

    def on(self, mesh: QueryMesh, shapes: Mapping[int, CarveShape]) -> "MeshLinks":
        """The same links on another carving of the ground, where only `shapes` can be in their way."""
        copy = MeshLinks(self._up, self._erosion)
        copy.update(mesh, self._specs, np.empty((0, 6)))
        copy.generated = self.generated and self.generated.on(copy.index, mesh, shapes)
        return copy

    def costs(self, query_filter: QueryFilter) -> LinkCosts:
        index = self.index
        if not index.labels:
            return WITHOUT_LINKS
        factors, least = np.zeros(len(index.labels)), index.least_costs
        for word in query_filter.names():
            for (name, tags), label in index.labels_by_word.get(word, {}).items():
                factors[label] = query_filter.cost_for(name, tags)
        if query_filter.ignores_costs:
            factors[factors < math.inf] = 1.0
        return LinkCosts(
            factors, self._erosion, float(np.where((factors > 0) & (least < math.inf), factors, least).min())
        )

    def loose_ends(self, serial: int) -> list[str]:
        row, ends = self.rows[serial], ["start", "end"]
        if len(self.index.parts(row)):
            return []
        return [end for end, found in zip(ends, self.index.grounded[row], strict=True) if not found] or ends

    def leads(self, key: int, ends: Floats, costs: LinkCosts, slack: float) -> bool:
        """Whether a link can be taken between two points, (2, 3) in the level's frame."""
        ends, links = to_z_up(ends, self._up), self.index.arrays.links
        rows = self.index.near(np.tile(ends[:1], 2))
        for row in rows[(links["key"][rows] == key) & links["enabled"][rows]].tolist():
            if costs.factors[links["label"][row]] < math.inf:
                parts = side_ends(self.index.parts(row)).reshape(-1, 2, 2, 3)
                if any(_spans(each, way, slack) for each in parts for way in (ends, ends[::-1])):
                    return True
        return False

    def _table(self, specs: Mapping[int, LinkSpec]) -> Records:
        table, values = np.zeros(len(specs), LINK), specs.values()
        points = to_z_up(np.array([spec.segments for spec in values]), self._up).reshape(-1, 4, 3)
        table["start_a"], table["start_b"], table["end_a"], table["end_b"] = points.transpose(1, 0, 2)
        table["key"], table["label"] = list(specs), [self.index.label(spec.name, spec.tags) for spec in values]
        for column, name in (("snap", "snap"), ("cost", "cost"), ("two_way", "bidirectional"), ("enabled", "enabled")):
            table[column] = [getattr(spec, name) for spec in values]
        table["arc"], table["max_radius"] = STRAIGHT, math.inf
        table["plan_snap"] = (table["snap"] >= DEFAULT_SNAP) * (DEFAULT_SNAP + self._erosion)
        return table


def _spans(part: Floats, ends: Floats, slack: float) -> bool:
    """Whether two points face each other on a part's sides, (2, 2, 3). Heights may differ as a side may bend."""
    along, offsets = (part[:, 1] - part[:, 0])[:, :2], ends - part[:, 0]
    t = np.clip((offsets[:, :2] * along).sum() / ((along * along).sum() or 1.0), 0, 1)
    bend = 4 * LINK_BEND * math.dist(*ends) * bool(along.any())
    return bool(np.linalg.norm(offsets - t * (part[:, 1] - part[:, 0]), axis=1).max() <= slack + bend)
