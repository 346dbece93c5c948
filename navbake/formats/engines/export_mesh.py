"""The snapshot of a mesh that every encoder reads, and the notes that several formats give."""

from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import FileError, QueryError, SettingsError
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.polymesh.data import MeshData
from navbake.queries.arguments import checked_point
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Floats, Ints
from navbake.support.formatting import counted, decimal, first_of
from navbake.surface.backend import backend_of
from navbake.surface.specs import AreaSpec, LinkSpec

_MAX_NAMES = 10


class SnappedLink(NamedTuple):
    spec: LinkSpec
    ends: Floats
    """(2, 3), in the Z-up frame. Snapped to the ground, where there is any."""
    polygons: tuple[int, int]
    """-1 for an end that has no ground."""


class ExportMesh(NamedTuple):
    data: MeshData
    """As carved."""
    up: Up
    agent: Agent | None
    settings: BakeSettings | None
    areas: list[AreaSpec]
    polygon_area: Ints
    """The index of the area that sets each polygon's cost, or -1."""
    links: list[SnappedLink]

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

    def link_names(self) -> list[str]:
        return [link.spec.name or f"unnamed link {index}" for index, link in enumerate(self.links)]


class _HasExportMesh(Protocol):
    def export_mesh(self) -> ExportMesh: ...


def export_mesh_of(job: ExportJob, origin: Any = None) -> ExportMesh:
    """The job's mesh, moved so that `origin`, a point in the level's frame, is at (0, 0, 0)."""
    mesh = cast(_HasExportMesh, backend_of(job.surface)).export_mesh()  # A grid hands over its mesh.
    data = mesh.data
    if not len(data.detail_triangles):
        raise FileError(f"Cannot export {job.result.output}: obstacles cover all the ground. Switch one off.")
    if origin is None:
        return mesh
    try:
        shift = to_z_up(np.array(checked_point("origin", origin), np.float64), mesh.up)
    except QueryError as error:
        raise SettingsError(str(error)) from None
    return mesh._replace(
        data=data._replace(vertices=data.vertices - shift, detail_triangles=data.detail_triangles - shift),
        links=[link._replace(ends=link.ends - shift) for link in mesh.links],
    )


def float32_step(points: Floats) -> float:
    """The gap between 32-bit floats at the largest coordinate."""
    return float(np.spacing(np.float32(np.abs(points).max())))


def note_float32(job: ExportJob, mesh: ExportMesh) -> None:
    if not mesh.exceeds_float32:
        return
    points = mesh.data.vertices
    step = float32_step(points)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    advice = "Bake the level in smaller parts."
    if float32_step(points - centre) < step:
        origin = ",".join(f"{value:z.0f}" for value in from_z_up(centre, mesh.up))
        advice = f"Move the level nearer the origin, or export with --origin {origin}."
    job.note(
        f"Coordinates reach {np.abs(points).max():,.0f}, where an engine's float32 numbers are {step:.2g} apart, "
        f"which spoils clearance and heights. {advice}"
    )


def note_areas_and_links(job: ExportJob, mesh: ExportMesh, format_name: str) -> None:
    """Notes the areas and links that are lost in a format that holds only triangles."""
    areas = [mesh.areas[area] for area in np.unique(mesh.polygon_area) if area >= 0]
    for kind, lost in (("area", areas), ("link", [link.spec for link in mesh.links])):
        if lost:
            names = [repr(spec.name) for spec in lost if spec.name]
            listed = f": {first_of(names, len(lost), _MAX_NAMES)}" if names else ""
            job.note(
                f"{format_name} holds no {kind}s, so it leaves out {counted(len(lost), kind)}{listed}. "
                f"A .json or .navmesh export keeps {kind}s."
            )
