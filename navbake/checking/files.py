"""Checks of the fresh bake against saved files. They only read."""

from collections.abc import Iterator
from pathlib import Path

from navbake.analysis.diff.compare import diff
from navbake.analysis.diff.result import Diff
from navbake.checking.results import Outcome, Reason
from navbake.checking.subject import Subject
from navbake.errors import FileError
from navbake.grid.navgrid import NavGrid
from navbake.loading.load import load
from navbake.navmesh.navmesh import NavMesh
from navbake.support.text import percent

_MOST_LINES = 3
_BAKE_AGAIN = "Run 'navbake bake', and commit the file."


def check_baseline(path: Path, baseline: NavMesh | NavGrid, max_drift: float, subject: Subject) -> Outcome:
    change = diff(baseline, subject.surface)
    message = f"Against {path}, it has {change.summary()}."
    # A doorway can close for the loss of a hair of ground.
    if change.drift <= max_drift and (max_drift > 0 or not change.islands):
        return Outcome(" ".join([message, *change.lines(_MOST_LINES)]) if change.islands else message)
    problem = " ".join([f"max_drift is {percent(max_drift)}.", *change.lines(_MOST_LINES)])
    largest = max((*change.lost_regions, *change.gained_regions), key=lambda region: region.area, default=None)
    at = largest.at if largest else change.islands[0].at
    advice = "If that is meant, bake a new baseline. 'navbake diff' draws the change."
    return Outcome(message, (Reason("drift", problem, advice, at, change.drift, max_drift),))


def check_up_to_date(subject: Subject) -> Outcome:
    path = subject.target.output
    try:
        saved = load(path)
    except FileError as error:
        return Outcome(f"{path} cannot be used.", (Reason("missing", str(error), _BAKE_AGAIN),))
    if type(saved) is not type(subject.surface) or (isinstance(saved, NavMesh) and not saved.source_hash):
        return Outcome(f"{path} is stale.", (Reason("stale", "It was not baked from this level.", _BAKE_AGAIN),))
    reasons = tuple(_staleness(diff(saved, subject.surface)))
    return Outcome(f"{path} is {'stale' if reasons else 'up to date'}.", reasons)


def _staleness(change: Diff) -> Iterator[Reason]:
    if change.changed or change.source_changed:
        why = "The level has changed since it was baked. " if change.source_changed else ""
        if change.source_changed is False and not (change.settings or change.features):
            why = "Its level and settings are the same, so another version of navbake baked it. "
        fresh = f"A fresh bake has {change.summary() if change.drift else 'the same ground'}."
        yield Reason("stale", " ".join([why + fresh, *change.lines(_MOST_LINES)]), _BAKE_AGAIN)
