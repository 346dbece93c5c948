"""The text of a picture: its legend, its summary line, and the label of its scale."""

import math
from typing import Literal, NamedTuple

import numpy as np

from navbake.pictures import palette
from navbake.pictures.drawing import NO_AREA, NO_BAND, CostMap, Drawing, DrawnCells, DrawnGround
from navbake.support.formatting import counted, decimal, visible


class Key(NamedTuple):
    """One entry of the legend."""

    sign: Literal["fill", "line", "dashes", "hatch", "dot", "none"]
    colour: str
    text: str


def ground_keys(drawing: Drawing, colour: str) -> list[Key]:
    ground = drawing.ground
    areas = [(index, ground.area_labels[index]) for index in np.unique(ground.areas) if index != NO_AREA]
    if colour == "area":
        keys = [Key("fill", palette.cycled(palette.AREAS, index), text) for index, text in areas]
        keys = [Key("fill", palette.PLAIN, "in no area"), *_truncated(keys, len(palette.AREAS), "area", len(keys))]
    elif colour == "cost" and ground.cost_map:
        return _cost_keys(ground, ground.cost_map)
    else:
        keys = _island_keys(drawing) if colour == "island" else [Key("fill", palette.PLAIN, "ground")]
        if areas and not ground.cells:
            keys.append(Key("hatch", palette.FAINT_INK, areas[0][1] if len(areas) == 1 else f"{len(areas)} areas"))
    return keys + _cell_keys(ground.cells, keys[0].colour if keys else palette.PLAIN) if ground.cells else keys


def other_keys(drawing: Drawing) -> list[Key]:
    obstacles, links, pale = drawing.obstacles, drawing.links, palette.mixed(palette.OBSTACLE, palette.PAPER, 0.4)
    possible = [
        (drawing.ground.cost_map, Key("dot", palette.GOAL, "goal")),
        (len(drawing.ground.outline), Key("line", palette.INK, "edge of the ground")),
        (any(solid.enabled for solid in obstacles), Key("fill", pale, "obstacle")),
        (any(not solid.enabled for solid in obstacles), Key("dashes", palette.OBSTACLE, "obstacle, off")),
        (any(link.enabled and link.attached for link in links), Key("line", palette.LINK, "link")),
        (any(not link.enabled for link in links), Key("dashes", palette.SWITCHED_OFF, "link, off")),
        (any(link.enabled and not link.attached for link in links), Key("dashes", palette.MARKER, "link, unattached")),
        *((True, Key("line", palette.JUMPS[each.kind], each.kind)) for each in drawing.jumps),
    ]
    patches = [Key("fill", patch.colour, visible(patch.text)) for patch in drawing.patches if patch.text]
    return [*patches, *(key for is_drawn, key in possible if is_drawn), *_path_keys(drawing)]


def _cost_keys(ground: DrawnGround, cost_map: CostMap) -> list[Key]:
    keys = [
        Key("fill", colour, f"{'' if band else 'cost '}{cost_map.text(band)} to {cost_map.text(band + 1)}")
        for band, colour in enumerate(cost_map.colours())
    ]
    if ((cost_map.bands == NO_BAND) & (ground.islands >= 0)).any():
        keys.append(Key("fill", palette.UNREACHED, "no way to a goal"))
    if ground.cells:
        return [*keys, Key("fill", palette.BLOCKED, "blocked")]
    return keys + [Key("hatch", palette.FAINT_INK, "area")] * bool((ground.areas != NO_AREA).any())


def _cell_keys(cells: DrawnCells, colour: str) -> list[Key]:
    costs = cells.costs[np.isfinite(cells.costs)]
    keys = [Key("fill", palette.BLOCKED, "blocked")]
    if len(costs) and costs.min() < costs.max():
        text = f"darker is dearer: cost {costs.min():g} to {costs.max():g}"
        keys.append(Key("fill", palette.cost_shade(colour, 1), text))
    return keys


def _island_keys(drawing: Drawing) -> list[Key]:
    areas = drawing.ground.island_areas().tolist()
    keys = [
        Key("fill", colour, f"island {index}, area {decimal(area, min(1, area / 100) or 1)}")
        for index, (colour, area) in enumerate(zip(palette.ISLANDS, areas, strict=False))
    ]
    return _truncated(keys, len(keys), "island", len(areas))


def _path_keys(drawing: Drawing) -> list[Key]:
    if len(drawing.paths) > len(palette.PATHS):
        return [Key("line", palette.PATHS[0], f"{len(drawing.paths):,} paths")]
    return [
        Key("line", colour, f"path, {path.text}" if path.text else "path")
        for path, colour in zip(drawing.paths, palette.PATHS, strict=False)
    ]


def _truncated(keys: list[Key], most: int, noun: str, total: int) -> list[Key]:
    rest = [Key("none", palette.INK, f"and {counted(total - most, f'more {noun}')}")] if total > most else []
    return keys[:most] + rest


def round_step(least: float) -> float:
    """Rounds up to 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def units(step: float) -> str:
    return f"{decimal(step, step)} unit{'' if step == 1 else 's'}"


def summary(drawing: Drawing) -> str:
    islands, agent = counted(int(drawing.ground.islands.max(initial=-1)) + 1, "island"), drawing.agent
    if cells := drawing.ground.cells:
        return f"{islands} on {cells.costs.shape[1]:,} by {cells.costs.shape[0]:,} cells of {cells.size:g}"
    if agent is None:
        return islands
    return f"{islands} for " + ", ".join(f"{name} {value:g}" for name, value in vars(agent).items())
