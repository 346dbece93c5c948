"""Obstacles, areas and links as plain values, for `stats` and for JSON."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from navbake.surface.handles import Area, Geometry, Link
    from navbake.surface.surface import Surface

FeatureRow = dict[str, Any]


def feature_rows(surface: "Surface") -> dict[str, Any]:
    """The fields of `Stats` that list them."""
    return {
        "obstacles": tuple(_attributes(obstacle, "name", "enabled") for obstacle in surface.obstacles.all()),
        "areas": tuple(map(area_row, surface.areas.all())),
        "links": tuple(map(link_row, surface.links.added())),
    }


def area_row(area: "Area") -> FeatureRow:
    return _attributes(area, "name", "enabled", "cost") | {"tags": sorted(area.tags)}


def geometry_row(geometry: "Geometry") -> FeatureRow:
    return _attributes(geometry, "name", "enabled") | {"transform": geometry.transform.tolist()}


def link_row(link: "Link") -> FeatureRow:
    row = _attributes(link, "name", "enabled", "cost", "start", "end", "bidirectional", "snap", "attached")
    return row | {"start": link.start.tolist(), "end": link.end.tolist(), "tags": sorted(link.tags)}


def link_in_words(link: "Link") -> str:
    return f"the link {link.name!r}" if link.name else f"a {min(link.tags)}" if link.generated else "a link"


def _attributes(handle: object, *names: str) -> FeatureRow:
    return {name: getattr(handle, name) for name in names}
