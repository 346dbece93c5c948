"""Where the routes to some goals may end."""

from typing import Any, NamedTuple

import numpy as np

from navbake.grid.filtered_grid import View
from navbake.grid.kernels.arrays import NO_NODE
from navbake.support.arrays import Floats, Longs

_SIGNS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
_SKINS_OF_A_TIE = 8


class Ends(NamedTuple):
    spots: Floats
    nodes: Longs
    goals: Longs
    """For each end, the index of its goal."""

    def only(self, rows: Longs | list[int]) -> "Ends":
        return Ends(self.spots[rows], self.nodes[rows], self.goals[rows])


def ends_of(view: View, goals: Floats, snap: float | None) -> Ends:
    """The nearest places to (n, 3) goals that the body fits. A goal in a closed cell has one on each open side."""
    asked, tie = view.frame.spots(goals[:, view.frame.plan]), _SKINS_OF_A_TIE * view.board.skin
    spots, nodes = view.standing(goals, snap)
    ends = Ends(spots, nodes, np.arange(len(nodes))).only(np.flatnonzero(nodes != NO_NODE))
    offsets = ends.spots - asked[ends.goals]
    if not (np.abs(offsets) > tie).any():
        return ends
    moved = np.flatnonzero(np.abs(offsets).max(axis=1) > tie)
    owners = ends.goals[moved].repeat(2 * len(_SIGNS))
    mirrored = np.stack([offsets[moved], offsets[moved, ::-1]], axis=1)[:, :, None] * _SIGNS
    others = Ends(*view.closest(asked[owners] + mirrored.reshape(-1, 2), tie), owners)
    parts: list[Any] = [ends, others.only(np.flatnonzero(others.nodes != NO_NODE))]
    ends = Ends._make(map(np.concatenate, zip(*parts, strict=True)))
    return ends.only(np.sort(np.unique(np.column_stack([ends.goals, ends.nodes]), axis=0, return_index=True)[1]))
