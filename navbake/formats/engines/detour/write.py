"""Writes a mesh as a Detour tile set, as RecastDemo or habitat-sim reads it."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.area_ids import assign_area_ids
from navbake.formats.engines.detour.habitat import habitat_settings
from navbake.formats.engines.detour.poly_flags import HABITAT, RECAST_DEMO, assign_flags
from navbake.formats.engines.detour.tiles import DetourTileBuilder, PolyMarks
from navbake.formats.engines.detour.tiling import NO_SIDE, DetourTiling, check_references, choose_tiling
from navbake.formats.engines.export_mesh import (
    MAX_NAMES,
    NO_CONNECTIONS,
    ExportMesh,
    export_mesh_of,
    kind_of,
)
from navbake.formats.engines.notes import note_areas_and_links, note_float32, note_loose_links
from navbake.formats.export_job import ExportJob
from navbake.settings import Point
from navbake.support.arrays import Longs
from navbake.support.formatting import quoted_names


def encode_navmesh(
    job: ExportJob, origin: Point | None = None, tile_size: float | None = None, habitat: bool = False
) -> Iterator[bytes]:
    mesh = export_mesh_of(job, origin, switchable=True)
    note_float32(job, mesh)
    if habitat:  # It sets no costs, and reads past the end of the detail meshes for an off-mesh connection.
        note_areas_and_links(job, mesh, "habitat-sim's form", ".json or plain .navmesh")
        mesh = mesh._replace(links=[], connections=NO_CONNECTIONS)
        area_ids = PolyMarks(np.zeros_like(mesh.polygon_zone), np.empty(0, np.int64))
    else:
        area_ids = assign_area_ids(job, mesh)
    flags, while_open = assign_flags(job, mesh, HABITAT if habitat else RECAST_DEMO)
    tiling = choose_tiling(mesh, tile_size)
    note_loose_links(job, mesh)
    _note_tile_borders(job, mesh, tiling)
    builder = DetourTileBuilder(mesh, tiling, area_ids, flags)
    tiles = [builder.tile(index) for index in range(len(tiling.tiles))]
    check_references(tiles)
    zones, flags_while_open = (
        np.append(marks.polygons[tiling.polygons.sources], marks.connections[builder.written])
        for marks in (PolyMarks(mesh.polygon_zone, mesh.connections.zone), while_open)
    )
    _list_switches(job, mesh, zones, structs.tile_references(tiles)[builder.tile_of] + builder.slots, flags_while_open)
    (x, z), bottom = tiling.grid.origin, min(tile.header["bmin"][1] for tile in tiles)
    return structs.pack(tiles, (x, bottom, z), tiling.grid.size, habitat_settings(job, mesh) if habitat else b"")


def _note_tile_borders(job: ExportJob, mesh: ExportMesh, tiling: DetourTiling) -> None:
    if len(tiling.disconnected):
        at = mesh.format_point(tiling.centres[tiling.disconnected[0]])
        job.note(
            f"Detour joins tiles only by edges over {2 * structs.BORDER_TOLERANCE:g} long, which cuts off an area of "
            f"{tiling.disconnected_area:.2g}, such as at {at}. Use another --tile-size."
        )
    too_long = tiling.sides(*tiling.connection_tiles.T) == NO_SIDE
    if too_long.any():
        names, longest = mesh.link_names(), np.ptp(mesh.connections.ends[too_long, :, :2], axis=1).max()
        listed = quoted_names([names[index] for index in np.unique(mesh.connections.link[too_long])], MAX_NAMES)
        job.note(
            f"A link in Detour reaches only the next tile, so these are left out: {listed}. "
            f"They need a --tile-size of {np.ceil(longest):g} or more."
        )


def _list_switches(job: ExportJob, mesh: ExportMesh, zones: Longs, references: Longs, while_open: Longs) -> None:
    """The arrays are of the polygons and connections that were written."""
    rows = job.result.switches = [
        {"name": name, "kind": kind_of(spec), "enabled": spec.enabled, "polygons": [], "flags": []}
        for name, spec in zip(mesh.switch_names(), mesh.switches, strict=True)
    ]
    for zone, reference, flags in zip(zones.tolist(), references.tolist(), while_open.tolist(), strict=True):
        for index in mesh.zones[zone].switches:
            rows[index]["polygons"].append(reference)
            rows[index]["flags"].append(flags)
