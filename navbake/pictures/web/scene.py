"""A drawing as the JSON that the page reads. Points are measured from its middle, so that 32 bits hold them."""

import math

import numpy as np

from navbake.geometry.floors import FLOOR_TOLERANCE, FloorBand, find_floors, floor_of
from navbake.pictures import palette
from navbake.pictures.drawing import Drawing, box_of, unit_normals
from navbake.pictures.extent import shown_box, shown_floors
from navbake.pictures.legend import ground_keys, other_keys, round_step, summary, units
from navbake.pictures.options import COLOURS, PictureOptions
from navbake.pictures.web.features import features_of
from navbake.pictures.web.packing import Json, creases, packed, packed_runs, welded
from navbake.support.arrays import Floats
from navbake.support.formatting import visible


def scene_of(drawing: Drawing, options: PictureOptions) -> Json:
    box, headroom = drawing.box, drawing.headroom
    origin = box.mean(axis=0)
    floors = find_floors(drawing.floor_triangles(), headroom)
    heights = _slider_range(drawing)
    tops = [*(floor.high for floor in floors[:-1]), min(box[1, 2] + 0.9 * headroom, heights[1] - headroom / 100)]
    marker_heights = [marker.at[2] + headroom * FLOOR_TOLERANCE for marker in drawing.markers]
    marker_tops = [max(tops[floor_of(floors, height)], height) for height in marker_heights]
    bottom, top = np.clip(_first_slice(drawing, options, floors, tops, marker_tops), *heights)
    opening = _first_view(drawing, options, bottom, top)
    colourings = (*COLOURS, "cost") if drawing.ground.cost_map else COLOURS
    return {
        "up": drawing.up,
        "origin": origin.tolist(),
        "box": (box - origin).tolist(),
        "opening": None if opening is None else (opening - origin).tolist(),
        "heights": (heights - origin[2]).tolist(),
        "slice": [bottom - origin[2], top - origin[2]],
        "floors": [float(top - origin[2]) for top in tops] if len(tops) > 1 or len(drawing.level) else [],
        "headroom": headroom,
        "lift": headroom / 100,
        "decimals": int(np.clip(3 - math.floor(math.log10(headroom)), 0, 12)),
        "summary": summary(drawing),
        "colour": drawing.ground.colouring(options.colour),
        "colourings": {colour: _colouring(drawing, colour) for colour in colourings},
        "keys": [key._asdict() for key in other_keys(drawing)],
        "ground": _ground(drawing, origin),
        "islandBoxes": [(drawing.ground.island_box(island) - origin).tolist() for island in _named_islands(drawing)],
        "cells": _cells(drawing, origin),
        "level": _level(drawing, origin),
        "grid": _reference_grid(box, origin, headroom),
        "markers": [
            {
                "at": (marker.at - origin).tolist(),
                "text": visible(marker.text),
                "colour": marker.colour,
                "top": top - origin[2],
            }
            for marker, top in zip(drawing.markers, marker_tops, strict=True)
        ],
        **features_of(drawing, origin, heights),
    }


def _slider_range(drawing: Drawing) -> Floats:
    """The lowest and highest height of the slice's sliders. They stay near the ground, however high a sky box is."""
    (low, high), headroom = drawing.box[:, 2], drawing.headroom
    obstacles = [height for solid in drawing.obstacles for height in (solid.bottom, solid.top)]
    heights = np.concatenate([(low, high), drawing.level[..., 2].ravel(), obstacles])
    margin = max(high - low, 5 * headroom)
    return np.array([max(heights.min(), low - margin) - headroom / 4, min(heights.max(), high + margin) + headroom / 4])


def _first_slice(
    drawing: Drawing, options: PictureOptions, floors: list[FloorBand], tops: list[float], marker_tops: list[float]
) -> tuple[float, float]:
    """The heights shown at first: as asked, or else cut off above the first marker, the paths, or the only floor."""
    if options.heights is not None:
        return shown_floors(drawing, options)[0][0][:2]
    if options.floor is not None or options.floor_at is not None:
        return -math.inf, tops[shown_floors(drawing, options)[1][0]]
    if marker_tops and not drawing.patches:
        return -math.inf, marker_tops[0]
    walked = [tops[floor_of(floors, path.points[:, 2].max())] for path in drawing.paths if len(path.points)]
    return -math.inf, max(walked, default=tops[0] if len(tops) == 1 and len(drawing.level) else math.inf)


def _first_view(drawing: Drawing, options: PictureOptions, bottom: float, top: float) -> Floats | None:
    """The box that the camera frames at first: the region, or the paths and markers with a margin. None is all."""
    if options.region is not None:
        return np.column_stack([shown_box(drawing, options), drawing.box[:, 2].clip(bottom, top)])
    parts = [
        *(path.points for path in drawing.paths if len(path.points)),
        *(marker.at[None] for marker in drawing.markers),
    ]
    if drawing.patches or not parts:
        return None
    box = box_of(np.concatenate(parts))
    margin = max(4 * drawing.headroom, 0.1 * np.ptp(box, axis=0).max())
    return np.asarray((box + np.array([[-1, -1, 0], [1, 1, 0]]) * margin).clip(*drawing.box))


def _colouring(drawing: Drawing, colour: str) -> Json:
    colours, rows = drawing.ground.colour_table(colour)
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
        "zones": ground.area_labels,
        "outline": packed(ground.outline - origin),
        "seams": packed(ground.portals - origin),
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


def _reference_grid(box: Floats, origin: Floats, headroom: float) -> Json:
    """Grid lines under the scene, which show its scale and the horizontal."""
    step = round_step(max(np.ptp(box[:, :2], axis=0).max(), headroom) / 20)
    xs, ys = (np.arange(np.floor(low / step) - 1, np.ceil(high / step) + 2) * step for low, high in box.T[:2])
    ends = [((x, ys[0]), (x, ys[-1])) for x in xs] + [((xs[0], y), (xs[-1], y)) for y in ys]
    return {
        "ends": packed(np.insert(ends, 2, box[0, 2] - headroom / 8, axis=2) - origin),
        "text": f"squares of {units(step)}",
    }
