"""Bakes navigation meshes at the exact radius of an agent, and finds shortest paths on them."""

import importlib
import typing

if typing.TYPE_CHECKING:
    from navbake.analysis.diff.compare import diff as diff
    from navbake.analysis.diff.result import Diff as Diff
    from navbake.analysis.explain.explanation import Explanation as Explanation
    from navbake.baker.chunks.bake import bake_chunks as bake_chunks
    from navbake.baker.pipeline import bake as bake
    from navbake.baker.tiling.cache import TileCache as TileCache
    from navbake.checking.results import CheckReport as CheckReport
    from navbake.checking.run import check as check
    from navbake.crowd.budget import BudgetReport as BudgetReport, Repath as Repath, RepathBudget as RepathBudget
    from navbake.crowd.crowd import Crowd as Crowd
    from navbake.crowd.links import Crossing as Crossing
    from navbake.crowd.moving_obstacles import MovingObstacle as MovingObstacle
    from navbake.crowd.probe import Jam as Jam, Probe as Probe
    from navbake.errors import (
        BakeError as BakeError,
        FileError as FileError,
        LevelError as LevelError,
        MeshError as MeshError,
        NavbakeError as NavbakeError,
        NavbakeWarning as NavbakeWarning,
        QueryError as QueryError,
        SettingsError as SettingsError,
    )
    from navbake.formats.export_job import Exported as Exported
    from navbake.grid.navgrid import NavGrid as NavGrid
    from navbake.level.level import Level as Level
    from navbake.level.load_level import load_level as load_level
    from navbake.loading.load_grid import load_grid as load_grid
    from navbake.loading.load_surface import load as load
    from navbake.navmesh.merge import merge as merge
    from navbake.navmesh.navmesh import NavMesh as NavMesh
    from navbake.pictures.draw import draw as draw
    from navbake.pictures.markers import Marker as Marker, Patch as Patch
    from navbake.pictures.recording import Recording as Recording
    from navbake.polymesh.stats import Stats as Stats
    from navbake.precompile.warmup import warmup as warmup
    from navbake.project.explaining import explain as explain
    from navbake.queries.batches import BoundaryEdges as BoundaryEdges, Rays as Rays
    from navbake.queries.flow import Flow as Flow
    from navbake.queries.hit import Hit as Hit, Ray as Ray
    from navbake.queries.path import Path as Path, Paths as Paths
    from navbake.settings import Agent as Agent, BakeSettings as BakeSettings, Jumps as Jumps
    from navbake.shapes import Box as Box, Cylinder as Cylinder, Faces as Faces, Prism as Prism, Shape as Shape
    from navbake.surface.flow_field import FlowField as FlowField
    from navbake.surface.handles import Area as Area, Geometry as Geometry, Link as Link, Obstacle as Obstacle
    from navbake.surface.required_route import Route as Route, Verdict as Verdict
    from navbake.surface.surface import Surface as Surface
    from navbake.waypoints.graph import WaypointGraph as WaypointGraph

__version__ = "0.1.0"

# A module is imported when one of its names is first used: numba, scipy and trimesh take a second each.
# No name may equal that of a submodule, which would replace it on import.
_EXPORTS = {
    "baker.chunks.bake": ["bake_chunks"],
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
    "crowd.probe": ["Jam", "Probe"],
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
    "precompile.warmup": ["warmup"],
    "queries.batches": ["BoundaryEdges", "Rays"],
    "queries.flow": ["Flow"],
    "queries.hit": ["Hit", "Ray"],
    "loading.load_surface": ["load"],
    "navmesh.merge": ["merge"],
    "navmesh.navmesh": ["NavMesh"],
    "queries.path": ["Path", "Paths"],
    "polymesh.stats": ["Stats"],
    "settings": ["Agent", "BakeSettings", "Jumps"],
    "shapes": ["Box", "Cylinder", "Faces", "Prism", "Shape"],
    "surface.flow_field": ["FlowField"],
    "surface.handles": ["Area", "Geometry", "Link", "Obstacle"],
    "surface.required_route": ["Route", "Verdict"],
    "surface.surface": ["Surface"],
    "waypoints.graph": ["WaypointGraph"],
}

if not typing.TYPE_CHECKING:  # Seen by a type checker, __getattr__ would make every misspelt name valid.
    __all__ = sorted(name for names in _EXPORTS.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"navbake.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'navbake' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
