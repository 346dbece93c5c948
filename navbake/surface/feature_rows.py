"""Obstacles, areas, links and geometry as plain values, for `stats` and for JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from navbake.surface.ground_specs import GeometrySpec
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec

if TYPE_CHECKING:  # It loads numba, which `navbake stats` does without.
    from navbake.surface.handles import Link

FeatureRow = dict[str, Any]


def feature_rows(specs: Sequence[Spec], attached: Sequence[bool]) -> dict[str, Any]:
    """The fields of `Stats` that list them. `attached` has a flag for each link."""
    areas = [spec for spec in specs if isinstance(spec, AreaSpec)]
    links = [spec for spec in specs if isinstance(spec, LinkSpec)]
    geometry = [spec for spec in specs if isinstance(spec, GeometrySpec) and not spec.is_removed]
    return {
        "obstacles": tuple(_row(spec) for spec in specs if isinstance(spec, ObstacleSpec)),
        "areas": tuple(_row(area, cost=area.cost, tags=sorted(area.tags)) for area in areas),
        "links": tuple(link_row(*each) for each in zip(links, attached, strict=True)),
        "geometry": tuple(_row(each, transform=list(map(list, each.transform))) for each in geometry),
    }


def link_row(link: "Link | LinkSpec", attached: bool) -> FeatureRow:
    ends = {"start": np.array(link.start).tolist(), "end": np.array(link.end).tolist()}
    ways = {"bidirectional": link.bidirectional, "snap": link.snap, "attached": attached}
    return _row(link, cost=link.cost, **ends, **ways, tags=sorted(link.tags))


def link_in_words(link: "Link") -> str:
    return f"the link {link.name!r}" if link.name else f"a {min(link.tags)}" if link.generated else "a link"


def _row(feature: "Link | Spec", **values: object) -> FeatureRow:
    return {"name": feature.name, "enabled": feature.enabled, **values}
