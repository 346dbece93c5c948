"""Finds flights of stairs whose risers are over the agent's climb.

A tread is a level, shallow face with level ground near it both one riser up and one riser down. Only bounding boxes
are compared, so a flight is a guess until a trial bake or a ground profile meets it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.vectors_numpy import doubled_areas, length
from navbake.support.arrays import Floats, Longs

_LEVEL_TILT = 3.0
"""Degrees."""
_UNEVENNESS = 1.35
"""The greatest ratio between neighbouring risers of one flight."""
_LANDING = 2.0
"""In body sizes: the greatest distance between two risers of one flight."""


class Flight(NamedTuple):
    treads: Longs
    riser: float
    """The height of the highest."""


def flights_in(source: SourceGeometry, faces: Longs, max_riser: float = math.inf) -> list[Flight]:
    """The flights among these faces, with the lowest risers first. Landings do not part a flight."""
    faces = faces[(source.tilts[faces] < _LEVEL_TILT) & ~source.unwalkable[faces]]
    triangles = source.triangles[faces]
    (up, to_next), (down, to_last) = (_next_level(source, triangles, sign, max_riser) for sign in (1, -1))
    low, high = np.minimum(up, down), np.maximum(up, down)
    longest = length(triangles - np.roll(triangles, 1, axis=1)).max(axis=1)
    # Where slabs are stacked, most of each is buried. Then the offset between their corners is the going.
    going = np.minimum(np.abs(doubled_areas(triangles)) / longest, np.minimum(to_next, to_last))
    is_shallow = going <= np.maximum(max(0.6 * source.agent.height, 4 * source.clearance), 4 * high)
    is_tread = is_shallow & (source.climb < high) & (high <= _UNEVENNESS * low) & (high < np.inf)
    treads, risers = faces[is_tread], high[is_tread]
    boxes = bounding_boxes(triangles[is_tread], np.array([0.5, 0.5, 0]) * _body_size(source))
    boxes[1, 2] += 2.5 * risers
    pairs = np.array(touching_pairs(boxes, boxes))
    labels = _components(len(treads), pairs[:, risers[pairs].max(axis=0) <= _UNEVENNESS * risers[pairs].min(axis=0)])
    flights = [Flight(treads[labels == each], float(risers[labels == each].max())) for each in np.unique(labels)]
    return sorted(flights, key=lambda flight: flight.riser)


def _next_level(source: SourceGeometry, triangles: Floats, sign: int, max_riser: float) -> tuple[Floats, Floats]:
    """Looks up (`sign` 1) or down (-1) from each level triangle to the next level near it.

    Returns the rise to it, and how far in plan the triangle's corners are from that level's. Infinite if there is none.
    """
    heights = triangles[..., 2].mean(axis=1)
    reach = sign * np.array([[max(source.climb / 2, 4 * source.epsilon)], [min(max_riser, source.agent.height)]])
    boxes = bounding_boxes(triangles, max(_body_size(source) / 8, source.max_gap))
    boxes[:, 2] = heights + np.sort(reach, axis=0)
    rows = np.flatnonzero(np.diff(np.sort(heights).searchsorted(boxes[:, 2]), axis=0))  # Most floors have none at all.
    own, other = touching_pairs(boxes.take(rows, axis=2), bounding_boxes(triangles))
    own, rises, offsets = rows[own], np.full(len(triangles), np.inf), np.full((len(triangles), 3), np.inf)
    np.minimum.at(rises, own, np.abs(heights[other] - heights[own]))
    is_next = np.abs(heights[other] - heights[own]) <= rises[own] + source.epsilon
    own, other = own[is_next], other[is_next]
    np.minimum.at(offsets, own, length(triangles[own, :, None] - triangles[other, None]).min(axis=2))
    return rises, offsets.max(axis=1)


def flight_climb(source: SourceGeometry, flight: Flight) -> float:
    """A climb with which a trial bake takes the flight's risers one at a time."""
    return float(f"{1.02 * flight.riser + source.epsilon:.3g}")


def flights_near(source: SourceGeometry, point: Floats) -> list[Flight]:
    margin = np.full(3, _body_size(source))
    return flights_in(source, source.faces_in_box(point - margin, point + margin))


def with_flights(source: SourceGeometry, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, in order, with the risers of each flight replaced by the highest."""
    kept: list[Finding] = []
    for finding in (_marked(source, each) for each in findings):
        row = next((row for row, old in enumerate(kept) if is_same_flight(source, old, finding)), None)
        if row is None:
            kept.append(finding)
        else:
            worse = finding if finding.severity > kept[row].severity + 1e-3 else kept[row]
            kept[row] = worse._replace(until=finding.until or finding.at)
    return kept


def _marked(source: SourceGeometry, finding: Finding) -> Finding:
    """Marks a step as a flight if it is one riser onto or off a tread."""
    if finding.cause == "step" and not finding.is_flight:
        for flight in flights_near(source, np.array(finding.at)):
            treads = tuple(face for face in finding.faces if face in flight.treads)
            if treads and (finding.measured or 0) <= _UNEVENNESS * flight.riser:
                return finding._replace(faces=treads, is_flight=True)
    return finding


def is_same_flight(source: SourceGeometry, first: Finding, second: Finding) -> bool:
    """Whether the second carries on from the first, at once or after a landing."""
    if not (first.is_flight and second.is_flight):
        return False
    ends = [[each.at, each.until or each.at] for each in (first, second)]
    return min(math.dist(a, b) for a in ends[0] for b in ends[1]) <= _LANDING * _body_size(source)


def _body_size(source: SourceGeometry) -> float:
    return max(source.agent.height, 4 * source.clearance)


def _components(count: int, pairs: Longs) -> Longs:
    """For each of `count` items, the least item that (2, n) pairs connect it to. A bake's summary loads no scipy."""
    labels = np.arange(count)
    while (labels[pairs[0]] != labels[pairs[1]]).any():
        np.minimum.at(labels, labels[pairs], labels[pairs[::-1]])
        labels = labels[labels]
    return labels
