"""Chooses the part of a level that is baked, by name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navbake.errors import SettingsError
from navbake.level.collision import colliding, collision_names
from navbake.level.level import Level, labelled
from navbake.level.names import checked_patterns, listed, matching_labels
from navbake.level.pieces import Piece, chosen
from navbake.settings import Up


class Selection(NamedTuple):
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    unwalkable: Sequence[str] = ()
    collision_only: bool = False


def checked_selection(include: object, exclude: object, unwalkable: object, collision_only: object) -> Selection:
    if not isinstance(collision_only, bool | np.bool_):
        raise SettingsError(f"collision_only is {collision_only!r}; it must be True or False.")
    return Selection(
        checked_patterns("include", include),
        checked_patterns("exclude", exclude),
        checked_patterns("unwalkable", unwalkable),
        bool(collision_only),
    )


def selected_level(piece: Piece, up: Up, selection: Selection) -> Level:
    """Every pattern is held against the whole level, so that one option cannot make another match nothing."""
    piece = chosen(piece, np.ones(len(piece.labels), np.bool_))
    included, excluded, unwalkable = (
        np.array(matching_labels(piece.labels, getattr(selection, option), option), np.bool_)
        for option in ("include", "exclude", "unwalkable")
    )
    kept = (included if selection.include else True) & ~excluded
    if selection.collision_only:
        kept &= _colliding(piece)
    if not kept.any():
        options = [option for option in ("include", "exclude", "collision_only") if getattr(selection, option)]
        raise SettingsError(f"no triangles are left after {' and '.join(options)}. Leave out less.")
    flags = unwalkable[piece.face_labels][kept[piece.face_labels]]
    piece = piece if kept.all() else chosen(piece, kept)
    return labelled(Level(piece.vertices, piece.faces, up, unwalkable=flags), piece.labels, piece.face_labels)


def _colliding(piece: Piece) -> list[bool]:
    if not collision_names(piece.labels):
        names = sorted({name for label in piece.labels for name in (label.node, label.mesh) if name})
        raise SettingsError(
            "collision_only matches nothing: no name ends in -col, -convcol, -colonly or -convcolonly, or starts with "
            f"UCX_, UBX_, USP_ or UCP_. The names present: {listed(names) or 'none'}."
        )
    return colliding(piece.labels)
