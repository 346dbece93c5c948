"""What `bake` and `stats` say about a mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import navbake as nb
from navbake.commands.printing import coordinates
from navbake.support.formatting import counted, decimal, first_of

if TYPE_CHECKING:
    from navbake.analysis.explain.near_misses import NearMiss
    from navbake.polymesh.stats import DroppedGround

_MAX_LISTED = 8
_DROPPED = {
    "solids": ("inside closed solids", "--no-solids"),
    "min_island_area": ("in small islands", "--min-island-area"),
    "seeds": ("that no seed reaches", "--seed"),
}
"""For each cause, where the ground was, and the flag that decides it."""


def summary_document(mesh: "nb.NavMesh | nb.NavGrid") -> dict[str, Any]:
    from navbake.analysis.statistics import island_points, statistics

    own = ("origin", "diagonal", "terrain_names") if isinstance(mesh, nb.NavGrid) else ("agent", "settings")
    return {
        **statistics(mesh),
        **asdict(mesh.stats()),
        "island_points": island_points(mesh),
        "up": mesh.up,
        "agent": None,
        "settings": None,
        **_attributes(mesh, *own),
        "obstacles": [_attributes(obstacle, "name", "enabled") for obstacle in mesh.obstacles.all()],
        "areas": [area_document(area) for area in mesh.areas.all()],
        "links": [link_document(link) for link in mesh.links.all()],
    }


def area_document(area: "nb.Area") -> dict[str, Any]:
    return _attributes(area, "name", "enabled", "cost") | {"tags": sorted(area.tags)}


def link_document(link: "nb.Link") -> dict[str, Any]:
    names = "name", "enabled", "cost", "start", "end", "bidirectional", "snap", "attached"
    return _attributes(link, *names) | {"tags": sorted(link.tags)}


def _attributes(handle: object, *names: str) -> dict[str, Any]:
    return {name: getattr(handle, name) for name in names}


def summary_lines(mesh: "nb.NavMesh | nb.NavGrid", own_rows: Mapping[str, str] | None = None) -> list[str]:
    return [f"  {label:<10}{text}" for label, text in summary_rows(mesh, own_rows).items()]


def summary_rows(mesh: "nb.NavMesh | nb.NavGrid", own_rows: Mapping[str, str] | None = None) -> dict[str, str]:
    """`own_rows` take the place of the lists of obstacles, areas and links."""
    rows = _grid_rows(mesh) if isinstance(mesh, nb.NavGrid) else _mesh_rows(mesh)
    features: dict[str, Sequence[nb.Obstacle | nb.Area | nb.Link]]
    features = {"obstacles": mesh.obstacles.all(), "areas": mesh.areas.all(), "links": mesh.links.all()}
    return rows | dict(own_rows or {label: _listed(handles) for label, handles in features.items() if handles})


def _mesh_rows(mesh: "nb.NavMesh") -> dict[str, str]:
    stats = mesh.stats()
    rows = {
        "mesh": f"{counted(stats.polygons, 'polygon')}, {counted(stats.vertices, 'vertex', 'vertices')}, {mesh.up} up",
        "ground": _ground(stats),
    }
    if stats.dropped:
        rows["dropped"] = "; ".join(map(_dropped, stats.dropped))
    if mesh.agent:
        rows["agent"] = ", ".join(f"{name} {value:g}" for name, value in asdict(mesh.agent).items())
    if mesh.settings:
        rows["settings"] = ", ".join(_settings_in_use(mesh.settings))
    return rows


def _grid_rows(grid: "nb.NavGrid") -> dict[str, str]:
    stats = grid.stats()
    size = f"{counted(stats.rows, 'row')} by {counted(stats.columns, 'column')}"
    rows = {
        "grid": f"{size}, {counted(stats.polygons, 'open cell')}, {grid.up} up",
        "ground": _ground(stats),
        "settings": f"cell size {grid.cell_size:g}, origin {coordinates(grid.origin)}, diagonal {grid.diagonal}",
    }
    return rows | ({"terrain": ", ".join(grid.terrain_names)} if grid.terrain_names else {})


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


def _listed(handles: Sequence["nb.Obstacle | nb.Area | nb.Link"]) -> str:
    return first_of(map(_described, handles), len(handles), _MAX_LISTED)


def _described(handle: "nb.Obstacle | nb.Area | nb.Link") -> str:
    notes = [] if isinstance(handle, nb.Obstacle) or handle.cost == 1 else [f"cost {handle.cost:g}"]
    notes += [] if isinstance(handle, nb.Obstacle) else sorted(handle.tags)
    notes += [] if handle.enabled else ["off"]
    notes += ["unattached"] if isinstance(handle, nb.Link) and not handle.attached else []
    return (handle.name or "unnamed") + (f" ({', '.join(notes)})" if notes else "")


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
    return words
