"""Writes a Godot 4 scene: a region for the ground of each cost and each door, and a node for each link."""

import json
import re
from collections.abc import Iterable, Iterator

import numpy as np

from navbake.formats.engines.editable_mesh import FaceRings
from navbake.formats.engines.export_mesh import ExportMesh, Zone, export_mesh_of
from navbake.formats.engines.godot.dialects import GODOT
from navbake.formats.engines.godot.write import for_godot_4, resource_text
from navbake.formats.engines.notes import note_float32, note_loose_links
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.topology import owners
from navbake.settings import Point
from navbake.support.arrays import Flags, starts
from navbake.surface.specs import AreaSpec

_NOT_IN_NAMES = re.compile(r'[.:@/"%\x00-\x1f]')
"""Godot allows none of these in the name of a node."""


def encode_tscn(
    job: ExportJob, origin: Point | None = None, cell_size: float | None = None, exact: bool = False
) -> Iterator[bytes]:
    cell, mesh = cell_size or GODOT[4].cell, export_mesh_of(job, origin, switchable=True)
    note_float32(job, mesh)
    note_loose_links(job, mesh)
    zones = sorted({mesh.zones[zone] for zone in np.unique(mesh.polygon_zone)})  # Whatever the order of changes.
    regions = {zone: -1 - index if mesh.is_closed(zone) else index for index, zone in enumerate(zones)}
    polygon_region = np.array([regions.get(zone, 0) for zone in mesh.zones])[mesh.polygon_zone]
    polygons = for_godot_4(job, mesh, polygon_region, cell, exact)
    face_regions, nodes = polygons.mesh.faces["region"][polygons.rings.faces], _Nodes()
    sections = ["[gd_scene format=3]\n"]
    for index, (zone, region) in enumerate(regions.items()):
        if (chosen := face_regions == region).any():
            header = f'[sub_resource type="NavigationMesh" id="NavigationMesh_{index}"]\n'
            sections.append(header + _resource(mesh, cell, polygons.rings, chosen))
            _add_region(nodes, mesh, zone, f'SubResource("NavigationMesh_{index}")')
    _add_links(nodes, mesh)
    yield "\n".join([*sections, '[node name="Navigation" type="Node3D"]\n', *nodes.sections]).encode()


class _Nodes:
    """The children of the scene's root."""

    def __init__(self) -> None:
        self.sections: list[str] = []
        self._counts: dict[str, int] = {}

    def add(self, kind: str, name: str, groups: Iterable[str], properties: dict[str, str]) -> None:
        name = stem = _NOT_IN_NAMES.sub("_", name)
        while name in self._counts:
            self._counts[stem] += 1
            name = f"{stem} {self._counts[stem]}"
        self._counts[name] = 1
        listed = f" groups={_quoted(groups)}" if (groups := sorted(groups)) else ""
        lines = [f'[node name={_quoted(name)} type="{kind}" parent="."{listed}]']
        self.sections.append("\n".join([*lines, *(f"{key} = {value}" for key, value in properties.items()), ""]))


def _quoted(text: str | list[str]) -> str:
    """Godot reads the escapes of JSON."""
    return json.dumps(text, ensure_ascii=False)


def _resource(mesh: ExportMesh, cell: float, rings: FaceRings, chosen: Flags) -> str:
    used, corners = np.unique(rings.corner_vertex[chosen[owners(rings.start)]], return_inverse=True)
    start = starts(np.diff(rings.start)[chosen])
    return resource_text(mesh, GODOT[4], cell, rings.points[used], start, corners.astype(np.int32))


def _add_region(nodes: _Nodes, mesh: ExportMesh, zone: Zone, resource: str) -> None:
    """Regions join where their edges meet. Edge connections would also join them through a thin wall."""
    areas = [mesh.areas[index] for index in zone.areas]
    specs = [*areas, *(mesh.switches[index] for index in zone.switches)]
    names = [spec.name for spec in specs if spec.name]
    properties = {"navigation_mesh": resource, "use_edge_connections": "false"}
    if mesh.is_closed(zone):
        properties["enabled"] = "false"
    if areas:
        properties["travel_cost"] = repr(areas[-1].cost)
    tags = {tag for spec in specs if isinstance(spec, AreaSpec) for tag in spec.tags}
    nodes.add("NavigationRegion3D", names[-1] if names else "Area" if specs else "Ground", {*names, *tags}, properties)


def _add_links(nodes: _Nodes, mesh: ExportMesh) -> None:
    ends = (from_z_up(mesh.connections.ends, "y").astype(np.float32) + np.float32(0)).astype(str).tolist()
    for index, zone, (start, end) in zip(
        mesh.connections.link.tolist(), mesh.connections.zone.tolist(), ends, strict=True
    ):
        link, doors = mesh.links[index], [mesh.switches[door] for door in mesh.zones[zone].switches]
        properties = {"start_position": f"Vector3({', '.join(start)})", "end_position": f"Vector3({', '.join(end)})"}
        if not link.enabled or mesh.is_closed(mesh.zones[zone]):
            properties["enabled"] = "false"
        if not link.bidirectional:
            properties["bidirectional"] = "false"
        if link.cost != 1:
            properties["travel_cost"] = repr(link.cost)
        groups = {*link.tags, *filter(None, [link.name, *(door.name for door in doors)])}
        nodes.add(
            "NavigationLink3D", link.name or (min(link.tags).title() if link.generated else "Link"), groups, properties
        )
