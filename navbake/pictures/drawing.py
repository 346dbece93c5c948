"""All that a picture shows, as plain data. Points are in the inner frame, where Z is up."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.settings import Agent, Up

NO_AREA = -1


class Zone(NamedTuple):
    """An area, as the legend names it."""

    name: str | None
    cost: float


class Ground(NamedTuple):
    """A mesh, as it is carved."""

    triangles: Floats
    """(n, 3, 3), counter-clockwise from above."""
    islands: Ints
    """(n,)."""
    areas: Ints
    """(n,). An index into `zones`, or NO_AREA."""
    outline: Floats
    """(edges, 2, 3), where the ground stops."""
    seams: Floats
    """(edges, 2, 3), between two polygons."""
    zones: tuple[Zone, ...] = ()


class Solid(NamedTuple):
    """An obstacle: an outline and its holes, each (n, 2), between two heights."""

    name: str | None
    enabled: bool
    rings: list[Floats]
    bottom: float
    top: float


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
    solids: tuple[Solid, ...] = ()
    jumps: tuple[Jump, ...] = ()
    trails: tuple[Trail, ...] = ()
    pins: tuple[Pin, ...] = ()
    stains: tuple[Stain, ...] = ()

    def floor_triangles(self) -> Floats:
        """Patches count as ground: they may show what an older mesh had."""
        return np.concatenate([self.ground.triangles, *(stain.triangles for stain in self.stains)])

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
        points = np.concatenate([part.reshape(-1, 3) for part in parts])
        return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))

    def headroom(self) -> float:
        """The height of a body on this ground, or a guess from its size."""
        return self.agent.height if self.agent else float(np.ptp(self.box(), axis=0).max()) / 50 or 1.0
