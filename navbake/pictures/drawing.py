"""All that a picture shows, as plain data that every format is drawn from. Points are in the Z-up frame."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors_numpy import doubled_areas, normals_of
from navbake.pictures import palette
from navbake.pictures.markers import Marker, Patch
from navbake.settings import Agent, Up
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.support.formatting import decimal, visible
from navbake.surface.solids import Solid

NO_AREA = NO_BAND = -1
_COST_SHADES = 12


class DrawnCells(NamedTuple):
    """What only a grid has. Its rows are in the order of an image's: from the highest y down."""

    box: Floats
    """The lowest and highest corner in plan."""
    size: float
    costs: Floats
    """(rows, columns); infinite where a cell is blocked."""
    under_obstacle: Flags
    """(rows, columns). The cells that only an obstacle blocks."""


class CostMap(NamedTuple):
    """A flow field's cost to its goals."""

    step: float
    """Band n has the costs from n to n + 1 steps."""
    bands: Longs
    """For each piece of the ground; NO_BAND where the field has no way to a goal."""
    contours: Floats
    """(segments, 2, 3)."""
    levels: Longs
    """The cost along each segment, in steps."""
    goals: Floats

    def colours(self) -> list[str]:
        return palette.cost_bands(int(self.bands.max(initial=NO_BAND)) + 1)

    def text(self, level: int) -> str:
        return decimal(level * self.step, self.step)

    def label_places(self, segments: Floats, levels: Longs) -> list[tuple[str, Floats]]:
        """For some of the contours: the text of each level, at the middle of a few of its segments."""
        middles = segments.mean(axis=1)
        places = []
        for level in np.unique(levels).tolist():
            own = middles[levels == level]
            own = own[np.argsort(own[:, np.ptp(own, axis=0).argmax()], kind="stable")]
            places += [(share, self.text(level), own[int(share * len(own))]) for share in (0.5, 0.15, 0.85)]
        return [(text, at) for _, text, at in sorted(places, key=lambda place: place[0] != 0.5)]


class DrawnGround(NamedTuple):
    """A surface as it is now. Its pieces are the triangles of a mesh, or the cells of a grid row by row."""

    triangles: Floats
    """(n, 3, 3), counter-clockwise from above. Two cover a grid."""
    islands: Ints
    """(pieces,); -1 for a blocked cell."""
    areas: Ints
    """(pieces,). An index into `area_labels`, or NO_AREA."""
    outline: Floats
    """(edges, 2, 3), where the ground stops."""
    portals: Floats
    """(edges, 2, 3), the edges that two polygons share."""
    area_labels: tuple[str, ...] = ()
    cells: DrawnCells | None = None
    cost_map: CostMap | None = None

    def colouring(self, colour: str) -> str:
        """A cost map takes the place of the default colouring."""
        return "cost" if self.cost_map and colour == "island" else colour

    def colour_table(self, colour: str) -> tuple[list[str], Longs]:
        """The colours for the option `colour`, and each piece's index into them. Cells are shaded by log cost."""
        islands, areas = self.islands.astype(np.int64), self.areas.astype(np.int64)
        colours, rows = [palette.PLAIN], np.zeros_like(islands)
        if colour == "area":
            colours, rows = [*colours, *palette.AREAS], np.where(areas == NO_AREA, 0, 1 + areas % len(palette.AREAS))
        elif colour == "island":
            colours, large = [*palette.ISLANDS, *palette.SMALL_ISLANDS], len(palette.ISLANDS)
            rows = np.where(islands < large, islands, large + (islands - large) % len(palette.SMALL_ISLANDS))
        elif colour == "cost" and self.cost_map:
            colours, rows = [palette.UNREACHED, *self.cost_map.colours()], self.cost_map.bands + 1
        if not self.cells:
            return colours, rows
        is_open, shades = np.isfinite(self.cells.costs.ravel()), np.zeros_like(rows)
        logs = np.log(self.cells.costs.ravel()[is_open])
        if colour != "cost" and len(logs) and (spread := np.ptp(logs)):
            shades[is_open] = np.ceil((logs - logs.min()) / spread * _COST_SHADES - 1e-9)
        shaded = [palette.cost_shade(each, n / _COST_SHADES) for each in colours for n in range(_COST_SHADES + 1)]
        rows = np.where(is_open, 2 + rows * (_COST_SHADES + 1) + shades, self.cells.under_obstacle.ravel())
        return [palette.BLOCKED, palette.UNDER_OBSTACLE, *shaded], rows

    def island_areas(self) -> Floats:
        if self.cells:
            return np.asarray(np.bincount(self.islands[self.islands >= 0]) * self.cells.size**2, np.float64)
        return np.bincount(self.islands, np.abs(doubled_areas(self.triangles)) / 2).astype(np.float64)

    def island_box(self, island: int) -> Floats:
        if self.cells:
            rows, columns = np.nonzero(self.islands.reshape(self.cells.costs.shape) == island)
            steps = np.array([(columns.min(), -rows.max() - 1, 0), (columns.max() + 1, -rows.min(), 0)])
            return np.asarray(steps * self.cells.size + (self.cells.box[0, 0], *self.triangles.max(axis=(0, 1))[1:]))
        return box_of(self.triangles[self.islands == island].reshape(-1, 3))


