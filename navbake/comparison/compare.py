"""Compares two surfaces."""

import math
from dataclasses import dataclass

from navbake.comparison.ground import fineness_of, frame_of, ground_of
from navbake.comparison.islands import IslandChange, island_changes
from navbake.comparison.overlay import shared_ground
from navbake.comparison.regions import Region, find_regions
from navbake.comparison.values import FeatureChange, SettingChange, feature_changes, setting_changes
from navbake.formats.files import FilePath
from navbake.loading import load
from navbake.navmesh.navmesh import NavMesh


@dataclass(frozen=True)
class Diff:
    """What changed from an old surface to a new one. Areas are in plan, and points in the new one's frame."""

    changed: bool
    """Whether ground, islands, settings or features differ."""
    old_area: float
    new_area: float
    gained: float
    lost: float
    moved: float
    """Ground that is a little higher or lower than it was. It counts as both gained and lost."""
    drift: float
    """Gained plus lost, as a share of the old area."""
    gained_regions: tuple[Region, ...]
    lost_regions: tuple[Region, ...]
    islands: tuple[IslandChange, ...]
    settings: tuple[SettingChange, ...]
    features: tuple[FeatureChange, ...]
    source_changed: bool | None
    """Whether they were baked from different triangles; None if either does not say."""
    min_width: float
    height_tolerance: float


def diff(
    old: NavMesh | FilePath,
    new: NavMesh | FilePath,
    *,
    min_width: float | None = None,
    height_tolerance: float | None = None,
) -> Diff:
    """The ground that was gained and lost, floor by floor, and all else that changed. Polygons do not matter.

    Args:
        old: A surface, or a file that `load` reads.
        new: Likewise.
        min_width: A strip narrower than this is no change. By default, a twentieth of the agent's radius.
        height_tolerance: Ground that moved up or down by less is no change. By default, the sum of the two cell
            heights; or 0.3 of the agent's height if just one mesh was made elsewhere, since those float.
    """
    old, new = (each if isinstance(each, NavMesh) else load(each) for each in (old, new))
    fineness, frame = fineness_of(old, new, min_width, height_tolerance), frame_of(old, new)
    before, after = ground_of(old, frame), ground_of(new, frame)
    shared = shared_ground(before, after, fineness)
    lost = find_regions(before, shared["old"], shared, fineness, frame)
    gained = find_regions(after, shared["new"], shared, fineness, frame)
    islands = island_changes(before, after, shared, lost, gained, fineness, frame)
    settings, features = setting_changes(old, new), feature_changes(old, new)
    old_area = float(before.areas.sum())
    lost_area, gained_area = (math.fsum(region.area for region in regions) for regions in (lost, gained))
    return Diff(
        changed=bool(lost or gained or islands or settings or features),
        old_area=old_area,
        new_area=float(after.areas.sum()),
        gained=gained_area,
        lost=lost_area,
        moved=min(float((shared["floor_area"] - shared["area"]).sum()), lost_area, gained_area),
        drift=(gained_area + lost_area) / old_area if old_area else math.inf if gained else 0.0,
        gained_regions=tuple(gained),
        lost_regions=tuple(lost),
        islands=tuple(islands),
        settings=tuple(settings),
        features=tuple(features),
        source_changed=old.source_hash != new.source_hash if old.source_hash and new.source_hash else None,
        min_width=fineness.min_width,
        height_tolerance=fineness.height_tolerance,
    )
