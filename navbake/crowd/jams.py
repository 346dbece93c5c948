"""Finds jams: the places where agents have been held up for some time."""

from typing import NamedTuple

import numpy as np

from navbake.crowd.agent_record import MOVING, NO_PASSAGE
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats, Ints

JAMMED_AFTER = 3.0
"""An agent is in a jam once it has been held up for this many seconds."""
_CELL_RADII = 3.0

BOTTLENECK = layout(**dict.fromkeys(("x", "y", "z", "heading_x", "heading_y", "reach", "delay"), "f8"), jam="i4")
"""A point of a jam. A route that passes within `reach` and along the heading, if that is not zero, loses `delay`."""


class Jams(NamedTuple):
    rows: Ints
    """The agents that are in jams,"""
    labels: Ints
    """and the jam of each, numbered from 0."""
    bottlenecks: Records


def delays_of(agents: Records) -> Floats:
    """The seconds for which each has been held up, or has queued."""
    longest = np.maximum(agents["delay"], np.maximum(agents["passage_wait"], agents["link_wait"]))
    return np.where((agents["state"] == MOVING) & ~agents["piled"] & (agents["radius"] > 0), longest, 0.0).astype(float)


def find_jams(agents: Records) -> Jams:
    """Groups the delayed agents by what they wait for: the mouth of a passage, a link, or the ground they are on."""
    delays = delays_of(agents)
    rows = np.flatnonzero(delays >= JAMMED_AFTER).astype(np.int32)
    if not len(rows):
        return Jams(rows, rows, np.zeros(0, BOTTLENECK))
    jammed, delays = agents[rows], delays[rows]
    here, steer, mouth = (
        np.column_stack([jammed[prefix + axis] for axis in "xyz"]) for prefix in ("", "steer_", "mouth_")
    )
    at_link = (jammed["has_claim"] | (jammed["link_wait"] > 0))[:, None]
    at_mouth = ((jammed["passage"] != NO_PASSAGE) & (jammed["passage_wait"] > 0))[:, None]
    places = np.where(at_link, steer, np.where(at_mouth, mouth, here))
    headings = (np.where(at_mouth & ~at_link, mouth, steer) - here)[:, :2]
    size = _CELL_RADII * jammed["radius"].mean()
    cells = np.floor(places / (size, size, jammed["height"].mean() / 2)).astype(np.int64)
    labels = _connected(cells)
    # Whoever joins a queue waits about as long as its first agent has. One that is stuck alone says little.
    longest = np.zeros(labels.max() + 1)
    np.maximum.at(longest, labels, delays)
    expected = np.minimum(longest, 2 * np.bincount(labels, delays) / np.bincount(labels))
    kept = np.unique(np.column_stack([cells, headings > 0]), axis=0, return_index=True)[1]
    points = np.zeros(len(kept), BOTTLENECK)
    (points["x"], points["y"], points["z"]), (points["heading_x"], points["heading_y"]) = (
        places[kept].T,
        headings[kept].T,
    )
    points["reach"], points["jam"], points["delay"] = size, labels[kept], expected[labels[kept]]
    return Jams(rows, labels, points)


def _connected(cells: Ints) -> Ints:
    """A label for each of (n, 3) cells, which is the same for those that touch."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    distinct, inverse = np.unique(cells, axis=0, return_inverse=True)
    pairs = KDTree(distinct).query_pairs(1, p=np.inf, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), pairs.T), (len(distinct), len(distinct)))
    return np.asarray(connected_components(graph, directed=False)[1][inverse.reshape(-1)], np.int32)
