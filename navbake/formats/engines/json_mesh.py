"""Writes and reads the mesh as JSON. See docs/engines.md."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.export_mesh import ExportLink, export_mesh_of
from navbake.formats.export_job import ExportJob
from navbake.formats.nav.changes import decode_spec, encode_changes
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.trajectory import trajectory
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import length
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.topology import owners
from navbake.settings import Agent, Point, Up, checked_up
from navbake.shapes import Faces
from navbake.support.arrays import Floats, Ints, starts
from navbake.surface.specs import AreaSpec, LinkSpec, Spec

_FORMAT, _VERSION = "navbake-mesh", 1
_LINK_KEYS = "name", "enabled", "bidirectional", "snap", "cost"


def encode_json(job: ExportJob, origin: Point | None = None) -> Iterator[bytes]:
    mesh = export_mesh_of(job, origin)
    data = mesh.data
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "up": mesh.up,
        "agent": mesh.agent and asdict(mesh.agent),
        "vertices": (from_z_up(data.vertices, mesh.up) + 0.0).tolist(),
        "polygons": _split_rows(data.corner_vertex.tolist(), data.corner_start),
        "neighbours": _split_rows(data.corner_neighbour.tolist(), data.corner_start),
        "islands": label_islands(data).tolist(),
        "polygon_areas": mesh.polygon_area.tolist(),
        "areas": [{"name": area.name, "cost": area.cost, "tags": sorted(area.tags)} for area in mesh.areas],
        "switches": json.loads(encode_changes(mesh.switches)),
        "links": list(_link_documents(mesh.links, mesh.up)),
    }
    yield json.dumps(document, separators=(",", ":"), allow_nan=False).encode().removesuffix(b"}")
    yield b',"ground":%b}\n' % _ground_text(from_z_up(data.detail_triangles, mesh.up) + 0.0, data.detail_start)


def _link_documents(links: list[ExportLink], up: Up) -> Iterator[dict[str, Any]]:
    """The `start` and `end` of each are in the middle of its widest part."""
    bounds = starts(np.array([len(link.parts) for link in links], np.int32)).tolist()
    sides = np.concatenate([np.empty((0, 2, 2, 3)), *(link.parts for link in links)])
    given = from_z_up(np.array([link.segments for link in links]).reshape(-1, 2, 2, 3), up) + 0.0
    widths, sides = length(sides[:, :, 1] - sides[:, :, 0]).sum(axis=1).tolist(), from_z_up(sides, up) + 0.0
    middles, parts = sides.mean(axis=2), sides.tolist()
    for link, segments, (first, last) in zip(links, given.tolist(), itertools.pairwise(bounds), strict=True):
        if first < last:
            widest = max(range(first, last), key=widths.__getitem__)
            ends, polygons = middles[widest], link.part_polygons[widest - first].tolist()
        else:
            ends, polygons = np.mean(segments, axis=1), [-1, -1]
        document = {key: getattr(link, key) for key in _LINK_KEYS} | {"tags": sorted(link.tags), "polygons": polygons}
        document["start"], document["end"] = ends.tolist()
        if link.generated or any(a != b for a, b in segments):
            document |= {"segments": segments, "parts": parts[first:last]}
        if link.generated:
            feet = trajectory(ends[0], ends[1], link.arc, "xyz".index(up)).tolist()
            document |= {"generated": True, "max_radius": link.max_radius, "arc": link.arc, "trajectory": feet}
        yield document


def _ground_text(triangles: Floats, start: Ints) -> bytes:
    """Most of the file, and most of its numbers repeat. So each is turned into text only once."""
    values, ids = np.unique(triangles.ravel(), return_inverse=True)
    texts = np.array((b"%r " * len(values) % tuple(values.tolist())).split(), object)
    triangle = b"[[%b,%b,%b],[%b,%b,%b],[%b,%b,%b]]"
    form = b"],[".join(b",".join([triangle] * count) for count in np.diff(start).tolist())
    return b"[[%b]]" % (form % tuple(texts[ids].tolist()))


def decode_json(document: Any) -> MeshContents:
    """The mesh is not yet validated. A value of the wrong type raises a built-in exception."""
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise MeshError(f'its "format" is not "{_FORMAT}"')
    if document["version"] != _VERSION:
        raise MeshError(f"it has version {document['version']!r:.20}, and only {_VERSION} is known")
    up, agent = checked_up(document["up"]), document["agent"]
    corner_start, corner_vertex = _join_rows(document["polygons"])
    detail_start, detail = _join_rows(document["ground"])
    data = MeshData(
        vertices=to_z_up(np.array(document["vertices"], np.float64), up),
        corner_start=corner_start,
        corner_vertex=_integers(corner_vertex),
        corner_neighbour=_integers(_join_rows(document["neighbours"])[1]),
        detail_start=detail_start,
        detail_triangles=to_z_up(np.array(detail, np.float64), up),
    )
    triangle_area = _integers(document["polygon_areas"])[owners(detail_start)]
    if not -1 <= triangle_area.min() <= triangle_area.max() < len(document["areas"]):
        raise MeshError('"polygon_areas" names an area that is not in "areas"')
    specs: list[Spec] = []
    for index, area in enumerate(document["areas"]):
        if index in triangle_area:
            faces = Faces(from_z_up(data.detail_triangles[triangle_area == index], up))
            specs.append(AreaSpec(area["name"], True, faces, area["cost"], area.get("tags", ())))
    specs += [spec for spec in map(decode_spec, document.get("switches", [])) if not spec.enabled]
    specs += [spec for link in document["links"] for spec in _link_specs(link)]
    return MeshContents(data, up, None if agent is None else Agent(**agent), None, None, tuple(specs))


def _link_specs(link: dict[str, Any]) -> list[LinkSpec]:
    """A generated link comes back as its parts, since the obstacles that shut the rest do not."""
    sides = link["parts"] if link.get("generated") else [link.get("segments") or (link["start"], link["end"])]
    values = {key: link[key] for key in _LINK_KEYS} | {"tags": link.get("tags", ())}
    return [LinkSpec(start=start, end=end, **values) for start, end in sides]


def _split_rows(items: list[Any], start: Ints) -> list[list[Any]]:
    return [items[first:last] for first, last in itertools.pairwise(start.tolist())]


def _join_rows(rows: Any) -> tuple[Ints, list[Any]]:
    return starts(np.array([len(row) for row in rows], np.int32)), [item for row in rows for item in row]


def _integers(values: Any) -> Ints:
    if not all(isinstance(value, int) for value in values):
        raise MeshError("an index is no whole number")
    return np.array(values, np.int32)
