"""Phase 1 for a whole level: from its triangles to the faces that the tiles take."""

from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import appended
from navbake.baker.config import BakeConfig, to_cells
from navbake.baker.input.components import find_components
from navbake.baker.input.faces import MIN_STEEP_NORMAL_Z, classify_triangles, longest_side, make_faces, mark_unwalkable
from navbake.baker.input.solids import NO_PARTS, mark_solids
from navbake.errors import BakeError
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.level.level import Level
from navbake.settings import BakeSettings
from navbake.support.arrays import Flags, Floats, Ints, Longs

_FARTHEST_CELL = 1 << 30


class LevelFaces(NamedTuple):
    faces: Records
    triangles: Longs
    """Each face's row in the level. The caps, which come last, have none."""
    parts: Records = NO_PARTS
    """The measures of the components, if solids were looked for."""
    joined_triangles: Longs | None = None
    """The rows of the level whose edges were matched, if not all."""


def prepare_faces(level: Level, settings: BakeSettings, config: BakeConfig) -> LevelFaces:
    farthest = float(max(level.vertices.max(initial=0), -level.vertices.min(initial=0)))
    if farthest > _FARTHEST_CELL * settings.cell_size:
        raise BakeError(
            f"The level has a vertex {farthest:.3g} from the origin; at a cell size of {settings.cell_size:g} the "
            f"limit is {_FARTHEST_CELL * settings.cell_size:.3g}. Check its units, or remove the stray vertex."
        )
    points = to_cells(level.vertices, level.up, settings.cell_size)
    if config.roughness:
        return _rough_faces(points, level, settings, config)
    return _joined_faces(points, level.faces, level.unwalkable, settings, config)


def _rough_faces(points: Floats, level: Level, settings: BakeSettings, config: BakeConfig) -> LevelFaces:
    """Any face that is not a wall may be ground. Only large faces are joined, to find the solids that were modelled."""
    lenient = config._replace(min_normal_z=min(config.min_normal_z, MIN_STEEP_NORMAL_Z))
    corners = level.faces.copy()  # The kernel would compile again for a read-only array.
    faces = classify_triangles(points, corners, lenient, settings.two_sided)
    if level.unwalkable.any():
        mark_unwalkable(faces, level.unwalkable)
    large = np.flatnonzero(_are_large(faces, max(2 * config.radius, 4.0)) & settings.solids)
    parts = NO_PARTS
    if len(large):
        marked, rows, parts, _ = _joined_faces(points, level.faces[large], level.unwalkable[large], settings, config)
        marked["solid"] = np.where(marked["solid"] < 0, -1, large[rows[marked["solid"]]])
        faces["solid"][large[rows]], parts["face"] = marked["solid"][: len(rows)], large[rows[parts["face"]]]
        faces = appended(faces, marked[len(rows) :])
    return LevelFaces(faces, np.arange(len(level.faces)), parts, large)


@kernel
def _are_large(faces: Records, size: float) -> Flags:
    """Whether each face's box is longer than `size`."""
    large = np.empty(len(faces), np.bool_)
    for index in range(len(faces)):
        large[index] = longest_side(faces[index]) > size
    return large


def _joined_faces(
    points: Floats, corners: Ints, unwalkable: Flags, settings: BakeSettings, config: BakeConfig
) -> LevelFaces:
    faces, corner_keys, triangles = make_faces(points, corners, unwalkable, config, settings.two_sided)
    component, unmatched = find_components(faces, corner_keys)
    if not settings.solids:
        return LevelFaces(faces, triangles)
    caps, parts = mark_solids(faces, corner_keys, component, unmatched, config)
    return LevelFaces(appended(faces, caps), triangles, parts)
