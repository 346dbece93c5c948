"""Assigns Detour's area ids to areas and links. The file holds only ids; the game's query filter gives their costs."""

from typing import Any

import numpy as np

from navbake.formats.engines.detour.structs import MAX_AREA
from navbake.formats.engines.detour.tiles import PolyMarks
from navbake.formats.engines.export_mesh import MAX_NAMES, ExportLink, ExportMesh
from navbake.formats.export_job import ExportJob
from navbake.support.formatting import quoted_names
from navbake.surface.specs import AreaSpec


def assign_area_ids(job: ExportJob, mesh: ExportMesh) -> PolyMarks:
    """Each gets its own id if there are enough. Otherwise links of equal cost share one, and then areas too."""
    specs: list[AreaSpec | ExportLink] = [*mesh.areas, *mesh.links]
    names, first_link = mesh.area_names() + mesh.link_names(), len(mesh.areas)
    chosen = [area for area in np.unique(mesh.polygon_area).tolist() if area >= 0]
    chosen += [index for index in range(first_link, len(specs)) if specs[index].name or specs[index].cost != 1]
    keys: dict[int, tuple[float, object]] = {}
    for unique_below in (len(specs), first_link, 0):
        keys = {each: (specs[each].cost, specs[each].name if each < unique_below else None) for each in chosen}
        if len(set(keys.values())) <= MAX_AREA:
            break
    id_keys = [(1.0, ""), *dict.fromkeys(keys.values())][: MAX_AREA + 1]
    table: list[dict[str, Any]] = [{"id": id, "names": [], "cost": cost} for id, (cost, _) in enumerate(id_keys)]
    ids, approximated = [0] * len(specs), []
    for each, key in keys.items():
        if key not in id_keys:
            approximated.append(names[each])
            key = id_keys[np.abs(np.log([cost / key[0] for cost, _ in id_keys])).argmin()]
        ids[each] = id_keys.index(key)
        table[ids[each]]["names"].append(names[each])
    if approximated:
        listed = quoted_names(approximated, MAX_NAMES)
        job.note(f"Detour has only {MAX_AREA} area ids, so these take the nearest other cost: {listed}.")
    job.result.areas = table[1:] + table[:1] * bool(table[0]["names"])
    return PolyMarks(
        np.array([*ids[:first_link], 0])[mesh.polygon_area], np.array(ids[first_link:], np.int64)[mesh.connections.link]
    )
