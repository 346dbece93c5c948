"""Numbers areas and links. Detour keeps only the numbers; their costs are for the game's query filter."""

from typing import Any, NamedTuple

import numpy as np

from navbake.formats.engines.detour.structs import MOST_AREA
from navbake.formats.engines.export_mesh import ExportMesh, quoted
from navbake.formats.exporters import Job
from navbake.surface.specs import AreaSpec, LinkSpec


class AreaIds(NamedTuple):
    areas: list[int]
    """For each area of the layout, and one more for plain ground."""
    links: list[int]


def number_areas(job: Job, layout: ExportMesh) -> AreaIds:
    """Each has a number of its own while they last. Then those that cost the same share one."""
    specs: list[AreaSpec | LinkSpec] = [*layout.areas, *(link.spec for link in layout.links)]
    names, first_link = layout.area_names() + layout.link_names(), len(layout.areas)
    chosen = [area for area in np.unique(layout.polygon_area).tolist() if area >= 0]
    chosen += [number for number in range(first_link, len(specs)) if specs[number].name or specs[number].cost != 1]
    keys: dict[int, tuple[float, object]] = {}
    for own_below in (len(specs), first_link, 0):
        keys = {each: (specs[each].cost, specs[each].name if each < own_below else None) for each in chosen}
        if len(set(keys.values())) <= MOST_AREA:
            break
    kinds = [(1.0, ""), *dict.fromkeys(keys.values())][: MOST_AREA + 1]
    table: list[dict[str, Any]] = [{"id": id, "names": [], "cost": cost} for id, (cost, _) in enumerate(kinds)]
    ids, mispriced = [0] * len(specs), []
    for each, key in keys.items():
        if key not in kinds:
            mispriced.append(names[each])
            key = kinds[np.abs(np.log([cost / key[0] for cost, _ in kinds])).argmin()]
        ids[each] = kinds.index(key)
        table[ids[each]]["names"].append(names[each])
    if mispriced:
        job.note(f"Detour has only {MOST_AREA} area ids, so these take the nearest other cost: {quoted(mispriced)}.")
    job.result.areas = table[1:] + table[:1] * bool(table[0]["names"])
    return AreaIds([*ids[:first_link], 0], ids[first_link:])
