"""Phase 1 for a whole level: from its triangles to the faces that the tiles take."""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import BakeConfig, to_cells
from navbake.baker.input.components import find_components
from navbake.baker.input.faces import make_faces
from navbake.baker.input.solids import mark_solids
from navbake.errors import BakeError
from navbake.jit.records import Records, joined
from navbake.level.level import Level
from navbake.settings import BakeSettings
from navbake.support.arrays import Longs

_FARTHEST_CELL = 1 << 30


class LevelFaces(NamedTuple):
    faces: Records
    triangles: Longs
    """Each face's row in the level. The caps, which come last, have none."""


def prepare_faces(level: Level, settings: BakeSettings, config: BakeConfig) -> LevelFaces:
    farthest = float(np.abs(level.vertices).max(initial=0))
    if farthest > _FARTHEST_CELL * settings.cell_size:
        raise BakeError(
            f"The level has a vertex {farthest:.3g} from the origin; at a cell size of {settings.cell_size:g} the "
            f"limit is {_FARTHEST_CELL * settings.cell_size:.3g}. Check its units, or remove the stray vertex."
        )
    points = to_cells(level.vertices, level.up, settings.cell_size)
    faces, corner_keys, triangles = make_faces(points, level.faces, level.unwalkable, config, settings.two_sided)
    component, unmatched = find_components(faces, corner_keys)
    if settings.solids and len(caps := mark_solids(faces, corner_keys, component, unmatched, config)):
        faces = joined(faces, caps)
    return LevelFaces(faces, triangles)
