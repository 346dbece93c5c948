"""Runs a field's search, and sorts what it leaves for reading."""

import math

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.mesh.flowing.reading import Chart, mark_needed
from navbake.mesh.flowing.spread import LINK_END, spread
from navbake.mesh.flowing.wave import Wave, new_wave
from navbake.mesh.routing.scene import Prices, Scene
from navbake.records import Records

_ROOM_PER_CORNER = 8
"""Room that is never written to takes no memory."""
_LEAST_ROOM = 1 << 14


def chart(scene: Scene, prices: Prices, goals: Floats, goal_polygons: Ints) -> Chart:
    """The field of goals that are on the ground, in the inner frame. One with the polygon -1 is left out."""
    network, ends = scene.network, _link_ends(scene.ways, prices.links)
    room = _LEAST_ROOM + _ROOM_PER_CORNER * (len(network.corners) + len(goals))
    while True:
        wave = new_wave(network, prices.zones, len(scene.ways), room)
        spread(wave, ends, goals, goal_polygons)
        if not wave.state[0]["is_full"]:
            return _sorted(scene, wave)
        room *= 4


def _link_ends(ways: Records, costs: Floats) -> Records:
    ends = np.zeros((len(ways), 2), LINK_END)
    ends["x"], ends["y"], ends["z"] = np.stack([ways["start"], ways["end"]], axis=1).transpose(2, 0, 1)
    ends["polygon"] = np.column_stack([ways["start_polygon"], ways["end_polygon"]])
    is_open = (ends["polygon"] >= 0).all(axis=1) & (costs < math.inf)
    ends["toll"] = math.inf
    ends["toll"][is_open] = (costs[is_open] * np.linalg.norm(ways["end"] - ways["start"], axis=1)[is_open])[:, None]
    ends["toll"][~ways["two_way"], 0] = math.inf
    return ends.reshape(-1)


def _sorted(scene: Scene, wave: Wave) -> Chart:
    state, bases = wave.state[0], np.arange(len(scene.base.ground.polygons), dtype=np.int32)
    first_piece, beams = scene.number(bases, np.zeros_like(bases)), wave.beams[: state["beams"]]
    ids = (first_piece[wave.polygons["base"]] + wave.polygons["ordinal"])[beams["polygon"]]
    zones = np.zeros(ids.max(initial=-1) + 1, np.int32)
    zones[ids] = wave.polygons["zone"][beams["polygon"]]

    order = np.lexsort((beams["least"], ids))
    beams, ids, is_needed = beams.take(order), ids[order], np.ones(len(order), bool)
    mark_needed(beams, _starts(ids, len(zones)), state["near"], is_needed)
    sources = wave.sources[: state["sources"]].view(np.uint8).copy().view(wave.sources.dtype)
    lit = beams.compress(is_needed), _starts(ids[is_needed], len(zones)), first_piece
    return Chart(sources, *lit, np.where(wave.bans, 1.0, wave.prices)[zones], float(state["near"]))


def _starts(ids: Ints, count: int) -> Ints:
    return np.append(0, np.cumsum(np.bincount(ids, minlength=count))).astype(np.int32)
