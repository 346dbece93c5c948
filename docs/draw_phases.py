"""Draws each phase of a bake, on one small level, for design.md. Run it as `python -m docs.draw_phases [FOLDER]`.

It runs a real bake, and records what each phase returns.
"""

import contextlib
import copy
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import navbake as nb
from fixtures.shapes import block, box, plane, profile
from navbake.baker import tile
from navbake.baker.config import LATTICE, to_cells
from navbake.baker.heightfield.spans import CLEAR, ERODED
from navbake.baker.input.faces import WALKABLE
from navbake.pictures.plan_view.png import PngCanvas
from navbake.support.arrays import Floats

AGENT = nb.Agent(radius=0.4, height=1.6, climb=0.3)
INK, GREEN, GREY, RED, ORANGE = "#22262b", "#9ad0a6", "#c9ced4", "#d1322b", "#f2b263"
LAYER_COLOURS = GREEN, "#8dbbe8"
PHASES = "_attempt filter_spans merge_segments erode trace_contours make_polygons build_detail_triangles"
"""The functions that `tile` calls, whose results are drawn."""


def level() -> nb.Level:
    """A yard with a doorway and a crate. A ramp leads up to a deck, which has ground under it."""
    parts = [
        plane((1, 11), 0, (-8, -1)),
        box((4, 4.3), (0, 1), (-8, -4.2)),
        box((4, 4.3), (0, 1), (-3, -1)),
        box((6.4, 7.1), (0, 0.7), (-3.3, -2.6)),
        block(profile([(5.4, 0), (8.6, 2)], (-8, -6.2)), 0),
        box((8.6, 11), (1.85, 2), (-8, -4.4)),
    ]
    corners = np.concatenate(parts).reshape(-1, 3)
    return nb.Level(corners, np.arange(len(corners)).reshape(-1, 3))


