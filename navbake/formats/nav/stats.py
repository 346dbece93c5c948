"""The section of a .nav file that holds the statistics of a changed surface or a world, which take kernels to find."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from navbake.formats.nav.container import canonical_json, unreadable
from navbake.polymesh.stats import Stats
from navbake.settings import as_point, checked_count, checked_number
from navbake.surface.feature_rows import feature_rows
from navbake.surface.specs import Spec

STATS_SECTION = "stats"
_COUNTS = "polygons", "vertices", "triangles", "slivers"
_JUMP_COUNTS = "drops", "jumps", "climbs"


def encode_stats(stats: Stats) -> bytes:
    """Adding zero turns -0.0 into 0.0, so that equal meshes give equal bytes."""
    numbers = {key: np.add(getattr(stats, key), 0.0).tolist() for key in ("island_areas", "island_points", "bounds")}
    counts = {key: getattr(stats, key) for key in _COUNTS}
    counts |= {key: count for key in _JUMP_COUNTS if (count := getattr(stats, key))}
    return canonical_json(numbers | counts | {"attached": [link["attached"] for link in stats.links]})


def decode_stats(path: Path, section: memoryview, specs: Sequence[Spec]) -> dict[str, Any]:
    """The fields of `Stats` for the size and the rows of `specs`. They have nothing of the bake."""
    try:
        values = json.loads(bytes(section))
        islands = list(zip(values["island_areas"], values["island_points"], strict=True))
        areas = tuple(checked_number("An island's area", area) for area, _ in islands)
        low, high = map(as_point, values["bounds"])
        return {
            "islands": len(islands),
            "area": float(np.sum(areas)),
            "island_areas": areas,
            "island_points": tuple(as_point(point) for _, point in islands),
            "bounds": (low, high),
            **{key: checked_count(key, values[key]) for key in _COUNTS},
            **{key: checked_count(key, values[key]) for key in _JUMP_COUNTS if key in values},
            **feature_rows(specs, list(map(bool, values["attached"]))),
        }
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise unreadable(path, STATS_SECTION, error) from error
