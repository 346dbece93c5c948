"""Stage 3: the parts that are closed, so that nothing is baked inside them."""

import numpy as np

from navbake.arrays import Flags, Floats, Ints, Longs
from navbake.baker.faces import CAP, WALKABLE, classified, crossing
from navbake.baker.gauge import TOUCH, Gauge
from navbake.jit import helper
from navbake.records import Record, Records, joined

_FLAT_RIM = 0.05
"""Cells by which the rim of an open bottom may stray from its plane."""
_LEVEL = 0.01
"""Greatest gradient of a floor or a flat roof."""
_LEAST_BOTTOM_UPNESS = 0.7
"""An opening tilted by more than about 45 degrees is a side, and lets agents in."""


def mark_solids(faces: Records, part: Ints, loose: Flags, gauge: Gauge) -> Records:
    """The faces, with `solid` set on closed parts, and caps added to the parts that lack only their bottom."""
    face, edge = np.divmod(np.flatnonzero(loose), 3)
    open_parts, first, owner = np.unique(part[face], return_index=True, return_inverse=True)
    start, end = _corners(faces, face, edge), _corners(faces, face, (edge + 1) % 3)
    hub = start[first]
    normal = _bottom_normals(start - hub[owner], end - hub[owner], owner, len(hub))
    normal[_is_terrain(faces, part, face, np.linalg.norm(end - start, axis=1))[open_parts]] = 0
    capped = _stand_on_bottom(faces, part, open_parts, hub, normal, gauge)
    seamed = _cancel_out(start - hub[owner], end - hub[owner], owner, len(hub))

    closed = np.ones(len(faces), np.bool_)
    closed[open_parts[~(capped | seamed)]] = False
    faces["solid"] = np.where(closed[part], part, -1)
    rim = capped[owner]
    if not rim.any():
        return faces
    points = np.stack([hub[owner[rim]], end[rim], start[rim]], axis=1).reshape(-1, 3)
    caps = classified(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3), gauge, False)
    caps["kind"], caps["solid"] = CAP, open_parts[owner[rim]]
    return joined(faces, caps)


def _corners(faces: Records, face: Longs, corner: Longs) -> Floats:
    return np.stack([faces[axis][face, corner] for axis in "xyz"], axis=-1)


def _is_terrain(faces: Records, part: Ints, rim_faces: Longs, rim_lengths: Floats) -> Flags:
    """Per part, whether it is hills within a border of walkable ground. Those may have tunnels under them."""
    walkable = faces["kind"] == WALKABLE
    hilly = np.zeros(len(faces), np.bool_)
    hilly[part[walkable & (np.abs(faces["slope_x"]) + np.abs(faces["slope_y"]) > _LEVEL)]] = True
    return hilly & (np.bincount(part[rim_faces], np.where(walkable[rim_faces], 1, -1) * rim_lengths, len(faces)) > 0)


def _cancel_out(start: Floats, end: Floats, owner: Longs, parts: int) -> Flags:
    """Per part, whether its loose edges run along each other, as at T-junctions, and so leave no hole.

    Then they sweep no area, and no moment of area, which the two ends of a tube would.
    """
    swept, length = np.cross(start, end), np.bincount(owner, np.linalg.norm(end - start, axis=1), parts)
    size = np.zeros(parts)
    np.maximum.at(size, owner, np.abs(start).max(axis=1, initial=0))
    weights = [np.ones(len(owner)), *((start + end) / size[owner, None]).T]
    sums = [np.bincount(owner, swept[:, axis] * weight, parts) for axis in range(3) for weight in weights]
    return np.asarray(np.abs(sums).max(axis=0) <= 4 * TOUCH * length)


def _bottom_normals(start: Floats, end: Floats, owner: Longs, parts: int) -> Floats:
    """Per part, the unit normal of the plane that holds its loose edges; zero unless they could be a bottom's rim."""
    swept = np.cross(start, end)
    normal = np.stack([np.bincount(owner, swept[:, axis], parts) for axis in range(3)], axis=-1)
    normal = normal / np.maximum(np.linalg.norm(normal, axis=1, keepdims=True), np.finfo(float).tiny)
    bottom = normal[:, 2] >= _LEAST_BOTTOM_UPNESS
    bottom[owner[np.abs((start * normal[owner]).sum(axis=1)) > _FLAT_RIM]] = False
    return np.where(bottom[:, None], normal, 0.0)


def _stand_on_bottom(faces: Records, part: Ints, open_parts: Ints, hub: Floats, normal: Floats, gauge: Gauge) -> Flags:
    """Per open part, whether it rises from its bottom by more than a step, and nowhere dips under it."""
    candidates = np.flatnonzero(normal[:, 2])
    owner_of_part = np.full(len(faces), -1)
    owner_of_part[open_parts[candidates]] = candidates
    face = np.flatnonzero(owner_of_part[part] >= 0)
    owner = owner_of_part[part[face]]
    rise = sum(
        (faces[name][face] - hub[owner, axis, None]) * normal[owner, axis, None] for axis, name in enumerate("xyz")
    )
    stands = np.zeros(len(open_parts), np.bool_)
    stands[owner[np.any(rise > gauge.climb, axis=1)]] = True
    stands[owner[np.any(rise < -_FLAT_RIM, axis=1)]] = False
    return stands


@helper
def is_buried(faces: Records, fragments: Records, first: int, floor: Record, above: float) -> bool:
    """Whether the innermost closed part round the floor is a solid. One that faces inwards is a room.

    A part is round the floor if a ray going up leaves it more often than it enters, or less often.
    """
    nearest, buried = np.inf, False
    for index in range(first, floor.top):
        face = faces[fragments[index].face]
        if fragments[index].high <= above or face.solid < 0:
            continue
        height = crossing(face, floor.x + 0.5, floor.y + 0.5)
        if not above < height < nearest:
            continue
        exits = 0
        for other_index in range(first, floor.top):
            other = faces[fragments[other_index].face]
            if other.solid == face.solid and crossing(other, floor.x + 0.5, floor.y + 0.5) > above:
                exits += other.facing
        if exits != 0:
            nearest, buried = height, exits > 0
    return buried
