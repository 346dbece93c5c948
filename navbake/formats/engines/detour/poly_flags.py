"""The flags of polygons and links: what they mean in other programs' files, and those that an export sets."""

from typing import NamedTuple

import numpy as np

from navbake.formats.engines.detour.tiles import PolyMarks
from navbake.formats.engines.export_mesh import MAX_NAMES, ExportMesh, Zone, kind_of
from navbake.formats.export_job import ExportJob
from navbake.support.arrays import Longs
from navbake.support.formatting import quoted_names

WALK = 0x01
"""A dtQueryFilter passes no polygon without flags."""


class FlagScheme(NamedTuple):
    door: int
    disabled: int
    closed: int
    """The flags of a closed door: those that the program's default filter stops at."""
    tags: tuple[int, ...]
    """The bits that are free for tags."""


RECAST_DEMO = FlagScheme(door=0x04, disabled=0x10, closed=0, tags=tuple(1 << bit for bit in range(5, 16)))
HABITAT = FlagScheme(door=0x02, disabled=0x04, closed=0x04, tags=())


def disabled_flag(flags: Longs, is_habitat: bool) -> int:
    """The flag that disables polygons in a file with these flags; 0 if they are a game's own, and not RecastDemo's."""
    if is_habitat:
        return HABITAT.disabled
    is_demo = flags.max(initial=0) < 2 * RECAST_DEMO.disabled and ((flags > 0) & (flags < RECAST_DEMO.disabled)).any()
    return RECAST_DEMO.disabled if is_demo else 0


def assign_flags(job: ExportJob, mesh: ExportMesh, scheme: FlagScheme) -> tuple[PolyMarks, PolyMarks]:
    """The flags as things are now switched, and as they are with every door open."""
    tags = sorted({tag for area in mesh.areas for tag in area.tags}.union(*(link.tags for link in mesh.links)))
    bits = job.result.flags = dict(zip(tags, scheme.tags, strict=False))
    if scheme.tags and len(tags) > len(bits):
        listed = quoted_names(tags[len(bits) :], MAX_NAMES)
        job.note(f"Detour has only {len(bits)} flags to spare, so these tags get none: {listed}.")

    def open_flags(zone: Zone) -> int:
        own = {tag for area in zone.areas for tag in mesh.areas[area].tags}
        is_door = any(kind_of(mesh.switches[index]) == "door" for index in zone.switches)
        return WALK | scheme.door * is_door | sum(bits.get(tag, 0) for tag in own)

    links = np.array([WALK | sum(bits.get(tag, 0) for tag in link.tags) for link in mesh.links], np.int64)
    zones, is_closed = np.array(list(map(open_flags, mesh.zones))), np.array(list(map(mesh.is_closed, mesh.zones)))
    (link, _, _, zone), is_on = mesh.connections, np.array([link.enabled for link in mesh.links], bool)
    while_open = PolyMarks(zones[mesh.polygon_zone], (links[link] | zones[zone]) * is_on[link])
    polygons = np.where(is_closed[mesh.polygon_zone], scheme.closed, while_open.polygons)
    return PolyMarks(polygons, np.where(is_closed[zone], scheme.closed, while_open.connections)), while_open
