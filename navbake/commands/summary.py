"""What `bake` and `stats` say about a mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import navbake as nb
from navbake.commands.printing import coordinates
from navbake.support.formatting import counted, decimal, first_of

if TYPE_CHECKING:
    from navbake.analysis.explain.near_misses import NearMiss
    from navbake.grid.stats import GridStats
    from navbake.polymesh.stats import DroppedGround
    from navbake.surface.feature_rows import FeatureRow

_MAX_LISTED = 8
_DROPPED = {
    "solids": ("inside closed solids", "--no-solids"),
    "min_island_area": ("in small islands", "--min-island-area"),
    "seeds": ("that no seed reaches", "--seed"),
}
"""For each cause, where the ground was, and the flag that decides it."""


def summary_lines(stats: "nb.Stats", own_rows: Mapping[str, str] | None = None) -> list[str]:
    return [f"  {label:<10}{text}" for label, text in summary_rows(stats, own_rows).items()]


def summary_rows(stats: "nb.Stats", own_rows: Mapping[str, str] | None = None) -> dict[str, str]:
    """`own_rows` take the place of the lists of obstacles, areas and links."""
    from navbake.grid.stats import GridStats  # --help need not load numpy.

    rows = _grid_rows(stats) if isinstance(stats, GridStats) else _mesh_rows(stats)
    features = {"obstacles": stats.obstacles, "areas": stats.areas, "links": stats.links, "geometry": stats.geometry}
    return rows | dict(own_rows or {label: _listed(each) for label, each in features.items() if each})


def _mesh_rows(stats: "nb.Stats") -> dict[str, str]:
    size = f"{counted(stats.polygons, 'polygon')}, {counted(stats.vertices, 'vertex', 'vertices')}"
    rows = {"mesh": f"{size}, {stats.up} up", "ground": _ground(stats)}
    if stats.dropped:
        rows["dropped"] = "; ".join(map(_dropped, stats.dropped))
    if stats.settings and stats.settings.jumps:
        rows["generated"] = (
            f"{counted(stats.drops, 'drop')}, {counted(stats.jumps, 'jump')}, {counted(stats.climbs, 'climb')}"
        )
    if stats.agent:
        rows["agent"] = ", ".join(f"{name} {value:g}" for name, value in asdict(stats.agent).items())
    if stats.settings:
        rows["settings"] = ", ".join(_settings_in_use(stats.settings))
    return rows


def _grid_rows(stats: "GridStats") -> dict[str, str]:
    size = f"{counted(stats.rows, 'row')} by {counted(stats.columns, 'column')}"
    rows = {
        "grid": f"{size}, {counted(stats.polygons, 'open cell')}, {stats.up} up",
        "ground": _ground(stats),
        "settings": f"cell size {stats.cell_size:g}, origin {coordinates(stats.origin)}, diagonal {stats.diagonal}",
    }
    return rows | ({"terrain": ", ".join(stats.terrain_names)} if stats.terrain_names else {})


def _ground(stats: "nb.Stats") -> str:
    return f"area {decimal(stats.area)} in {counted(stats.islands, 'island')}"


def _dropped(dropped: "DroppedGround") -> str:
    names = f" ({', '.join(dropped.names)})" if dropped.names else ""
    why, remedy = _DROPPED.get(dropped.cause, (dropped.cause, "the settings"))
    warning = f". Warning: that is most of the ground; see {remedy}" if dropped.is_most else ""
    return f"area {decimal(dropped.area)} {why}{names}{warning}"


def near_miss_lines(misses: Sequence["NearMiss"]) -> list[str]:
    lines = ["Near misses, by the ground that they cut off. 'navbake explain' says what would open each:"]
    for miss in misses:
        lines.append(f"  area {decimal(miss.area)}: {miss.problem}")
        lines.append(f"    --from {coordinates(miss.start)} --to {coordinates(miss.goal)}")
    return lines if misses else []


def _listed(features: Sequence["FeatureRow"]) -> str:
    return first_of(map(_described, features), len(features), _MAX_LISTED)


def _described(feature: "FeatureRow") -> str:
    notes = [] if feature.get("cost", 1) == 1 else [f"cost {feature['cost']:g}"]
    notes += feature.get("tags", ())
    notes += [] if feature["enabled"] else ["off"]
    notes += [] if feature.get("attached", True) else ["unattached"]
    return (feature["name"] or "unnamed") + (f" ({', '.join(notes)})" if notes else "")


def _settings_in_use(settings: "nb.BakeSettings") -> list[str]:
    words = [f"cell size {settings.cell_size:g}", f"cell height {settings.cell_height:g}"]
    if settings.bounds:
        words.append(f"bounds {' to '.join(map(coordinates, settings.bounds))}")
    if settings.seeds:
        words.append(counted(len(settings.seeds), "seed"))
    if settings.min_island_area:
        words.append(f"min island area {settings.min_island_area:g}")
    if settings.two_sided:
        words.append("two-sided")
    if settings.max_gap is not None:
        words.append(f"max gap {settings.max_gap:g}")
    if settings.roughness:
        words.append(f"roughness {settings.roughness:g}")
    if not settings.solids:
        words.append("no solids")
    if settings.live:
        words.append("live")
    if settings.max_radius is not None:
        words.append(f"max radius {settings.max_radius:g}")
    if settings.crouch_height:
        words.append(f"crouch height {settings.crouch_height:g}")
    if jumps := settings.jumps:
        words.append(f"drop {jumps.drop:g}, jump gap {jumps.gap:g}, rise {jumps.rise:g}")
    return words
