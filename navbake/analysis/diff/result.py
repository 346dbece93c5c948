"""`Diff`, the result of `diff`, and its changes as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from navbake.analysis.diff.islands import IslandChange
from navbake.analysis.diff.regions import Region
from navbake.analysis.diff.values import FeatureChange, SettingChange
from navbake.pictures.draw import draw
from navbake.pictures.markers import Marker, Patch
from navbake.support.atomic_write import FilePath
from navbake.support.formatting import counted, decimal, first_of, listed, percent, point_text
from navbake.surface.surface import Surface

_LOST, _GAINED, _ISLAND = "#d81e3f", "#12924f", "#1b2635"
_MAX_MARKERS = 8


@dataclass(frozen=True)
class Diff:
    """What changed from an old surface to a new one. Areas are in plan, and points in the new one's frame."""

    changed: bool
    """Whether ground, islands, settings, features or cells differ."""
    old_area: float
    new_area: float
    gained: float
    lost: float
    moved: float
    """Ground that is a little higher or lower than it was. It counts as both gained and lost."""
    drift: float
    """Gained plus lost, as a fraction of the old area."""
    gained_regions: tuple[Region, ...]
    lost_regions: tuple[Region, ...]
    islands: tuple[IslandChange, ...]
    settings: tuple[SettingChange, ...]
    features: tuple[FeatureChange, ...]
    cells: int | None
    """Between two grids of one shape: how many cells differ in their mask, cost or terrain."""
    source_changed: bool | None
    """Whether they were baked from different triangles; None if either does not say."""
    min_width: float
    height_tolerance: float
    _new: Surface = field(repr=False, compare=False)

    def summary(self) -> str:
        """The change of ground, in a few words."""
        if not self.drift:
            return "the same ground" if self.changed else "no change"
        text = f"{decimal(self.gained)} gained and {decimal(self.lost)} lost of {decimal(self.old_area)}"
        moved = f" ({decimal(self.moved)} only moved up or down)" if decimal(self.moved) != "0" else ""
        return f"{text}{moved}, a drift of {percent(self.drift)}" if self.old_area else text

    def lines(self, most: int = 10) -> list[str]:
        """A sentence for each change. After about `most` of one kind, the rest are counted."""
        groups = {
            "changes to islands": list(map(_island_line, self.islands)),
            "losses": [_region_line("Lost", region) for region in self.lost_regions],
            "gains": [_region_line("Gained", region) for region in self.gained_regions],
            "changes to obstacles, areas, links and geometry": list(map(_feature_line, self.features)),
        }
        lines = []
        for kind, group in groups.items():
            rest = len(group) - most
            lines += [*group[:most], f"There are {rest:,} more {kind}."] if rest > 1 else group
        lines += map(_setting_line, self.settings)
        if self.cells:
            lines.append(f"The mask, cost or terrain is different in {counted(self.cells, 'cell')}.")
        return lines

    def draw(self, path: FilePath) -> None:
        """Writes a .png, .svg or .html of the new surface, with lost ground in red and gained ground in green."""
        sides = [("lost", self.lost, self.lost_regions, _LOST), ("gained", self.gained, self.gained_regions, _GAINED)]
        patches = [
            Patch(np.concatenate([region.triangles for region in regions]), f"{verb} {decimal(area)}", colour)
            for verb, area, regions, colour in sides
            if regions
        ]
        markers = [Marker(change.at, _island_line(change), _ISLAND) for change in self.islands[: _MAX_MARKERS // 2]]
        candidates = [(each.area, each.at, verb, colour) for verb, _, regions, colour in sides for each in regions]
        for area, at, verb, colour in sorted(candidates, reverse=True)[: _MAX_MARKERS - len(markers)]:
            markers.append(Marker(at, f"{verb} {decimal(area)}", colour))
        draw(self._new, path, patches=patches, markers=markers, colour="plain", title=self.summary().capitalize())


def _setting_line(change: SettingChange) -> str:
    return f"The setting {_was_and_is(change)}."


def _feature_line(change: FeatureChange) -> str:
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


def _region_line(verb: str, region: Region) -> str:
    low, high = map(point_text, region.bounds)
    return f"{verb} {decimal(region.area)} at {point_text(region.at)}, from {low} to {high}."


def _island_line(change: IslandChange) -> str:
    at, areas = point_text(change.at), _listed(change.areas)
    return {
        "split": f"An island split at {at}, into parts of {areas}.",
        "joined": f"Islands of {areas} joined at {at}.",
        "vanished": f"An island of {areas} vanished at {at}.",
        "appeared": f"An island of {areas} appeared at {at}.",
    }[change.kind]


def _listed(areas: Sequence[float], most: int = 5) -> str:
    return first_of(map(decimal, areas), len(areas), most) if len(areas) > most else listed([*map(decimal, areas)])
