"""A diff in sentences."""

from collections.abc import Sequence
from typing import Any

from navbake.comparison.compare import Diff
from navbake.comparison.islands import IslandChange
from navbake.comparison.regions import Region
from navbake.comparison.values import FeatureChange, SettingChange
from navbake.wording import counted, decimal, percent, place


def ground_summary(diff: Diff) -> str:
    text = f"gained {decimal(diff.gained)} and lost {decimal(diff.lost)} of {decimal(diff.old_area)}"
    moved = f", of which {decimal(diff.moved)} only moved up or down" if decimal(diff.moved) != "0" else ""
    return f"{text}{moved}: a drift of {percent(diff.drift)}"


def diff_lines(diff: Diff, most: int) -> list[str]:
    """With up to `most` lines for each kind of change, and a count of the rest."""
    groups = {
        "other place that was lost": [_region("Lost", region) for region in diff.lost_regions],
        "other place that was gained": [_region("Gained", region) for region in diff.gained_regions],
        "other change to an island": list(map(_island, diff.islands)),
        "other change to an obstacle, area or link": list(map(feature_line, diff.features)),
    }
    lines = list(map(setting_line, diff.settings))
    for noun, group in groups.items():
        lines += group[:most]
        if len(group) > most:
            plural = noun.replace("place that was", "places that were").replace("change", "changes")
            lines.append(f"... and {counted(len(group) - most, noun, plural)}.")
    return lines


def setting_line(change: SettingChange) -> str:
    return f"The setting {_was_and_is(change)}."


def feature_line(change: FeatureChange) -> str:
    subject = f"The {change.kind} {change.name!r}" if change.name else f"An unnamed {change.kind}"
    details = "; ".join(map(_was_and_is, change.settings))
    return f"{subject} changed: {details}." if details else f"{subject} was {change.change}."


def _was_and_is(change: SettingChange) -> str:
    return f"{change.name} was {_value(change.old)}, and is {_value(change.new)}"


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_value, value))})" if value else "none"
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _region(verb: str, region: Region) -> str:
    low, high = map(place, region.bounds)
    return f"{verb} {decimal(region.area)} at {place(region.at)}, from {low} to {high}."


def _island(change: IslandChange) -> str:
    at, areas = place(change.at), _listed(change.areas)
    return {
        "split": f"An island split at {at}, into parts of {areas}.",
        "joined": f"Islands of {areas} joined at {at}.",
        "vanished": f"An island of {areas} vanished at {at}.",
        "appeared": f"An island of {areas} appeared at {at}.",
    }[change.kind]


def _listed(areas: Sequence[float], most: int = 5) -> str:
    words = [*map(decimal, areas[:most]), *([f"{len(areas) - most:,} more"] if len(areas) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
