"""Joins the polygons of layers, tiles or whole meshes into one mesh, along their seams. Lengths are the level's.

A seam is an edge along the x or the y axis, with the ground of another part beyond it. Both sides of a seam get a
corner wherever either has one, so there are no T-junctions. The two sides must lie on the same line to the last bit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.geometry.union_find import find_root, make_sets, union
from navbake.geometry.vectors import closest_t, segment_distance, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, joined, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.polymesh.twins import twin_corners
from navbake.settings import Agent, BakeSettings, crouching
from navbake.support.arrays import Flags, Floats, Ints, Longs, starts

LOOSE_CORNER = layout(
    x="f8",
    y="f8",
    twin="i4",  # The corner that starts the same edge in the neighbouring polygon, or -1.
    seam="?",
)
_SEAM = layout(
    at="f8",  # The coordinate that is fixed along it.
    low="i8",  # This and the next are ranks among the ends of all seams.
    high="i8",
    corner="i8",
    polygon="i8",
    max_step="f8",  # How far in height the ground across it may be.
    axis="i1",  # That it runs along.
    ascending="?",  # It runs from low to high.
)
_CONTACT = layout(corner="2i8", start="2i8", length="i8")
"""An interval that two seams share. `start` is how many ranks along each corner's edge it begins."""
_ALONG_BITS = 30
"""The sort key of a point on an edge is the edge's corner, shifted by this, plus its ranks along the edge."""


@dataclass(frozen=True, eq=False)
class LoosePolygons:
    """Polygons whose seams are not joined yet. The arrays are as in `MeshData`, and are never changed."""

    corner_start: Ints
    corners: Records
    detail_start: Ints
    detail_triangles: Floats

    def __len__(self) -> int:
        return len(self.corner_start) - 1

    @cached_property
    def box(self) -> Floats:
        """The west, south, east and north bounds."""
        x, y = self.corners["x"], self.corners["y"]
        return np.array([x.min(), y.min(), x.max(), y.max()])

    def part(self, first: int, end: int) -> "LoosePolygons":
        """A run of polygons that have no twins outside it."""
        corner_start, detail_start = self.corner_start[first : end + 1], self.detail_start[first : end + 1]
        corners = joined(self.corners[corner_start[0] : corner_start[-1]])
        corners["twin"] -= (corners["twin"] >= 0) * corner_start[0]
        detail = self.detail_triangles[detail_start[0] : detail_start[-1]].copy()
        return LoosePolygons(corner_start - corner_start[0], corners, detail_start - detail_start[0], detail)

    def keeping(self, keep: Flags) -> "LoosePolygons":
        """The chosen polygons, which have no twins among the others."""
        corner_counts, detail_counts = np.diff(self.corner_start), np.diff(self.detail_start)
        is_kept = np.repeat(keep, corner_counts)
        corners = self.corners.compress(is_kept)
        corners["twin"] = np.where(corners["twin"] < 0, -1, np.cumsum(is_kept)[corners["twin"]] - 1)
        detail = self.detail_triangles[np.repeat(keep, detail_counts)]
        return LoosePolygons(starts(corner_counts[keep]), corners, starts(detail_counts[keep]), detail)


class SeamLimits(NamedTuple):
    step: float
    """How far apart in height the two sides of a seam may be."""
    level: float
    """The same, for edges that face each other but are not marked as seams."""
    rounding: float


def seam_limits(agent: Agent, settings: BakeSettings) -> SeamLimits:
    touch = settings.cell_size / 1000
    level = min(4 * max(settings.cell_height, touch), agent.climb + 5 * touch)
    return SeamLimits((agent.climb + crouching(agent, settings).height) / 2, level, touch / 1000)


def loosened(data: MeshData, seams: Flags) -> LoosePolygons:
    """`seams` has a flag for the edge from each corner."""
    corners = np.zeros(len(seams), LOOSE_CORNER)
    corners["x"], corners["y"] = data.vertices[data.corner_vertex, :2].T
    corners["twin"], corners["seam"] = twin_corners(data), seams
    return LoosePolygons(data.corner_start, corners, data.detail_start, data.detail_triangles)


