"""Turns the level's objects that a feature names into that feature's shape."""

from collections.abc import Iterable

import numpy as np

from navbake.baker.options import named_faces
from navbake.errors import SettingsError
from navbake.level.level import Level
from navbake.project.features import FeatureSpec
from navbake.shapes import Prism

_THICKNESS, _CRACK = 1e-4, 0.05
"""Of an object's size: the least thickness of its obstacle, and the widest crack that is closed."""


def with_shape(feature: FeatureSpec, level: Level) -> FeatureSpec:
    """The feature with its `faces` patterns, if any, replaced by the shape of the faces that match."""
    values = dict(feature.values)
    if "faces" in values and feature.kind == "geometry":
        level.matching(values["faces"], option="geometry")
    elif "faces" in values and feature.kind == "obstacles":
        values["shape"] = _prism_round(level, values.pop("faces"), feature.name)
    elif "faces" in values:
        values["shape"] = named_faces(level, values.pop("faces"))
    return feature._replace(values=values, objects=_patterns(feature))


def patterns_of(features: Iterable[FeatureSpec], *kinds: str) -> tuple[str, ...]:
    return tuple(pattern for each in features if each.kind in kinds for pattern in _patterns(each))


def _patterns(feature: FeatureSpec) -> tuple[str, ...]:
    faces = feature.values.get("faces", feature.objects)
    return (faces,) if isinstance(faces, str) else tuple(faces)


def _prism_round(level: Level, patterns: tuple[str, ...], name: str) -> Prism:
    """Its outline is that of the faces in plan."""
    import shapely  # Slow to import.

    triangles = level.vertices[level.faces[level.matching(patterns, option="obstacle")]]
    heights, size = triangles[..., "xyz".index(level.up)], float(np.ptp(triangles, axis=(0, 1)).max())
    plan = shapely.convex_hull(shapely.multipoints(np.delete(triangles, "xyz".index(level.up), axis=2)))
    outline = shapely.union_all(shapely.buffer(plan, _THICKNESS * size, quad_segs=1))
    if isinstance(outline, shapely.MultiPolygon):
        outline = outline.buffer(_CRACK * size / 2, join_style="mitre").buffer(-_CRACK * size / 2, join_style="mitre")
    if not isinstance(outline, shapely.Polygon) or outline.is_empty:
        raise SettingsError(
            f"the faces of the obstacle {name!r} are in {len(shapely.get_parts(outline))} separate places. "
            "Give each its own obstacle, or make them [geometry]."
        )
    bottom, top = float(heights.min()), float(heights.max())
    return Prism(outline.simplify(2 * _THICKNESS * size / 3), bottom, max(top, bottom + _THICKNESS * size))
