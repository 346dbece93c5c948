"""What the colours and signs of a picture mean."""

from typing import Literal, NamedTuple

import numpy as np

from navbake.pictures import palette
from navbake.pictures.drawing import NO_AREA, Cells, Drawing
from navbake.pictures.words import zone_text
from navbake.support.text import counted, decimal, visible


class Key(NamedTuple):
    sign: Literal["fill", "line", "dashes", "hatch", "none"]
    colour: str
    text: str


def ground_keys(drawing: Drawing, colour: str) -> list[Key]:
    ground = drawing.ground
    zones = [(index, visible(zone_text(ground.zones[index]))) for index in np.unique(ground.areas) if index != NO_AREA]
    if colour == "area":
        keys = [Key("fill", palette.cycled(palette.AREAS, index), text) for index, text in zones]
        keys = [Key("fill", palette.PLAIN, "in no area"), *_first(keys, len(palette.AREAS), "area", len(keys))]
    else:
        keys = _island_keys(drawing) if colour == "island" else [Key("fill", palette.PLAIN, "ground")]
        if zones and not ground.cells:
            keys.append(Key("hatch", palette.FAINT_INK, zones[0][1] if len(zones) == 1 else f"{len(zones)} areas"))
    return keys + _cell_keys(ground.cells, keys[0].colour if keys else palette.PLAIN) if ground.cells else keys


def other_keys(drawing: Drawing) -> list[Key]:
    solids, jumps = drawing.solids, drawing.jumps
    possible = [
        (len(drawing.ground.outline), Key("line", palette.INK, "edge of the ground")),
        (
            any(solid.enabled for solid in solids),
            Key("fill", palette.mixed(palette.OBSTACLE, "#ffffff", 0.4), "obstacle"),
        ),
        (any(not solid.enabled for solid in solids), Key("dashes", palette.OBSTACLE, "obstacle, off")),
        (any(jump.enabled and jump.attached for jump in jumps), Key("line", palette.LINK, "link")),
        (any(not jump.enabled for jump in jumps), Key("dashes", palette.SWITCHED_OFF, "link, off")),
        (any(jump.enabled and not jump.attached for jump in jumps), Key("dashes", palette.MARKER, "link, unattached")),
    ]
    stains = [Key("fill", stain.colour, visible(stain.text)) for stain in drawing.stains if stain.text]
    return [*stains, *(key for is_drawn, key in possible if is_drawn), *_trail_keys(drawing)]


def _cell_keys(cells: Cells, colour: str) -> list[Key]:
    costs = cells.costs[np.isfinite(cells.costs)]
    keys = [Key("fill", palette.BLOCKED, "blocked")]
    if len(costs) and costs.min() < costs.max():
        keys.append(
            Key("fill", palette.dearer(colour, 1), f"darker is dearer: cost {costs.min():g} to {costs.max():g}")
        )
    return keys


def _island_keys(drawing: Drawing) -> list[Key]:
    areas = drawing.ground.island_areas().tolist()
    keys = [
        Key("fill", colour, f"island {index}, area {decimal(area, min(1, area / 100) or 1)}")
        for index, (colour, area) in enumerate(zip(palette.ISLANDS, areas, strict=False))
    ]
    return _first(keys, len(keys), "island", len(areas))


def _trail_keys(drawing: Drawing) -> list[Key]:
    if len(drawing.trails) > len(palette.PATHS):
        return [Key("line", palette.PATHS[0], f"{len(drawing.trails):,} paths")]
    return [
        Key("line", colour, f"path, {trail.text}" if trail.text else "path")
        for trail, colour in zip(drawing.trails, palette.PATHS, strict=False)
    ]


def _first(keys: list[Key], most: int, noun: str, total: int) -> list[Key]:
    rest = [Key("none", palette.INK, f"and {counted(total - most, f'more {noun}')}")] if total > most else []
    return keys[:most] + rest
