"""Checks of the fresh bake against saved files. They only read."""

from pathlib import Path

from navbake.analysis.diff.compare import diff
from navbake.checking.results import CheckOutcome, Reason
from navbake.checking.subject import CheckSubject, MeshSubject
from navbake.errors import FileError
from navbake.grid.navgrid import NavGrid
from navbake.level.level import has_source_hash
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.support.formatting import percent

_MAX_LINES = 3
_VERSION_DRIFT = 0.01
"""How much the ground of one level may differ between versions, before the file should be baked again."""
_BAKE_AGAIN = "Run 'navbake bake', and commit the file."


def check_baseline(path: Path, baseline: NavMesh | NavGrid, max_drift: float, subject: CheckSubject) -> CheckOutcome:
    change = diff(baseline, subject.surface)
    message = f"Against {path}, it has {change.summary()}."
    # At a max_drift of 0 the islands count too, since a doorway can close with almost no loss of area.
    if change.drift <= max_drift and (max_drift > 0 or not change.islands):
        return CheckOutcome(" ".join([message, *change.lines(_MAX_LINES)]) if change.islands else message)
    problem = " ".join([f"max_drift is {percent(max_drift)}.", *change.lines(_MAX_LINES)])
    largest = max((*change.lost_regions, *change.gained_regions), key=lambda region: region.area, default=None)
    at = largest.at if largest else change.islands[0].at
    advice = "If that is meant, bake a new baseline. 'navbake diff' draws the change."
    return CheckOutcome(message, (Reason("drift", problem, advice, at, change.drift, max_drift),))


def check_up_to_date(subject: CheckSubject) -> CheckOutcome:
    path = subject.target.output
    try:
        saved = load(path)
    except FileError as error:
        return CheckOutcome(f"{path} cannot be used.", (Reason("missing", str(error), _BAKE_AGAIN),))
    if type(saved) is not type(subject.surface) or (isinstance(saved, NavMesh) and not saved.source_hash):
        return CheckOutcome(f"{path} is stale.", (Reason("stale", "It was not baked from this level.", _BAKE_AGAIN),))
    change = diff(saved, subject.surface)
    if not (change.changed or change.source_changed):
        return CheckOutcome(f"{path} is up to date.")
    fresh = f"A fresh bake has {change.summary() if change.drift else 'the same ground'}."
    why = "The level has changed since it was baked. " if change.source_changed else ""
    if _has_same_level(saved, subject) and not (change.settings or change.features):
        why = "Its level and settings are the same, so another version of navbake or of a library baked it. "
        if change.drift <= _VERSION_DRIFT and not any(each.kind in ("split", "joined") for each in change.islands):
            return CheckOutcome(f"{path} is up to date. {why}{fresh}")
    reason = Reason("stale", " ".join([why + fresh, *change.lines(_MAX_LINES)]), _BAKE_AGAIN)
    return CheckOutcome(f"{path} is stale.", (reason,))


def _has_same_level(saved: NavMesh | NavGrid, subject: CheckSubject) -> bool:
    if isinstance(saved, NavMesh) and isinstance(subject, MeshSubject):
        return has_source_hash(subject.baked_level, saved.source_hash)
    return False
