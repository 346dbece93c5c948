"""Gathers the `ExportMesh` that the engine formats are written from."""

import numpy as np

from navbake.formats.engines.export_mesh import ExportMesh, SnappedLink
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.up_axis import to_z_up
from navbake.navmesh.state import MeshState
from navbake.support.arrays import starts


def make_export_mesh(state: MeshState, contents: MeshContents) -> ExportMesh:
    """It needs the lock held."""
    data, detail = state.carved.data, state.mesh.detail
    areas = {serial: spec for serial, spec in sorted(state.areas.items()) if spec.enabled}
    numbers = {serial: number for number, serial in enumerate(areas)}
    newest = [max((numbers[serial] for serial in zone if serial in numbers), default=-1) for zone in state.zones]
    counts = detail.pieces[:, 1] - detail.pieces[:, 0]
    live = np.unique(
        detail.owner[np.repeat(detail.pieces[:, 0] - starts(counts)[:-1], counts) + np.arange(counts.sum())]
    )
    polygon_area = np.full(len(data.corner_start) - 1, -1, np.int32)
    polygon_area[state.public_ids(live)] = np.array(newest)[detail.polygons["zone"][live]]

    links = []
    for spec, link in zip(state.links.values(), state.snapped_links, strict=True):
        under = np.array([link["start_polygon"], link["end_polygon"]], np.int32)
        asked = to_z_up(np.array([spec.start, spec.end]), contents.up)
        start, end = np.where(under < 0, -1, state.public_ids(under.clip(min=0))).tolist()
        links.append(SnappedLink(spec, np.where(under[:, None] < 0, asked, [link["start"], link["end"]]), (start, end)))
    return ExportMesh(data, contents.up, contents.agent, contents.settings, list(areas.values()), polygon_area, links)