class DrawnJumps(NamedTuple):
    """The open generated links of one kind."""

    kind: str
    segments: Floats
    """(n, 2, 2, 3): the start and the end of each."""
    trajectories: tuple[Floats, ...]
    """One through the middle of each."""


class DrawnLink(NamedTuple):
    name: str | None
    enabled: bool
    attached: bool
    bidirectional: bool
    segments: Floats
    """(2, 2, 3): its start and its end. Of a link that is not wide, each is one point twice."""

    @property
    def ends(self) -> Floats:
        return np.asarray(self.segments.mean(axis=1))

    @property
    def wide_ends(self) -> Floats:
        """The segments that are not points."""
        return np.asarray(self.segments[np.ptp(self.segments, axis=1).any(axis=1)])

    @property
    def colour(self) -> str:
        return palette.SWITCHED_OFF if not self.enabled else palette.LINK if self.attached else palette.MARKER


class DrawnPath(NamedTuple):
    points: Floats
    """(n, 3). There may be none."""
    text: str


@dataclass(frozen=True)
class Drawing:
    ground: DrawnGround
    up: Up
    agent: Agent | None = None
    title: str = ""
    level: Floats = field(default_factory=lambda: np.empty((0, 3, 3)))
    level_labels: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """For each triangle of the level, an index into `level_names`."""
    level_names: tuple[str, ...] = ()
    two_sided: bool = False
    """The level's faces may be wound either way."""
    obstacles: tuple[Solid, ...] = ()
    links: tuple[DrawnLink, ...] = ()
    jumps: tuple[DrawnJumps, ...] = ()
    paths: tuple[DrawnPath, ...] = ()
    markers: tuple[Marker, ...] = ()
    patches: tuple[Patch, ...] = ()

    def floor_triangles(self) -> Floats:
        """What floors are found from: the ground, and the patches, which may show ground of an older mesh."""
        return np.concatenate([self.ground.triangles, *(patch.triangles for patch in self.patches)])

    @cached_property
    def box(self) -> Floats:
        """The lowest and highest corner of what must be in view. The level is left out: it may be far larger."""
        parts = [
            self.floor_triangles(),
            *(link.segments.reshape(-1, 3) for link in self.links),
            *(path.points for path in self.paths),
            *(marker.at for marker in self.markers),
        ]
        if not any(part.size for part in parts):
            rings = [(solid.rings[0], solid.bottom) for solid in self.obstacles]
            parts = [self.level, *(np.insert(ring, 2, height, axis=1) for ring, height in rings)]
        return box_of(np.concatenate([part.reshape(-1, 3) for part in parts]))

    @cached_property
    def headroom(self) -> float:
        """The height of a body on this ground, or a guess from its size."""
        if self.agent:
            return self.agent.height
        return 2 * self.ground.cells.size if self.ground.cells else float(np.ptp(self.box, axis=0).max()) / 25 or 1.0


def area_label(name: str | None, cost: float | None = None) -> str:
    return visible((name or "area") + ("" if cost is None else f", cost {cost:g}"))


def box_of(points: Floats) -> Floats:
    return np.array([(axis.min(), axis.max()) for axis in points.T]).T if len(points) else np.zeros((2, 3))


def unit_normals(triangles: Floats) -> Floats:
    normals = normals_of(triangles)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=np.finfo(float).tiny))
