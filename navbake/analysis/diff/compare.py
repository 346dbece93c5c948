"""Compares two surfaces."""

import math

from navbake.analysis.diff.ground import IndexedGround, choose_tolerances, frame_of
from navbake.analysis.diff.islands import island_changes
from navbake.analysis.diff.overlay import shared_ground
from navbake.analysis.diff.regions import find_regions
from navbake.analysis.diff.result import Diff
from navbake.analysis.diff.values import changed_cells, feature_changes, setting_changes
from navbake.grid.navgrid import NavGrid
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.support.atomic_write import FilePath


def diff(
    old: NavMesh | NavGrid | FilePath,
    new: NavMesh | NavGrid | FilePath,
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
            heights; or 0.45 of the agent's height if just one mesh was made elsewhere, since those float.
    """
    old, new = (each if isinstance(each, NavMesh | NavGrid) else load(each) for each in (old, new))
    tolerances, frame = choose_tolerances(old, new, min_width, height_tolerance), frame_of(old, new)
    before, after = IndexedGround(old, frame), IndexedGround(new, frame)
    shared = shared_ground(before, after, tolerances)
    lost = find_regions(before, shared["old"], shared, tolerances)
    gained = find_regions(after, shared["new"], shared, tolerances)
    islands = island_changes(before, after, shared, lost, gained, tolerances)
    settings, features, cells = setting_changes(old, new), feature_changes(old, new), changed_cells(old, new)
    old_area = float(before.areas.sum())
    lost_area, gained_area = (math.fsum(region.area for region in regions) for regions in (lost, gained))
    return Diff(
        changed=bool(lost or gained or islands or settings or features or cells),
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
        cells=cells,
        source_changed=_source_changed(*(getattr(each, "source_hash", None) for each in (old, new))),
        min_width=tolerances.min_width,
        height_tolerance=tolerances.height_tolerance,
        _new=new,
    )


def _source_changed(old: str | None, new: str | None) -> bool | None:
    """A level with concave faces has a longer hash than older files hold, and the two cannot be compared."""
    return old != new if old and new and len(old) >= len(new) else None
