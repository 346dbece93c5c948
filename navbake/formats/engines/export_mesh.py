"""The snapshot of a mesh that every encoder reads."""

from dataclasses import replace
from typing import NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import FileError
from navbake.formats.export_job import ExportJob
from navbake.geometry.trajectory import Arc
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.polymesh.data import MeshData
from navbake.settings import Agent, BakeSettings, Point, Up
from navbake.shapes import moved_shape
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.support.formatting import decimal
from navbake.surface.backend import backend_of
from navbake.surface.specs import AreaSpec, ObstacleSpec

MAX_NAMES = 10


class ExportLink(NamedTuple):
    """Points are in the Z-up frame."""

    name: str | None
    tags: frozenset[str]
    enabled: bool
    bidirectional: bool
    snap: float
    cost: float
    generated: bool
    max_radius: float
    arc: Arc
    segments: Floats
    """(2, 2, 3): its start and its end, as they were given."""
    parts: Floats
    """(n, 2, 2, 3): each stretch of it that is attached, as a segment at its start and one at its end."""
    part_polygons: Ints
    """(n, 2): those that the segments lie in."""
    part_zones: Longs
    """In a switchable mesh: for each part, the zone of the doors that are in its way while closed."""


class Connections(NamedTuple):
    """The links as engines have them: from one point to another. A link with no ground at an end has none."""

    link: Longs
    """The index of the link that each stands for."""
    ends: Floats
    """(connections, 2, 3), in the Z-up frame."""
    polygons: Ints
    """(connections, 2)."""
    zone: Longs
    """That of the doors in the way of each."""

    def where(self, chosen: Flags) -> "Connections":
        return Connections._make(column[chosen] for column in self)


NO_CONNECTIONS = Connections(
    np.empty(0, np.int64), np.empty((0, 2, 3)), np.empty((0, 2), np.int32), np.empty(0, np.int64)
)


class Zone(NamedTuple):
    """What lies on some ground, as indices of a mesh's `areas` and `switches`."""

    areas: tuple[int, ...]
    switches: tuple[int, ...]


Switch = ObstacleSpec | AreaSpec
"""What a game may switch: a door, which is an obstacle that has a name or is off; or an area that is off."""


class ExportMesh(NamedTuple):
    data: MeshData
    """As carved; or, if it is `switchable`, with each switch as a zone of its own."""
    up: Up
    agent: Agent | None
    settings: BakeSettings | None
    areas: list[AreaSpec]
    """Those that are on."""
    switches: list[Switch]
    zones: list[Zone]
    """The first is that of nothing."""
    polygon_zone: Longs
    links: list[ExportLink]
    connections: Connections
    """Empty, unless it is `switchable`."""

    @property
    def polygon_area(self) -> Ints:
        """The index of the area that sets each polygon's cost, or -1."""
        return np.array([max(zone.areas, default=-1) for zone in self.zones], np.int32)[self.polygon_zone]

    def is_closed(self, zone: Zone) -> bool:
        return any(self.switches[index].enabled for index in zone.switches)

    @property
    def agent_height(self) -> float:
        """Or a guess from the mesh's size, if it has no agent. The exporters' tolerances are fractions of it."""
        if self.agent:
            return self.agent.height
        return min(2.0, 0.1 * float(np.linalg.norm(np.ptp(self.data.vertices, axis=0))))

    @property
    def height_tolerance(self) -> float:
        return self.settings.cell_height if self.settings else self.agent_height / 200

    @property
    def exceeds_float32(self) -> bool:
        """Whether it is so far from the origin that float32 spoils its coordinates."""
        return float32_step(self.data.vertices) > self.height_tolerance / 4

    def format_point(self, point: ArrayLike) -> str:
        """A point of the Z-up frame, as the user would type it."""
        return ",".join(map(decimal, from_z_up(np.array(point), self.up)))

    def area_names(self) -> list[str]:
        return [spec.name or f"unnamed area {index}" for index, spec in enumerate(self.areas)]

    def switch_names(self) -> list[str]:
        return [spec.name or f"unnamed {kind_of(spec)} {index}" for index, spec in enumerate(self.switches)]

    def link_names(self) -> list[str]:
        return [
            link.name or f"{'generated' if link.generated else 'unnamed'} link {index}"
            for index, link in enumerate(self.links)
        ]


class _HasExportMesh(Protocol):
    def export_mesh(self, switchable: bool) -> ExportMesh: ...


def kind_of(switch: Switch) -> str:
    return "door" if isinstance(switch, ObstacleSpec) else "area"


def export_mesh_of(job: ExportJob, origin: Point | None = None, switchable: bool = False) -> ExportMesh:
    """The job's mesh, moved so that `origin`, a point in the level's frame, is at (0, 0, 0).

    `switchable` is for a format in which a game can open a door, and which holds links as connections.
    """
    mesh = cast(_HasExportMesh, backend_of(job.surface)).export_mesh(switchable)  # A grid hands over its mesh.
    data = mesh.data
    if all(mesh.is_closed(mesh.zones[zone]) for zone in np.unique(mesh.polygon_zone)):
        raise FileError(
            f"Cannot export {job.result.output}, since there is no ground: {backend_of(job.surface).why_empty()}"
        )
    if origin is None:
        return mesh
    point = np.array(origin)
    shift = to_z_up(point, mesh.up)
    return mesh._replace(
        switches=[replace(spec, shape=moved_shape(spec.shape, -point, mesh.up)) for spec in mesh.switches],
        connections=mesh.connections._replace(ends=mesh.connections.ends - shift),
        data=data._replace(vertices=data.vertices - shift, detail_triangles=data.detail_triangles - shift),
        links=[link._replace(segments=link.segments - shift, parts=link.parts - shift) for link in mesh.links],
    )


def float32_step(points: Floats) -> float:
    """The gap between 32-bit floats at the largest coordinate."""
    return float(np.spacing(np.float32(np.abs(points).max())))