def gathered(parts: Sequence[LoosePolygons]) -> LoosePolygons:
    """The polygons of one or more parts, in turn."""
    corners, sizes = joined(*(part.corners for part in parts)), [len(part.corners) for part in parts]
    corners["twin"] += (corners["twin"] >= 0) * np.repeat(starts(np.array(sizes))[:-1], sizes)
    return LoosePolygons(
        _gathered_starts([part.corner_start for part in parts]),
        corners,
        _gathered_starts([part.detail_start for part in parts]),
        np.concatenate([part.detail_triangles for part in parts]),
    )


def _gathered_starts(parts: list[Ints]) -> Ints:
    all_starts: Ints = np.concatenate(parts)
    counts = all_starts[1:] - all_starts[:-1]
    return starts(counts[counts > 0])


def join_seams(loose: LoosePolygons, limits: SeamLimits) -> MeshData:
    """The polygons keep their order."""
    points = np.column_stack([loose.corners["x"], loose.corners["y"]])
    seams, ends = _list_seams(points, loose, limits)
    detail, paired_to = (loose.detail_start, loose.detail_triangles), np.empty(len(seams), np.int64)
    contacts = collect(_find_contacts, _CONTACT, len(seams), seams, ends, *detail, limits.rounding, paired_to)
    return welded(_split_edges(loose, seams, ends, contacts), limits)


def welded(loose: LoosePolygons, limits: SeamLimits) -> MeshData:
    """The mesh of the polygons as they are, with their seams as walls."""
    polygon, twin = owners(loose.corner_start), loose.corners["twin"]
    corner_vertex, vertices = np.empty(len(twin), np.int32), np.empty((len(twin), 3))
    detail, following = (loose.detail_start, loose.detail_triangles), next_corners(loose.corner_start)
    count = _weld(loose.corners, following, polygon, *detail, limits.rounding, corner_vertex, vertices)
    neighbour = np.where(twin < 0, -1, polygon[twin]).astype(np.int32)
    return MeshData(vertices[:count].copy(), loose.corner_start, corner_vertex, neighbour, *detail)


def _list_seams(points: Floats, loose: LoosePolygons, limits: SeamLimits) -> tuple[Records, Floats]:
    """The seams, sorted along each line, and the coordinates that their ranks stand for.

    Every other boundary edge along an axis is listed too, but joins only ground of the same height. These are the ends
    that tracing cut from a seam, and the edges where each of two tiles took the other's side to be eroded.
    """
    ahead = points[next_corners(loose.corner_start)]
    corner = np.flatnonzero((points == ahead).any(axis=1) & (loose.corners["twin"] < 0))
    start, end = points[corner], ahead[corner]
    axis, row = (start[:, 0] == end[:, 0]).astype(np.int64), np.arange(len(corner))
    ends, ranks = np.unique(np.concatenate([start[row, axis], end[row, axis]]), return_inverse=True)
    first, last = ranks.reshape(2, -1)
    seams = np.empty(len(corner), _SEAM)
    seams["at"], seams["axis"], seams["ascending"] = start[row, 1 - axis], axis, first < last
    seams["corner"], seams["polygon"] = corner, owners(loose.corner_start)[corner]
    seams["low"], seams["high"] = np.minimum(first, last), np.maximum(first, last)
    seams["max_step"] = np.where(loose.corners["seam"][corner], limits.step, limits.level)
    return seams.take(np.lexsort((seams["low"], seams["at"], axis))), ends


@kernel
def _find_contacts(
    seams: Records, ends: Floats, detail_start: Ints, detail: Floats, rounding: float, paired_to: Longs, out: Records
) -> int:
    """Writes the overlaps of seams that face each other on the same floor. No part of a seam is paired twice."""
    for index in range(len(seams)):
        paired_to[index] = seams[index].low
    count = 0
    for index in range(len(seams)):
        seam = seams[index]
        for other_index in range(index + 1, len(seams)):
            other = seams[other_index]
            if other.axis != seam.axis or other.at != seam.at or other.low >= seam.high:
                break
            low, high = other.low, min(seam.high, other.high)
            if other.ascending == seam.ascending or low < max(paired_to[index], paired_to[other_index]):
                continue
            middle = (ends[low] + ends[high]) / 2
            step = _seam_height(seam, middle, detail_start, detail, rounding)
            step -= _seam_height(other, middle, detail_start, detail, rounding)
            if abs(step) < min(seam.max_step, other.max_step):
                paired_to[index] = paired_to[other_index] = high
                contact = out[min(count, len(out) - 1)]
                contact.corner[0], contact.corner[1], contact.length = seam.corner, other.corner, high - low
                contact.start[0] = low - seam.low if seam.ascending else seam.high - high
                contact.start[1] = low - other.low if other.ascending else other.high - high
                count += 1
    return count


