"""The notes that several formats give of what they cannot hold."""

from collections.abc import Sequence

import numpy as np

from navbake.formats.engines.export_mesh import MAX_NAMES, ExportLink, ExportMesh, float32_step
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.support.formatting import counted, first_of, quoted_names
from navbake.surface.specs import AreaSpec, ObstacleSpec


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


def note_areas_and_links(job: ExportJob, mesh: ExportMesh, format_name: str, keepers: str) -> None:
    """Notes the areas and links that are lost in a format, and the exports that keep them."""
    areas = {area for zone in np.unique(mesh.polygon_zone) for area in mesh.zones[zone].areas}
    switched_off = [spec for spec in mesh.switches if isinstance(spec, AreaSpec)]
    lost: dict[str, Sequence[AreaSpec | ExportLink]] = {
        "area": [mesh.areas[area] for area in sorted(areas)] + switched_off,
        "link": mesh.links,
    }
    for kind, specs in lost.items():
        if specs:
            generated = sum(isinstance(spec, ExportLink) and spec.generated for spec in specs)
            listed = _listed([repr(spec.name) for spec in specs if spec.name], len(specs))
            listed += f" ({'all' if generated == len(specs) else f'{generated:,}'} generated)" if generated else ""
            job.note(
                f"{format_name} holds no {kind}s, so it leaves out {counted(len(specs), kind)}{listed}. "
                f"A {keepers} export keeps {kind}s."
            )


def note_doors(job: ExportJob, mesh: ExportMesh, format_name: str, keepers: str) -> None:
    if doors := [spec for spec in mesh.switches if isinstance(spec, ObstacleSpec)]:
        states = [f"{spec.name!r} {'closed' if spec.enabled else 'open'}" for spec in doors if spec.name]
        job.note(
            f"{format_name} holds no doors, so it fixes {counted(len(doors), 'obstacle')} as now switched"
            f"{_listed(states, len(doors))}. In a {keepers} export a game can switch them."
        )


def note_loose_links(job: ExportJob, mesh: ExportMesh) -> None:
    """A generated link has no connection only if an obstacle shuts it for good, so nothing is lost."""
    if len(loose := np.setdiff1d(np.flatnonzero([not link.generated for link in mesh.links]), mesh.connections.link)):
        names = mesh.link_names()
        listed = quoted_names([names[index] for index in loose], MAX_NAMES)
        job.note(f"These links have no ground at an end, and are left out: {listed}.")


def _listed(names: list[str], total: int) -> str:
    return f": {first_of(names, total, MAX_NAMES)}" if names else ""
