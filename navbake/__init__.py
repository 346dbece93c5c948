"""Bakes navigation meshes at the exact radius of an agent, and finds shortest paths on them."""

import importlib
import typing

if typing.TYPE_CHECKING:
    from navbake.analysis.diff.compare import diff
    from navbake.analysis.diff.result import Diff
    from navbake.analysis.explain.explanation import Explanation
    from navbake.baker.pipeline import bake
    from navbake.baker.tiling.cache import TileCache
    from navbake.checking.results import CheckReport
    from navbake.checking.run import check
    from navbake.crowd.budget import BudgetReport, Repath, RepathBudget
    from navbake.crowd.crowd import Crowd
    from navbake.crowd.links import Crossing
    from navbake.crowd.moving_obstacles import MovingObstacle
    from navbake.crowd.probe import Probe
    from navbake.errors import (
        BakeError,
        FileError,
        LevelError,
        MeshError,
        NavbakeError,
        NavbakeWarning,
        QueryError,
        SettingsError,
    )
    from navbake.formats.export_job import Exported
    from navbake.grid.navgrid import NavGrid
    from navbake.level.level import Level
    from navbake.level.load_level import load_level
    from navbake.loading.load_grid import load_grid
    from navbake.loading.load_surface import load
    from navbake.navmesh.navmesh import NavMesh
    from navbake.pictures.draw import draw
    from navbake.pictures.markers import Marker, Patch
    from navbake.pictures.recording import Recording
    from navbake.polymesh.stats import Stats
    from navbake.project.explaining import explain
    from navbake.queries.flow import Flow
    from navbake.queries.hit import Hit, Ray
    from navbake.queries.path import Path, Paths
    from navbake.settings import Agent, BakeSettings
    from navbake.shapes import Box, Cylinder, Faces, Prism, Shape
    from navbake.surface.flow_field import FlowField
    from navbake.surface.handles import Area, Link, Obstacle
    from navbake.surface.required_route import Route, Verdict
    from navbake.surface.surface import Surface
    from navbake.waypoints.graph import WaypointGraph

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "Area",
    "BakeError",
    "BakeSettings",
    "Box",
    "BudgetReport",
    "CheckReport",
    "Crossing",
    "Crowd",
    "Cylinder",
    "Diff",
    "Explanation",
    "Exported",
    "Faces",
    "FileError",
    "Flow",
    "FlowField",
    "Hit",
    "Level",
    "LevelError",
    "Link",
    "Marker",
    "MeshError",
    "MovingObstacle",
    "NavGrid",
    "NavMesh",
    "NavbakeError",
    "NavbakeWarning",
    "Obstacle",
    "Patch",
    "Path",
    "Paths",
    "Prism",
    "Probe",
    "QueryError",
    "Ray",
    "Recording",
    "Repath",
    "RepathBudget",
    "Route",
    "SettingsError",
    "Shape",
    "Stats",
    "Surface",
    "TileCache",
    "Verdict",
    "WaypointGraph",
    "bake",
    "check",
    "diff",
    "draw",
    "explain",
    "load",
    "load_grid",
    "load_level",
]

# A module is imported when one of its names is first used: numba, scipy and trimesh take a second each.
# No name may equal that of a submodule, which would replace it on import.
_EXPORTS = {
    "baker.pipeline": ["bake"],
    "baker.tiling.cache": ["TileCache"],
    "checking.results": ["CheckReport"],
    "checking.run": ["check"],
    "analysis.diff.compare": ["diff"],
    "analysis.diff.result": ["Diff"],
    "crowd.budget": ["BudgetReport", "Repath", "RepathBudget"],
    "crowd.crowd": ["Crowd"],
    "crowd.links": ["Crossing"],
    "crowd.moving_obstacles": ["MovingObstacle"],
    "crowd.probe": ["Probe"],
    "analysis.explain.explanation": ["Explanation"],
    "project.explaining": ["explain"],
    "errors": [
        "BakeError",
        "FileError",
        "LevelError",
        "MeshError",
        "NavbakeError",
        "NavbakeWarning",
        "QueryError",
        "SettingsError",
    ],
    "formats.export_job": ["Exported"],
    "grid.navgrid": ["NavGrid"],
    "loading.load_grid": ["load_grid"],
    "level.level": ["Level"],
    "level.load_level": ["load_level"],
    "pictures.draw": ["draw"],
    "pictures.recording": ["Recording"],
    "pictures.markers": ["Marker", "Patch"],
    "queries.flow": ["Flow"],
    "queries.hit": ["Hit", "Ray"],
    "loading.load_surface": ["load"],
    "navmesh.navmesh": ["NavMesh"],
    "queries.path": ["Path", "Paths"],
    "polymesh.stats": ["Stats"],
    "settings": ["Agent", "BakeSettings"],
    "shapes": ["Box", "Cylinder", "Faces", "Prism", "Shape"],
    "surface.flow_field": ["FlowField"],
    "surface.handles": ["Area", "Link", "Obstacle"],
    "surface.required_route": ["Route", "Verdict"],
    "surface.surface": ["Surface"],
    "waypoints.graph": ["WaypointGraph"],
}

if not typing.TYPE_CHECKING:  # Seen by a type checker, __getattr__ would make every misspelt name valid.

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"navbake.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'navbake' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