def recorded_bake() -> tuple[nb.NavMesh, dict[str, Any]]:
    """The mesh, and by phase a copy of its arguments and its result. Later phases change them in place."""
    calls: dict[str, Any] = {}

    def recording(name: str, phase: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            assert name not in calls, "The level must fit in one tile."
            result = phase(*arguments)
            calls[name] = copy.deepcopy((*arguments, result))
            return result

        return run

    with contextlib.ExitStack() as stack:
        for name in PHASES.split():
            stack.enter_context(mock.patch.object(tile, name, recording(name, getattr(tile, name))))
        return nb.bake(level(), AGENT, workers=1), calls


class Panel:
    """An oblique view from the south. Points are in the tile's cells, with Z up."""

    def __init__(self, corner: Floats) -> None:
        self.canvas, self._corner = PngCanvas(580, 300), corner

    def fill(self, polygons: Floats, colour: str, edge: str | None, width: float = 0.7) -> None:
        self.canvas.fill(self._pixels(polygons), colour)
        if edge:
            self.lines(np.stack([polygons, np.roll(polygons, 1, axis=1)], axis=2).reshape(-1, 2, 3), edge, width)

    def lines(self, segments: Floats, colour: str, width: float = 2) -> None:
        self.canvas.lines(self._pixels(segments), colour, width)

    def polygons(self, polygons: list[Floats], colours: list[str]) -> None:
        """From the lowest up, so that the deck covers the ground under it."""
        for index in np.argsort([each[:, 2].mean() - each[:, 1].mean() / 100 for each in polygons]):
            self.fill(polygons[index][None], colours[index], INK)

    def spans(self, spans: Any, colours: Any) -> None:
        centres = np.column_stack([spans["x"] + 0.5, spans["y"] + 0.5, spans["high"]])
        squares = centres[:, None] + 0.44 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        for raised, colour in itertools.product((False, True), sorted(set(colours))):
            chosen = squares[((spans["high"] > 0.5) == raised) & (colours == colour)]
            self.fill(chosen, colour, INK if raised else None, 0.25)

    def _pixels(self, points: Floats) -> Floats:
        x, y, z = np.moveaxis(points - self._corner, -1, 0)
        return np.stack([12 + 9 * x + 2.8 * y, 288 - 5.6 * y - 7.5 * z], axis=-1)


def xyz(records: Any) -> Floats:
    return np.stack([records[axis] for axis in "xyz"], axis=-1)


def lifted(points: Floats, spans: Any, layer: int) -> Floats:
    """Gives points in plan the height of the nearest span of a layer. The baker itself has none before phase 7."""
    spans = spans[spans["layer"] == layer]
    distances = np.hypot(points[:, :1] - spans["x"] - 0.5, points[:, 1:] - spans["y"] - 0.5)
    return np.column_stack([points, ((spans["low"] + spans["high"]) / 2)[distances.argmin(axis=1)]])


def panels() -> Iterator[tuple[str, Panel]]:
    mesh, calls = recorded_bake()
    source = calls["_attempt"][0]
    faces, corner = source.faces, xyz(source.faces).min(axis=(0, 1))

    def in_tile(points: Floats) -> Floats:
        return to_cells(points, "y", AGENT.radius / 2) - (*source.origin, 0)

    panel, visible = Panel(corner), faces[faces["facing"] >= 0]
    panel.polygons(list(xyz(visible)), [GREEN if kind == WALKABLE else GREY for kind in visible["kind"]])
    yield "input", panel

    panel, spans = Panel(corner), calls["filter_spans"][0].spans
    panel.spans(spans, np.where(spans["state"] == CLEAR, GREEN, GREY))
    yield "heightfield", panel

    panel, merged = Panel(corner), calls["merge_segments"][-1]
    panel.spans(spans, np.where(spans["state"] == CLEAR, GREEN, GREY))
    panel.lines(xyz(merged.segments[merged.root == np.arange(len(merged.root))]), RED)
    yield "boundaries", panel

    panel, spans, cuts = Panel(corner), calls["erode"][1].spans, calls["erode"][-1]
    is_clear, is_cut = spans["state"] == CLEAR, np.diff(cuts.start) > 0
    panel.spans(spans, np.select([is_clear & is_cut, is_clear, spans["state"] == ERODED], [ORANGE, GREEN, RED], GREY))
    yield "erosion", panel

    panel, contours, spans = Panel(corner), calls["trace_contours"][-1], calls["build_detail_triangles"][2]
    layers = np.unique(contours["layer"]).tolist()
    colours = dict(zip(layers, itertools.cycle(LAYER_COLOURS)))
    kept = spans[np.isin(spans["layer"], layers) & (spans["state"] == CLEAR)]
    panel.spans(kept, np.array([colours[layer] for layer in kept["layer"]]))
    for vertex in contours:
        ends = np.array([(each["x"], each["y"]) for each in (vertex, contours[vertex["next"]])])
        panel.lines(lifted(ends, kept, vertex["layer"])[None], RED if vertex["seam"] else INK)
    yield "contours", panel

    panel, (start, corners, layer_of) = Panel(corner), calls["make_polygons"][-1]
    rings = np.split(np.column_stack([corners["x"], corners["y"]]) / LATTICE, start[1:-1])
    panel.polygons(list(map(lifted, rings, itertools.repeat(kept), layer_of)), [colours[each] for each in layer_of])
    yield "polygons", panel

    panel, (detail_start, triangles) = Panel(corner), calls["build_detail_triangles"][-1]
    panel.polygons(list(triangles), [colours[layer] for layer in layer_of.repeat(np.diff(detail_start))])
    yield "detail", panel

    panel, path = Panel(corner), in_tile(mesh.find_path((2, 0, -6.8), (10.2, 2, -5.2)).ground_points)
    panel.polygons([in_tile(mesh.vertices[ring]) for ring in mesh.polygons], [GREEN] * len(mesh.polygons))
    panel.lines(np.stack([path[:-1], path[1:]], axis=1), RED, 3)
    yield "stitch", panel


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for number, (name, panel) in enumerate(panels(), 1):
        (folder / f"{number}-{name}.png").write_bytes(panel.canvas.encoded())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("phases"))
