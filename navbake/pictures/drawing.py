"""All that a picture shows, as plain data. Points are in the inner frame, where Z is up."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.settings import Agent, Up
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.solids import Solid

NO_AREA = -1


class Zone(NamedTuple):
    """An area, or a grid's terrain, as the legend names it."""

    name: str | None
    cost: float | None


class Cells(NamedTuple):
    """What only a grid has. Its rows run as those of a picture do, from the highest plan y down."""

    box: Floats
    """The lowest and highest corner in plan."""
    size: float
    costs: Floats
    """(rows, columns); infinite where a cell is blocked."""
    taken: Flags
    """(rows, columns). The cells that only an obstacle blocks."""


class Ground(NamedTuple):
    """A surface as it is now. Its pieces are the triangles of a mesh, or the cells of a grid row by row."""

    triangles: Floats
    """(n, 3, 3), counter-clockwise from above. Two cover a grid."""
    islands: Ints
    """(pieces,); -1 for a blocked cell."""
    areas: Ints
    """(pieces,). An index into `zones`, or NO_AREA."""
    outline: Floats
    """(edges, 2, 3), where the ground stops."""
    seams: Floats
    """(edges, 2, 3), between two polygons."""
    zones: tuple[Zone, ...] = ()
    cells: Cells | None = None

    def island_areas(self) -> Floats:
        if self.cells:
            return np.asarray(np.bincount(self.islands[self.islands >= 0]) * self.cells.size**2, np.float64)
        a, b, c = self.triangles.transpose(1, 0, 2)
        return np.bincount(self.islands, np.abs(np.cross(b - a, c - a)[:, 2]) / 2).astype(np.float64)

    def island_box(self, island: int) -> Floats:
        if self.cells:
            rows, columns = np.nonzero(self.islands.reshape(self.cells.costs.shape) == island)
            steps = np.array([(columns.min(), -rows.max() - 1, 0), (columns.max() + 1, -rows.min(), 0)])
            return np.asarray(steps * self.cells.size + (self.cells.box[0, 0], *self.triangles.max(axis=(0, 1))[1:]))
        return box_of(self.triangles[self.islands == island].reshape(-1, 3))


class Jump(NamedTuple):
    """A link."""

    name: str | None
    enabled: bool
    attached: bool
    two_way: bool
    ends: Floats


class Trail(NamedTuple):
    """A path. It may have no points."""

    points: Floats
    text: str


class Pin(NamedTuple):
    """A marker."""

    at: Floats
    text: str
    colour: str


class Stain(NamedTuple):
    """A patch."""

    triangles: Floats
    text: str
    colour: str


@dataclass(frozen=True)
class Drawing:
    ground: Ground
    up: Up
    agent: Agent | None = None
    title: str = ""
    level: Floats = field(default_factory=lambda: np.empty((0, 3, 3)))
    level_labels: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """For each triangle of the level, an index into `level_names`."""
    level_names: tuple[str, ...] = ()
    two_sided: bool = False
    """The level's faces may be wound either way."""
    solids: tuple[Solid, ...] = ()
    jumps: tuple[Jump, ...] = ()
    trails: tuple[Trail, ...] = ()
    pins: tuple[Pin, ...] = ()
    stains: tuple[Stain, ...] = ()

    def floor_triangles(self) -> Floats:
        """Patches count as ground: they may show what an older mesh had."""
        return np.concatenate([self.ground.triangles, *(stain.triangles for stain in self.stains)])

    @cached_property
    def box(self) -> Floats:
        """The lowest and highest corner of what must be in view. A level may reach far beyond its ground."""
        parts = [
            self.floor_triangles(),
            *(jump.ends for jump in self.jumps),
            *(trail.points for trail in self.trails),
            *(pin.at for pin in self.pins),
        ]
        if not any(part.size for part in parts):
            rings = [(solid.rings[0], solid.bottom) for solid in self.solids]
            parts = [self.level, *(np.insert(ring, 2, height, axis=1) for ring, height in rings)]
        return box_of(np.concatenate([part.reshape(-1, 3) for part in parts]))

    @cached_property
    def headroom(self) -> float:
        """The height of a body on this ground, or a guess from its size."""
        if self.agent:
            return self.agent.height
        return 2 * self.ground.cells.size if self.ground.cells else float(np.ptp(self.box, axis=0).max()) / 25 or 1.0


def box_of(points: Floats) -> Floats:
    return np.array([(axis.min(), axis.max()) for axis in points.T]).T if len(points) else np.zeros((2, 3))


def unit_normals(triangles: Floats) -> Floats:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=np.finfo(float).tiny))
