"""Each kind of change, as a sentence."""

from collections.abc import Sequence
from typing import Any

from navbake.analysis.diff.islands import IslandChange
from navbake.analysis.diff.regions import Region
from navbake.analysis.diff.values import FeatureChange, SettingChange
from navbake.support.formatting import decimal, point_text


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


def region_line(verb: str, region: Region) -> str:
    low, high = map(point_text, region.bounds)
    return f"{verb} {decimal(region.area)} at {point_text(region.at)}, from {low} to {high}."


def island_line(change: IslandChange) -> str:
    at, areas = point_text(change.at), _listed(change.areas)
    return {
        "split": f"An island split at {at}, into parts of {areas}.",
        "joined": f"Islands of {areas} joined at {at}.",
        "vanished": f"An island of {areas} vanished at {at}.",
        "appeared": f"An island of {areas} appeared at {at}.",
    }[change.kind]


def _listed(areas: Sequence[float], most: int = 5) -> str:
    words = [*map(decimal, areas[:most]), *([f"{len(areas) - most:,} more"] if len(areas) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
