"""Checks of the fresh bake against saved files. They only read."""

from collections.abc import Iterator
from pathlib import Path

from navbake.checking.results import Outcome, Reason
from navbake.checking.subject import Subject
from navbake.comparison.compare import Diff, diff
from navbake.comparison.words import diff_lines, feature_line, ground_summary, setting_line
from navbake.errors import FileError
from navbake.loading import load
from navbake.navmesh.navmesh import NavMesh
from navbake.wording import percent

_MOST_LINES = 3
_BAKE_AGAIN = "Run 'navbake bake', and commit the file."


def check_baseline(path: Path, baseline: NavMesh, max_drift: float, subject: Subject) -> Outcome:
    change = diff(baseline, subject.surface)
    message = f"Against {path}, it has {ground_summary(change)}."
    # A doorway can close for the loss of a hair of ground.
    if change.drift <= max_drift and (max_drift > 0 or not change.islands):
        return Outcome(message)
    problem = " ".join([f"max_drift is {percent(max_drift)}.", *diff_lines(change, _MOST_LINES)])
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
    reasons = tuple(_staleness(diff(saved, subject.surface)))
    return Outcome(f"{path} is {'stale' if reasons else 'up to date'}.", reasons)


def _staleness(change: Diff) -> Iterator[Reason]:
    problems = [*map(setting_line, change.settings), *map(feature_line, change.features)]
    if change.source_changed is not False:
        problems.insert(0, "It was not baked from the level as it is now.")
    if change.changed and not problems:
        problems.append("Its level and settings are the same, so another version of navbake baked it.")
    if problems:
        ground = f"A fresh bake has {ground_summary(change)}." if change.drift else "The ground is the same."
        yield Reason("stale", " ".join([*problems, ground]), _BAKE_AGAIN)
