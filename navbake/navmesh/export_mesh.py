"""Gathers the `ExportMesh` that the engine formats are written from."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from navbake.formats.engines.connections import make_connections
from navbake.formats.engines.export_mesh import NO_CONNECTIONS, Connections, ExportLink, ExportMesh, Switch, Zone
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.up_axis import from_z_up
from navbake.navmesh.export_links import ZoneIds, cut_at_doors, export_links
from navbake.navmesh.links import MeshLinks
from navbake.navmesh.state import MeshState
from navbake.polymesh.carving.carver import Carver
from navbake.polymesh.local.raycast import snap_to_ground
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.snap_extents import SnapExtents
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats, Ints, Longs
from navbake.surface.specs import AreaSpec, ObstacleSpec, Spec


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
        export_links(state.links, state.public_ids),
        NO_CONNECTIONS,
    )
    if carver is None or not len(mesh.polygon_zone):
        return mesh
    mesh = mesh._replace(connections=make_connections(mesh))
    if not switches:
        return mesh
    shapes = {
        serial: _carve_shape(spec, serial in switches) for serial, spec in specs.items() if isinstance(spec, Switch)
    }
    carver.apply(shapes)
    snapshot, keys = carver.snapshot(), ZoneIds({(): 0})
    polygon_zone = np.array([keys.setdefault(key, len(keys)) for key in snapshot.areas], np.int64)
    links = _switchable_links(state.links, carver, shapes, keys)
    switchable = mesh._replace(data=snapshot.data, zones=zones_of(list(keys)), polygon_zone=polygon_zone, links=links)
    return switchable._replace(connections=_with_snapped_aside(switchable, mesh.connections, carver))


def _switchable_links(
    links: MeshLinks, carver: Carver, shapes: Mapping[int, CarveShape], zones: ZoneIds
) -> list[ExportLink]:
    """The links as they are with every door open."""
    opened = links.on(carver.mesh, {serial: shape for serial, shape in shapes.items() if not shape.marks})
    exported = export_links(opened, partial(_snapshot_ids, carver))
    doors = {serial: shape.shape for serial, shape in shapes.items() if shape.marks and shape.blocks}
    cut_at_doors(exported, opened, doors, zones)
    return exported


def _with_snapped_aside(mesh: ExportMesh, as_carved: Connections, carver: Carver) -> Connections:
    """The connections of a switchable mesh. A link that ends under a closed door also keeps where it has snapped to."""
    connections = make_connections(mesh)
    is_closed = np.array(list(map(mesh.is_closed, mesh.zones)))[mesh.polygon_zone[connections.polygons]].any(axis=1)
    covered = [link for link in np.unique(connections.link[is_closed]).tolist() if not mesh.links[link].generated]
    aside = as_carved.where(np.isin(as_carved.link, covered))
    aside = aside._replace(polygons=_polygons_under(carver, mesh, aside.ends))
    return Connections._make(np.concatenate([one, other]) for one, other in zip(connections, aside, strict=True))


def _carve_shape(spec: Spec, is_switch: bool) -> CarveShape:
    assert isinstance(spec, ObstacleSpec | AreaSpec)
    return CarveShape(spec.shape, isinstance(spec, ObstacleSpec), is_switch)


def _polygon_zones(state: MeshState) -> Longs:
    detail = state.mesh.detail
    live = np.flatnonzero(detail.polygons["is_live"]).astype(np.int32)
    zones = np.zeros(len(state.carved.data.corner_start) - 1, np.int64)
    zones[state.public_ids(live)] = detail.polygons["zone"][live]
    return zones


def _polygons_under(carver: Carver, mesh: ExportMesh, points: Floats) -> Ints:
    """The polygons of the carver's snapshot that points of the Z-up frame stand on."""
    asked, detail = from_z_up(points.reshape(-1, 3), mesh.up), carver.mesh.detail
    extents, triangles = SnapExtents(*[mesh.agent_height / 4] * 6), np.empty(len(asked), np.int32)
    snap_to_ground(detail, new_stack(), np.ascontiguousarray(asked), extents, np.empty(asked.shape), triangles)
    return _snapshot_ids(carver, detail.owner[triangles]).reshape(points.shape[:-1])


def _snapshot_ids(carver: Carver, polygons: Ints) -> Ints:
    found = carver.mesh.detail.polygons[polygons]
    return carver.snapshot().polygon_ids(found["base"], found["ordinal"])
