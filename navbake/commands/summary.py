"""What `bake` and `stats` say about a mesh."""

from dataclasses import asdict
from typing import Any

import navbake as nb
from navbake.commands.printing import coordinates, counted, decimal


def summary_document(mesh: "nb.NavMesh") -> dict[str, Any]:
    return {**asdict(mesh.stats()), "up": mesh.up, "agent": mesh.agent, "settings": mesh.settings}


def summary_lines(mesh: "nb.NavMesh") -> list[str]:
    stats = mesh.stats()
    rows = {
        "mesh": f"{counted(stats.polygons, 'polygon')}, {counted(stats.vertices, 'vertex', 'vertices')}, {mesh.up} up",
        "ground": f"area {decimal(stats.area)} in {counted(stats.islands, 'island')}",
    }
    if mesh.agent:
        rows["agent"] = ", ".join(f"{name} {value:g}" for name, value in asdict(mesh.agent).items())
    if mesh.settings:
        rows["settings"] = ", ".join(_settings_in_use(mesh.settings))
    return [f"  {label:<10}{text}" for label, text in rows.items()]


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
    return words
