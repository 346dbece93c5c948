"""Points, segments and boxes seen from above, many at a time. Heights may come along as a third coordinate."""

import numpy as np

from navbake.arrays import Flags, Floats, Longs

_MOST_COMPARISONS = 60_000
_MANY = 5000
"""Among this many boxes, it pays to sift by one axis at a time."""
TINY = 1e-300


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1])


def length(a: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(a, a)))


def rightward(runs: Floats) -> Floats:
    """Level unit vectors, which point out of a counter-clockwise ring."""
    turned = runs[..., [1, 0, 2]] * (1.0, -1.0, 0.0)
    return np.asarray(turned / (length(runs)[..., None] + TINY))


def nearest_on(points: Floats, starts: Floats, ends: Floats) -> Floats:
    runs = ends - starts
    shares = np.minimum(np.maximum(dot(points - starts, runs) / (dot(runs, runs) + TINY), 0.0), 1.0)
    return np.asarray(starts + shares[..., None] * runs)


def intersect(a: Floats, b: Floats, c: Floats, d: Floats) -> Flags:
    """Whether the segment from a to b has its ends on either side of that from c to d, and meets it."""
    ab, cd, ac = b - a, d - c, c - a
    turn, first, second = cross(ab, cd), cross(ac, cd), cross(ac, ab)
    return np.asarray((first * (first - turn) < 0) & (second * (second - turn) <= 0))


def heights_at(points: Floats, triangles: Floats) -> Floats:
    """The height of each triangle over its point; NaN where it is not over it."""
    corners = triangles - points[..., None, :]
    weights = cross(corners[..., [1, 2, 0], :], corners[..., [2, 0, 1], :])
    total = weights.sum(axis=-1)
    weights = weights / np.where(total == 0, np.nan, total)[..., None]
    return np.where((weights >= -1e-9).all(axis=-1), (weights * triangles[..., 2]).sum(axis=-1), np.nan)


def boxes_round(shapes: Floats, margin: Floats | float = 0.0) -> Floats:
    """(2, 3, n): the lowest and the highest corner of each of (n, corners, 3) shapes."""
    corners = np.ascontiguousarray(shapes.transpose(1, 2, 0))
    grown = np.reshape(margin, (-1, 1))
    return np.stack([corners.min(axis=0) - grown, corners.max(axis=0) + grown])


def within(boxes: Floats, low: Floats, high: Floats) -> Longs:
    """The boxes that touch one box."""
    if boxes.shape[2] < _MANY:
        return np.flatnonzero(((boxes[0] <= high[:, None]) & (boxes[1] >= low[:, None])).all(axis=0))
    rows = np.flatnonzero((boxes[0, 0] <= high[0]) & (boxes[1, 0] >= low[0]))
    for axis in 1, 2:
        rows = rows[(boxes[0, axis].take(rows) <= high[axis]) & (boxes[1, axis].take(rows) >= low[axis])]
    return rows


def touching(first: Floats, second: Floats) -> tuple[Longs, Longs]:
    """The pairs of boxes that touch, in order of the first. It halves the first set until few are left to compare."""
    found = [np.empty((2, 0), np.int64)]
    pending = [(np.arange(first.shape[2]), np.arange(second.shape[2]), second)] if first.size else []
    while pending:
        ours, theirs, others = pending.pop()
        low, high = first.take(ours, axis=2)
        near = within(others, low.min(axis=1), high.max(axis=1))
        theirs, others = theirs[near], others.take(near, axis=2)
        if len(ours) == 1 or len(ours) * len(theirs) <= _MOST_COMPARISONS:
            meet = ((low[:, :, None] <= others[1][:, None]) & (high[:, :, None] >= others[0][:, None])).all(axis=0)
            row, column = np.divmod(np.flatnonzero(meet), max(len(theirs), 1))
            found.append(np.stack([ours[row], theirs[column]]))
        else:
            order = np.argsort(low[np.argmax(np.ptp(low[:2], axis=1))])
            pending += [(ours[half], theirs, others) for half in (order[: len(order) // 2], order[len(order) // 2 :])]
    pairs = np.concatenate(found, axis=1)
    order = np.argsort(pairs[0], kind="stable")
    return pairs[0, order], pairs[1, order]


def straightened(points: Floats, tolerance: Floats) -> Floats:
    """A polyline without the points that it can lose, given a tolerance for each axis."""
    scaled, keep = (points - points[0]) / tolerance, {0, len(points) - 1}
    pending = [(0, len(points) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first > 1:
            run, offsets = scaled[last] - scaled[first], scaled[first + 1 : last] - scaled[first]
            shares = np.clip(offsets @ run / (run @ run + TINY), 0, 1)
            errors = np.square(offsets - shares[:, None] * run).sum(axis=1)
            if errors.max() > 1:
                worst = first + 1 + int(errors.argmax())
                keep.add(worst)
                pending += [(first, worst), (worst, last)]
    return points[sorted(keep)]