@helper
def _seam_height(seam: Record, along: float, detail_start: Ints, detail: Floats, rounding: float) -> float:
    x, y = (seam.at, along) if seam.axis else (along, seam.at)
    return _height(x, y, detail, detail_start[seam.polygon], detail_start[seam.polygon + 1], rounding)


@helper
def _height(x: float, y: float, detail: Floats, first: int, end: int, rounding: float) -> float:
    """The height of a polygon at a point of its boundary, from the nearest edge of its detail triangles."""
    nearest, height = np.inf, 0.0
    for triangle in range(first, end):
        for corner in range(3):
            before = corner - 1 if corner > 0 else 2
            ax, ay, az = detail[triangle, corner, 0], detail[triangle, corner, 1], detail[triangle, corner, 2]
            bx, by, bz = detail[triangle, before, 0], detail[triangle, before, 1], detail[triangle, before, 2]
            if max(min(ax, bx) - x, x - max(ax, bx), min(ay, by) - y, y - max(ay, by)) >= nearest:
                continue
            distance = segment_distance((x, y), (ax, ay), (bx, by))
            if distance < nearest:
                nearest, height = distance, az + closest_t((x, y), (ax, ay), (bx, by)) * (bz - az)
        if nearest < rounding:
            break
    return height


def _split_edges(loose: LoosePolygons, seams: Records, ends: Floats, contacts: Records) -> LoosePolygons:
    """Adds a corner at both ends of each contact, and makes twins of the edges in it."""
    seam_of = np.zeros(len(loose.corners), np.int32)
    seam_of[seams["corner"]] = np.arange(len(seams))
    begins = (contacts["corner"] << _ALONG_BITS) + contacts["start"]
    lengths = (seams["high"] - seams["low"])[seam_of[contacts["corner"]]]
    short = contacts["start"] + contacts["length"][:, None] < lengths
    old = np.arange(len(seam_of) + 1) << _ALONG_BITS
    keys = np.sort(np.concatenate([old[:-1], begins.ravel(), (begins + contacts["length"][:, None])[short]]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    source, along = np.divmod(keys, 1 << _ALONG_BITS)
    corners, moved, pairs = loose.corners.take(source), np.searchsorted(keys, old), np.searchsorted(keys, begins)
    corners["twin"] = np.where(corners["twin"] < 0, -1, moved[corners["twin"]])
    corners["twin"][pairs] = pairs[:, ::-1]
    added = np.flatnonzero(along)
    on = seams.take(seam_of[source[added]])
    values = ends[np.where(on["ascending"], on["low"] + along[added], on["high"] - along[added])]
    for axis, name in enumerate("xy"):
        corners[name][added[on["axis"] == axis]] = values[on["axis"] == axis]
    return replace(loose, corner_start=moved[loose.corner_start].astype(np.int32), corners=corners)


@kernel
def _weld(
    corners: Records,
    following: Ints,
    polygon: Ints,
    start: Ints,
    detail: Floats,
    rounding: float,
    ids: Ints,
    out: Floats,
) -> int:
    """Welds into one vertex the corners that twin edges join, by union-find. Ground that only touches stays apart.

    Writes the vertices, and in `ids` each corner's, and returns their number. `start` indexes `detail` by polygon.
    """
    parents = np.empty(len(corners), np.int32)
    make_sets(parents)
    for corner in range(len(corners)):
        if corners[corner].twin >= 0:
            union(parents, corner, following[corners[corner].twin])
    count = 0
    for corner in range(len(corners)):
        first = find_root(parents, corner)
        if first < corner:
            ids[corner] = ids[first]
            continue
        x, y, own = corners[corner].x, corners[corner].y, polygon[corner]
        set_row(out, count, (x, y, _height(x, y, detail, start[own], start[own + 1], rounding)))
        ids[corner] = count
        count += 1
    return count
