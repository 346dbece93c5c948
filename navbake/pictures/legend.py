"""What the colours and signs of a picture mean."""

from typing import Literal, NamedTuple

import numpy as np

from navbake.pictures import palette
from navbake.pictures.drawing import NO_AREA, Drawing
from navbake.pictures.words import counted, figure, visible, zone_text


class Key(NamedTuple):
    sign: Literal["fill", "line", "dashes", "hatch", "none"]
    colour: str
    text: str


def ground_keys(drawing: Drawing, colour: str) -> list[Key]:
    ground = drawing.ground
    zones = [(index, visible(zone_text(ground.zones[index]))) for index in np.unique(ground.areas) if index != NO_AREA]
    if colour == "area":
        keys = [Key("fill", palette.cycled(palette.AREAS, index), text) for index, text in zones]
        return [Key("fill", palette.PLAIN, "plain ground"), *_first(keys, len(palette.AREAS), "area", len(keys))]
    keys = _island_keys(drawing) if colour == "island" else [Key("fill", palette.PLAIN, "ground")]
    if zones:
        keys.append(Key("hatch", palette.FAINT_INK, zones[0][1] if len(zones) == 1 else f"{len(zones)} areas"))
    return keys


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


def island_areas(drawing: Drawing) -> list[float]:
    a, b, c = drawing.ground.triangles.transpose(1, 0, 2)
    return list(np.bincount(drawing.ground.islands, np.abs(np.cross(b - a, c - a)[:, 2]) / 2).tolist())


def _island_keys(drawing: Drawing) -> list[Key]:
    areas = island_areas(drawing)
    keys = [
        Key("fill", colour, f"island {index}, area {figure(area, min(1, area / 100) or 1)}")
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
