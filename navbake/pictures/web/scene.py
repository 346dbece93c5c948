"""A drawing as the JSON that the page reads. Points are measured from its middle, so that 32 bits hold them."""

import math

import numpy as np

from navbake.pictures import palette
from navbake.pictures.drawing import Drawing, box_of, unit_normals
from navbake.pictures.floors import SUNK, Floor, find_floors
from navbake.pictures.legend import ground_keys, other_keys
from navbake.pictures.look import COLOURS, Look, floor_of
from navbake.pictures.web.features import features_of
from navbake.pictures.web.packing import Json, creases, packed, packed_runs, welded
from navbake.pictures.words import round_step, summary, units, zone_text
from navbake.support.arrays import Floats
from navbake.support.text import visible


def scene_of(drawing: Drawing, look: Look) -> Json:
    box, room = drawing.box, drawing.headroom
    origin = box.mean(axis=0)
    floors = find_floors(drawing.floor_triangles(), room)
    heights = _sliceable(drawing)
    tops = [*(floor.high for floor in floors[:-1]), min(box[1, 2] + 0.9 * room, heights[1] - room / 100)]
    marker_tops = [
        max(tops[floor_of(floors, pin.at[2] + room * SUNK)], pin.at[2] + room * SUNK) for pin in drawing.pins
    ]
    bottom, top = np.clip(_first_slice(drawing, look, floors, tops, marker_tops), *heights)
    opening = _opening(drawing, look, bottom, top)
    return {
        "up": drawing.up,
        "origin": origin.tolist(),
        "box": (box - origin).tolist(),
        "opening": None if opening is None else (opening - origin).tolist(),
        "heights": (heights - origin[2]).tolist(),
        "slice": [bottom - origin[2], top - origin[2]],
        "floors": [float(top - origin[2]) for top in tops] if len(tops) > 1 or len(drawing.level) else [],
        "headroom": room,
        "lift": room / 100,
        "decimals": int(np.clip(3 - math.floor(math.log10(room)), 0, 12)),
        "summary": summary(drawing),
        "colour": look.colour,
        "colourings": {colour: _colouring(drawing, colour) for colour in COLOURS},
        "keys": [key._asdict() for key in other_keys(drawing)],
        "ground": _ground(drawing, origin),
        "islandBoxes": [(drawing.ground.island_box(island) - origin).tolist() for island in _named_islands(drawing)],
        "cells": _cells(drawing, origin),
        "level": _level(drawing, origin),
        "grid": _grid(box, origin, room),
        "markers": [
            {"at": (pin.at - origin).tolist(), "text": visible(pin.text), "colour": pin.colour, "top": top - origin[2]}
            for pin, top in zip(drawing.pins, marker_tops, strict=True)
        ],
        **features_of(drawing, origin, heights),
    }


def _sliceable(drawing: Drawing) -> Floats:
    """The ends of the sliders, where nothing is cut. They stay near the ground, however high a sky box may be."""
    (low, high), room = drawing.box[:, 2], drawing.headroom
    solids = [height for solid in drawing.solids for height in (solid.bottom, solid.top)]
    heights = np.concatenate([(low, high), drawing.level[..., 2].ravel(), solids])
    reach = max(high - low, 5 * room)
    return np.array([max(heights.min(), low - reach) - room / 4, min(heights.max(), high + reach) + room / 4])


def _first_slice(
    drawing: Drawing, look: Look, floors: list[Floor], tops: list[float], marker_tops: list[float]
) -> tuple[float, float]:
    """What was asked for; or else without what would hide the first marker, the paths, or the only floor."""
    if look.heights is not None:
        return look.floors(drawing)[0][0][:2]
    if look.floor is not None or look.floor_at is not None:
        return -math.inf, tops[look.floors(drawing)[1][0]]
    if marker_tops and not drawing.stains:
        return -math.inf, marker_tops[0]
    walked = [tops[floor_of(floors, trail.points[:, 2].max())] for trail in drawing.trails if len(trail.points)]
    return -math.inf, max(walked, default=tops[0] if len(tops) == 1 and len(drawing.level) else math.inf)


def _opening(drawing: Drawing, look: Look, bottom: float, top: float) -> Floats | None:
    """The box that the first view shows, unless it shows all: the region, or the paths and markers with room round."""
    if look.region is not None:
        return np.column_stack([look.plan_box(drawing), drawing.box[:, 2].clip(bottom, top)])
    parts = [*(trail.points for trail in drawing.trails if len(trail.points)), *(pin.at[None] for pin in drawing.pins)]
    if drawing.stains or not parts:
        return None
    box = box_of(np.concatenate(parts))
    margin = max(4 * drawing.headroom, 0.1 * np.ptp(box, axis=0).max())
    return np.asarray((box + np.array([[-1, -1, 0], [1, 1, 0]]) * margin).clip(*drawing.box))


def _colouring(drawing: Drawing, colour: str) -> Json:
    colours, rows = palette.table(drawing.ground, colour)
    keys = [key._asdict() for key in ground_keys(drawing, colour)]
    return {"colours": colours, "rows": packed_runs(rows, "uint8"), "keys": keys}


def _named_islands(drawing: Drawing) -> range:
    return range(min(len(palette.ISLANDS), len(drawing.ground.island_areas())))


def _ground(drawing: Drawing, origin: Floats) -> Json:
    ground = drawing.ground
    (vertices, faces), areas = welded(ground.triangles - origin), ground.island_areas()
    edge_length = np.linalg.norm(ground.outline[:, 1] - ground.outline[:, 0], axis=1).sum()
    return {
        "vertices": packed(vertices),
        "faces": packed(faces, "uint32"),
        "islands": packed_runs(ground.islands, "int32"),
        "areas": packed_runs(ground.areas, "int32"),
        "islandAreas": packed(areas),
        "zones": [visible(zone_text(zone)) for zone in ground.zones],
        "outline": packed(ground.outline - origin),
        "seams": packed(ground.seams - origin),
        "heights": [vertices[:, 2].min(), vertices[:, 2].max()] if len(vertices) else [0, 0],
        "detail": float(areas.sum() / (edge_length or 1)),
    }


def _cells(drawing: Drawing, origin: Floats) -> Json | None:
    if not (cells := drawing.ground.cells):
        return None
    rows, columns = cells.costs.shape
    box = (cells.box - origin[:2]).tolist()
    return {"rows": rows, "columns": columns, "box": box, "costs": packed_runs(cells.costs, "float32")}


def _level(drawing: Drawing, origin: Floats) -> Json:
    vertices, faces = welded(drawing.level - origin)
    return {
        "vertices": packed(vertices),
        "faces": packed(faces, "uint32"),
        "creases": packed(creases(vertices, faces, unit_normals(drawing.level)), "uint32"),
        "isTwoSided": drawing.two_sided,
        "names": list(map(visible, drawing.level_names)),
        "labels": packed_runs(drawing.level_labels, "int32"),
    }


def _grid(box: Floats, origin: Floats, room: float) -> Json:
    """Squares under it all, which give the eye a scale and a horizontal."""
    step = round_step(max(np.ptp(box[:, :2], axis=0).max(), room) / 20)
    xs, ys = (np.arange(np.floor(low / step) - 1, np.ceil(high / step) + 2) * step for low, high in box.T[:2])
    ends = [((x, ys[0]), (x, ys[-1])) for x in xs] + [((xs[0], y), (xs[-1], y)) for y in ys]
    return {
        "ends": packed(np.insert(ends, 2, box[0, 2] - room / 8, axis=2) - origin),
        "text": f"squares of {units(step)}",
    }
