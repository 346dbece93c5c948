"""Gathers the `ExportMesh` that the engine formats are written from."""

from collections.abc import Mapping

import numpy as np

from navbake.formats.engines.export_mesh import NO_CONNECTIONS, Connections, ExportMesh, SnappedLink, Switch, Zone
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import TINY
from navbake.navmesh.link_handles import generated_spec
from navbake.navmesh.state import MeshState
from navbake.polymesh.carving.carver import Carver
from navbake.polymesh.links.table import side_ends
from navbake.polymesh.local.raycast import snap_to_ground
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.outline import link_bytes, whole_outline
from navbake.polymesh.snap_extents import SnapExtents
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats, Ints, Longs
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec

_CORNERS = "start_a", "start_b", "end_a", "end_b"
_INSET = 1 / 2000
"""Of the agent's height: how far a connection ends inside its polygon, so that an engine finds no other."""


def make_export_mesh(
    state: MeshState, contents: MeshContents, specs: Mapping[int, Spec], carver: Carver | None
) -> ExportMesh:
    """It needs the lock held. With a `carver` that holds nothing yet, the mesh is switchable."""
    areas = {serial: spec for serial, spec in sorted(state.areas.items()) if spec.enabled}
    switches: dict[int, Switch] = {
        serial: spec
        for serial, spec in specs.items()
        if isinstance(spec, Switch) and (not spec.enabled or (spec.name and isinstance(spec, ObstacleSpec)))
    }
    area_index, switch_index = ({serial: index for index, serial in enumerate(each)} for each in (areas, switches))

    def zones_of(keys: list[tuple[int, ...]]) -> list[Zone]:
        return [
            Zone(*(tuple(index[serial] for serial in key if serial in index) for index in (area_index, switch_index)))
            for key in keys
        ]

    mesh = ExportMesh(
        state.carved.data,
        contents.up,
        contents.agent,
        contents.settings,
        list(areas.values()),
        list(switches.values()),
        zones_of(list(state.zones)),
        _polygon_zones(state),
        [
            _snapped(state, spec, state.links.rows[serial])
            for serial, spec in specs.items()
            if isinstance(spec, LinkSpec)
        ]
        + _generated(state, contents),
        NO_CONNECTIONS,
    )
    if carver is None or not len(mesh.polygon_zone):
        return mesh
    connections = _connections(mesh)
    if not switches:
        return mesh._replace(connections=connections)
    shapes = {serial: spec for serial, spec in specs.items() if isinstance(spec, ObstacleSpec | AreaSpec)}
    carver.apply({serial: _carve_shape(spec, serial in switches) for serial, spec in shapes.items()})
    snapshot, keys = carver.snapshot(), dict[tuple[int, ...], int]()
    polygon_zone = np.array([keys.setdefault(key, len(keys)) for key in snapshot.areas], np.int64)
    connections = connections._replace(polygons=_polygons_under(carver, mesh, connections.ends))
    return mesh._replace(
        data=snapshot.data, zones=zones_of(list(keys)), polygon_zone=polygon_zone, connections=connections
    )


def _carve_shape(spec: Spec, is_switch: bool) -> CarveShape:
    assert isinstance(spec, ObstacleSpec | AreaSpec)
    return CarveShape(spec.shape, isinstance(spec, ObstacleSpec), is_switch)


def _polygon_zones(state: MeshState) -> Longs:
    detail = state.mesh.detail
    live = np.flatnonzero(detail.polygons["is_live"]).astype(np.int32)
    zones = np.zeros(len(state.carved.data.corner_start) - 1, np.int64)
    zones[state.public_ids(live)] = detail.polygons["zone"][live]
    return zones


def _snapped(state: MeshState, spec: LinkSpec, row: int) -> SnappedLink:
    """Its ends are in the middle of its widest part."""
    parts, link = state.links.index.parts(row), state.links.index.arrays.links[row]
    sides = side_ends(parts).reshape(-1, 2, 2, 3)
    given = np.array([(link["start_a"], link["start_b"]), (link["end_a"], link["end_b"])])
    if not len(parts):
        return SnappedLink(spec, given.mean(axis=1), (-1, -1), given, sides)
    widest = parts["length"].sum(axis=1).argmax()
    start, end = state.public_ids(parts[widest]["polygon"]).tolist()
    return SnappedLink(spec, sides[widest].mean(axis=1), (start, end), given, sides)


def _generated(state: MeshState, contents: MeshContents) -> list[SnappedLink]:
    """One for each open part that is attached."""
    generated, table, found = state.links.generated, state.links.index.arrays.links, []
    jumps = whole_outline(contents.outlines).jumps
    for link, kind in zip(link_bytes(jumps), jumps["kind"].tolist(), strict=True):
        for row in generated.open_rows(link) if generated else ():
            spec = generated_spec(
                np.array([table[name][row] for name in _CORNERS]), table["snap"][row], kind, contents.up
            )
            found.append(_snapped(state, spec, row)._replace(arc=tuple(table["arc"][row].tolist())))
    return [link for link in found if len(link.parts)]


def _connections(mesh: ExportMesh) -> Connections:
    polygons = np.array([link.polygons for link in mesh.links], np.int32).reshape(-1, 2)
    attached = np.flatnonzero((polygons >= 0).all(axis=1))
    ends = np.array([link.ends for link in mesh.links]).reshape(-1, 2, 3)[attached]
    data = mesh.data
    centres = (
        np.add.reduceat(data.vertices[data.corner_vertex], data.corner_start[:-1]) / np.diff(data.corner_start)[:, None]
    )
    inward = centres[polygons[attached]] - ends
    share = _INSET * mesh.agent_height / np.maximum(np.linalg.norm(inward, axis=2, keepdims=True), TINY)
    return Connections(attached, ends + inward * share.clip(max=1), polygons[attached])


def _polygons_under(carver: Carver, mesh: ExportMesh, points: Floats) -> Ints:
    """The polygons of the carver's snapshot that points of the Z-up frame stand on."""
    asked, detail = from_z_up(points.reshape(-1, 3), mesh.up), carver.mesh.detail
    extents, triangles = SnapExtents(*[mesh.agent_height / 4] * 6), np.empty(len(asked), np.int32)
    snap_to_ground(detail, new_stack(), np.ascontiguousarray(asked), extents, np.empty(asked.shape), triangles)
    found = detail.polygons[detail.owner[triangles]]
    return carver.snapshot().polygon_ids(found["base"], found["ordinal"]).reshape(points.shape[:-1])
