"""Reads a mesh's links for an export, and finds the doors that are in their way."""

import itertools
from collections.abc import Callable, Mapping

import numpy as np

from navbake.formats.engines.export_mesh import ExportLink
from navbake.jit.records import Records
from navbake.navmesh.generated_links import Intervals
from navbake.navmesh.links import MeshLinks
from navbake.polymesh.links.index import LinkIndex
from navbake.polymesh.links.table import NO_SIDE, side_ends
from navbake.shapes import Shape
from navbake.support.arrays import Floats, Ints

ZoneIds = dict[tuple[int, ...], int]
"""By the serials of what lies in a zone."""

_CORNERS = "start_a", "start_b", "end_a", "end_b"
_LEAST_PART = 1e-9
"""Of a link's width. A cut that is nearer to the end of a part is rounding."""


def export_links(links: MeshLinks, polygon_ids: Callable[[Ints], Ints]) -> list[ExportLink]:
    """Those that were added, in their order, and then the generated ones."""
    rows = [(row, [row]) for _, row in sorted(links.rows.items())]
    rows += links.generated.all_rows() if links.generated else []
    table, labels = links.index.arrays.links[[whole for whole, _ in rows]], list(links.index.labels)
    segments = np.stack([table[name] for name in _CORNERS], axis=1).reshape(-1, 2, 2, 3)
    sides, bounds = _attached_sides(links.index, [open_rows for _, open_rows in rows])
    parts, polygons = side_ends(sides).reshape(-1, 2, 2, 3), polygon_ids(sides["polygon"]).reshape(-1, 2)
    zones, found = np.zeros(len(parts), np.int64), []
    columns = (table[name].tolist() for name in ("label", "enabled", "two_way", "snap", "cost", "max_radius", "arc"))
    for index, (label, enabled, two_way, snap, cost, max_radius, arc) in enumerate(zip(*columns, strict=True)):
        (name, tags), generated, own = labels[label], index >= len(links.rows), slice(*bounds[index : index + 2])
        found.append(
            ExportLink(
                name,
                tags,
                enabled or generated,
                two_way,
                snap,
                cost,
                generated,
                max_radius,
                tuple(arc),
                segments[index],
                parts[own],
                polygons[own],
                zones[own],
            )
        )
    return found


def cut_at_doors(exported: list[ExportLink], links: MeshLinks, doors: Mapping[int, Shape], zones: ZoneIds) -> None:
    """Cuts the parts of generated links where a door comes into their way, and gives them their zones."""
    if not links.generated:
        return
    left_open: dict[int, dict[int, Intervals]] = {}
    for serial, shape in doors.items():
        for key, intervals in links.generated.left_open_by(shape).items():
            left_open.setdefault(key, {})[serial] = intervals
    keys = links.index.arrays.links["key"][[whole for whole, _ in links.generated.all_rows()]]
    for index, key in enumerate(keys.tolist(), len(links.rows)):
        if key in left_open and len(exported[index].parts):
            exported[index] = _cut(exported[index], left_open[key], zones)


def _attached_sides(index: LinkIndex, rows: list[list[int]]) -> tuple[Records, list[int]]:
    """The sides of each list of rows, in the order of t; and where the parts of each list begin."""
    first, following = index.arrays.links["first_part"].tolist(), index.arrays.sides["next_part"].tolist()
    listed, bounds = list[int](), [0]
    for own in rows:
        for row in own:
            side = first[row]
            while side != NO_SIDE:
                listed += side, side + 1
                side = following[side]
        bounds.append(len(listed) // 2)
    return index.arrays.sides[listed], bounds


def _cut(link: ExportLink, left_open: Mapping[int, Intervals], zones: ZoneIds) -> ExportLink:
    """`left_open` is by the serials of doors."""
    cuts = sorted({t for intervals in left_open.values() for interval in intervals for t in interval})
    parts, sources, part_zones = [], [], []
    for source, (part, (low, high)) in enumerate(zip(link.parts, _intervals_of(link).tolist(), strict=True)):
        inner = [t for t in cuts if low + _LEAST_PART < t < high - _LEAST_PART]
        for first, last in itertools.pairwise([low, *inner, high]):
            shares = (np.array([first, last]) - low) / (high - low) if inner else np.array([0.0, 1.0])
            parts.append(part[:, :1] + shares[:, None] * (part[:, 1:] - part[:, :1]))
            middle = (first + last) / 2
            doors = [door for door, each in left_open.items() if not any(a <= middle <= b for a, b in each)]
            sources.append(source)
            part_zones.append(zones.setdefault(tuple(doors), len(zones)))
    return link._replace(
        parts=np.array(parts), part_polygons=link.part_polygons[sources], part_zones=np.array(part_zones)
    )


def _intervals_of(link: ExportLink) -> Floats:
    """(parts, 2): the t at which each part begins and ends, from where it lies in plan."""
    along = (link.segments[:, 1] - link.segments[:, 0])[:, :2]
    offsets = (link.parts - link.segments[:, :1])[..., :2]
    return np.asarray(np.einsum("psec,sc->pe", offsets, along) / ((along * along).sum() or 1.0)).clip(0, 1)
