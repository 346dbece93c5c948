"""Follows islands from one surface to the other, by the ground that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from navbake.analysis.diff.ground import Fineness, Frame, Ground
from navbake.analysis.diff.regions import Region
from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import Records
from navbake.settings import Point
from navbake.support.arrays import Floats

_LEAST_SHARE = 0.01
"""Two islands are kin if they share this much of the smaller one. Less is an overlap of their rims."""


@dataclass(frozen=True)
class IslandChange:
    kind: Literal["split", "joined", "vanished", "appeared"]
    old: tuple[int, ...]
    new: tuple[int, ...]
    """Island numbers in each surface, largest first."""
    areas: tuple[float, ...]
    """Of the parts that were split off or joined, or of the one island."""
    at: Point
    """On the ground whose loss or gain did it, if that can be told; or else on the smallest part."""


def island_changes(
    old: Ground,
    new: Ground,
    shared: Records,
    lost: list[Region],
    gained: list[Region],
    fineness: Fineness,
    frame: Frame,
) -> list[IslandChange]:
    kin = _kin(old, new, shared)
    changes = []
    for island, parts, areas, at in _fates(old, new, kin, lost, fineness, frame):
        changes.append(IslandChange("split" if parts else "vanished", (island,), parts, areas, at))
    for island, parts, areas, at in _fates(new, old, {(b, a) for a, b in kin}, gained, fineness, frame):
        changes.append(IslandChange("joined" if parts else "appeared", parts, (island,), areas, at))
    return sorted(changes, key=lambda change: -change.areas[:2][-1])


def _kin(old: Ground, new: Ground, shared: Records) -> set[tuple[int, int]]:
    width = max(len(new.island_areas), 1)
    keys = old.islands[shared["old"]].astype(np.int64) * width + new.islands[shared["new"]]
    keys, index = np.unique(keys, return_inverse=True)
    olds, news = np.divmod(keys, width)
    least = _LEAST_SHARE * np.minimum(old.island_areas[olds], new.island_areas[news])
    level = np.bincount(index, shared["area"], len(keys)) > least
    # An island that has only moved up or down is still the same island.
    moved = np.bincount(index, shared["floor_area"], len(keys)) > least
    moved &= ~np.isin(olds, olds[level]) & ~np.isin(news, news[level])
    return set(zip(olds[level | moved].tolist(), news[level | moved].tolist(), strict=True))


def _fates(
    own: Ground, other: Ground, kin: set[tuple[int, int]], regions: list[Region], fineness: Fineness, frame: Frame
) -> Iterator[tuple[int, tuple[int, ...], tuple[float, ...], Point]]:
    """Each island that is not exactly one island of the other ground, with its parts there."""
    parts_of: dict[int, list[int]] = {island: [] for island in np.unique(own.islands).tolist()}
    for island, part in sorted(kin):
        parts_of[island].append(part)
    for island, parts in parts_of.items():
        if not parts and own.island_areas[island] > fineness.min_width**2:
            yield island, (), (float(own.island_areas[island]),), frame.point(own.middle_of(island))
        elif len(parts) > 1:
            cuts = (_cut_in(each, other, parts, fineness, frame) for each in regions if each.island == island)
            at = min(filter(None, cuts), default=(0, frame.point(other.middle_of(parts[-1]))))[1]
            yield island, tuple(parts), tuple(other.island_areas[parts].tolist()), at


def _cut_in(
    region: Region, other: Ground, parts: list[int], fineness: Fineness, frame: Frame
) -> tuple[int, Point] | None:
    """If the region touches two of the parts: the smaller of the largest two, and the place between them."""
    triangles: Floats = to_z_up(region.triangles, frame.up) - frame.origin
    shapes = shapely.polygons(triangles[..., :2])
    tiles, beside = other.tree.query(shapes, predicate="dwithin", distance=2 * fineness.min_width)
    near = other.lows[beside] <= triangles[tiles, :, 2].max(axis=1) + fineness.storey
    near &= other.highs[beside] >= triangles[tiles, :, 2].min(axis=1) - fineness.storey
    beside = np.unique(beside[near])
    touched = np.intersect1d(other.islands[beside], parts)
    if len(touched) < 2:
        return None
    shores = (shapely.geometrycollections(other.shapes[beside[other.islands[beside] == part]]) for part in touched[:2])
    middle = shapely.centroid(shapely.shortest_line(*shores))
    nearest = np.argmin(shapely.distance(shapes, middle))
    x, y = shapely.get_coordinates(shapely.shortest_line(shapes[nearest], middle))[0]
    return int(touched[1]), frame.point(np.array([x, y, triangles[nearest, :, 2].mean()]))
