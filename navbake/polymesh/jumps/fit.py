"""Sweeps finished links again: against obstacles, or with a wider body."""

import numpy as np

from navbake.geometry.intervals import INTERVAL
from navbake.jit import kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.jumps.band import band_of
from navbake.polymesh.jumps.limits import JumpLimits, for_wider_body
from navbake.polymesh.jumps.sweep import MAX_INTERVALS, Blockers, frame_of, sweep_arc
from navbake.support.arrays import Floats

CLEAR_PART = layout(link="i8", start="f8", end="f8")
"""An interval of t."""
_BISECTIONS = 8


def clear_parts(links: Records, wider_by: Floats | float, blockers: Blockers, limits: JumpLimits) -> Records:
    """The CLEAR_PARTs of JUMP_LINKs, in order, for bodies that are this much wider than the agent in radius."""
    arguments = links, np.full(len(links), wider_by), blockers, limits, np.empty(MAX_INTERVALS, INTERVAL)
    parts = collect(_list_clear, CLEAR_PART, 2 * len(links), *arguments)
    return parts[np.lexsort((parts["start"], parts["link"]))]


def widened(links: Records, wider_by: Floats | float) -> Records:
    """The JUMP_LINKs as a wider body takes them. Its ground ends sooner, so each is that much longer at both ends.

    Each is narrower by as much on both sides, down to its middle line. It leads straight across and straight down.
    """
    links, by = links.copy(), np.full(len(links), wider_by)
    sides = links["corners"].reshape(-1, 2, 2, 3)
    ahead, along = sides[:, 1, 0, :2] - sides[:, 0, 0, :2], sides[:, :, 1] - sides[:, :, 0]
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    width = np.abs(ahead[:, 0] * along[:, 0, 1] - ahead[:, 1] * along[:, 0, 0])
    is_wide = width > 0
    inset = np.minimum(by / np.where(is_wide, width, 1.0), 0.5)[:, None, None] * along
    first, last = sides[:, :, 0] + inset, sides[:, :, 1] - inset
    sides = np.stack([first, np.where((2 * by >= width)[:, None, None], first, last)], axis=2)
    secants = (
        np.where(is_wide[:, None], np.linalg.norm(along[..., :2], axis=2), 1.0) / np.where(is_wide, width, 1.0)[:, None]
    )
    sides[..., :2] += (secants * by[:, None] * (-1, 1))[:, :, None, None] * ahead[:, None, None]
    links["corners"] = sides.reshape(-1, 4, 3)
    links["arc"][(links["arc"][:, 1:] != (0, 1)).any(axis=1)] = 0, 0, 1
    return links


def widest_bodies(links: Records, blockers: Blockers, limits: JumpLimits) -> Floats:
    """For each JUMP_LINK, the greatest radius up to `max_radius` at which all of it is clear, once `widened`."""
    most = limits.max_radius - limits.radius
    fits, fails, tried = np.zeros(len(links)), np.full(len(links), most), np.full(len(links), most)
    for _ in range(_BISECTIONS + 1):
        if len(rows := np.flatnonzero(fits < most)):
            parts = clear_parts(widened(links[rows], tried[rows]), tried[rows], blockers, limits)
            is_clear = np.isin(np.arange(len(links)), rows[parts["link"][parts["end"] - parts["start"] == 1]])
            fits, fails = np.where(is_clear, tried, fits), np.where(is_clear, fails, tried)
            tried = (fits + fails) / 2
    return np.where(fits < most, limits.radius + fits, limits.max_radius)


@kernel
def _list_clear(
    links: Records, wider_by: Floats, blockers: Blockers, limits: JumpLimits, clear: Records, out: Records
) -> int:
    count = 0
    for index in range(len(links)):
        link = links[index]
        arc, own = (link.arc[0], link.arc[1], link.arc[2]), for_wider_body(limits, wider_by[index])
        for slot in range(sweep_arc(blockers, frame_of(band_of(link)), arc, link.bend, own, clear)):
            part, count = out[min(count, len(out) - 1)], count + 1
            part.link, part.start, part.end = index, clear[slot].start, clear[slot].end
    return count
