"""Spots a level that is a scan, and works out the `roughness` and `max_gap` to bake it with.

It looks at a few square patches of floor, found by position, so the order and the welding of faces do not matter.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from navbake.level.level import Level
from navbake.settings import Agent
from navbake.support.arrays import Flags, Floats

_MIN_FACES, _MIN_SCANNED_FACES = 2_000, 10_000
_SAMPLE = np.arange(1, 257) * (math.sqrt(5) - 1) / 2 % 1
"""Shares of the face count. Steps of the golden ratio do not fall in with the rows of a grid."""
_MIN_GRADIENT = 0.01
"""A face that is tilted less is level."""
_PATCHES, _PATCH_EDGES = 16, 7
"""How many patches measure the noise, and their width in edges of a face."""
_MIN_PATCH_POINTS = 25
_HOLE_PATCHES, _MAX_HOLE_PATCH_EDGES = 6, 32
_VERTICES_PER_BATCH = 1 << 14
_COMPASS = np.array([[math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)] for turn in range(8)]).T
_SIGMAS = 3.6
"""The largest deviation from the smooth floor, in standard deviations."""


def scan_hint(level: Level, agent: Agent) -> str | None:
    """Names the settings to use, if most of the level or of its floor is small faces that tilt every way."""
    settings = scan_settings(level, agent)
    if not settings:
        return None
    keywords = ", ".join(f"{name}={value:g}" for name, value in settings.items())
    flags = " ".join(f"--{name.replace('_', '-')} {value:g}" for name, value in settings.items())
    return f"The level looks like a scan. Bake it with {keywords} ({flags})."


@np.errstate(all="ignore")
def scan_settings(level: Level, agent: Agent) -> dict[str, float]:
    """The keywords of `bake` that a scan needs; none for any other level."""
    if len(level.faces) < _MIN_FACES:
        return {}
    sample = _triangles(level, (_SAMPLE * len(level.faces)).astype(np.intp))
    normals = _normals(sample)
    settings, edge = _floor_settings(level, agent, sample, normals), _scanned_edge(level, agent, normals)
    # Some scanners flatten the floor, and what seemed to be its noise is then the furniture.
    if edge and not 0 < settings.get("roughness", 0) <= agent.height / 16:
        return {"roughness": _rounded_up(edge / 2.5, agent.height / 4)}
    return settings


def _scanned_edge(level: Level, agent: Agent, normals: Floats) -> float:
    """The usual edge of a level that is mostly small faces, which point every way and also down; 0 for any other."""
    areas = np.linalg.norm(normals, axis=1)
    is_scanned = (areas < (agent.height / 8) ** 2) & (np.abs(normals).min(axis=1) > _MIN_GRADIENT * areas)
    overhangs = min((is_scanned & (sign * normals[:, 2] > 0)).mean() for sign in (1, -1))
    if len(level.faces) < _MIN_SCANNED_FACES or areas[is_scanned].sum() < areas.sum() / 4 or overhangs < 0.1:
        return 0.0
    keys = _keys(_triangles(level, np.arange(_MIN_FACES)).reshape(-1, 3))
    is_one_surface = len(level.vertices) < len(level.faces) or len(np.unique(keys)) < len(keys) / 2  # Unlike leaves.
    return math.sqrt(np.median(areas[is_scanned])) if is_one_surface else 0.0


def _floor_settings(level: Level, agent: Agent, sample: Floats, normals: Floats) -> dict[str, float]:
    """From the noise and the holes of the floor; none if it is not rough."""
    areas = np.abs(normals[:, 2])
    is_small = areas < max(1.8 * agent.radius, agent.height / 6) ** 2
    weights = areas * (is_small & (np.hypot(normals[:, 0], normals[:, 1]) > _MIN_GRADIENT * areas))
    if not weights.sum() > areas.sum() / 2:
        return {}
    picked = np.searchsorted(weights.cumsum(), weights.sum() * (np.arange(_PATCHES) + 0.5) / _PATCHES)
    edge, seeds = math.sqrt(np.median(areas[picked])), sample[picked].mean(axis=1)
    reach = max(min(2 * edge, agent.height / 2), 3 * float(np.median(np.ptp(sample[picked, :, 2], axis=1))))
    width = _PATCH_EDGES * edge
    # Walls cover no ground, and the two sides of leaves and pebbles cancel out.
    floors = [
        (seed, _noise(patch))
        for seed, patch in zip(seeds, _patches(level, seeds, width, reach), strict=True)
        if abs(_normals(patch)[:, 2].sum()) > width * width
    ]
    rough = [(seed, noise) for seed, noise in floors if noise]
    if len(rough) < max(_PATCHES / 4, len(floors) / 2):
        return {}
    noise = float(np.median([noise for _, noise in rough]))
    settings = {"roughness": _rounded_up(_SIGMAS * noise, agent.height / 4)}
    width = min(max(10 * agent.radius, 2 * width), _MAX_HOLE_PATCH_EDGES * edge)
    seeds = np.array([seed for seed, _ in rough[:: math.ceil(len(rough) / _HOLE_PATCHES)]])
    holes = np.concatenate([_hole_widths(patch) for patch in _patches(level, seeds, width, reach)])
    holes = holes[(holes > agent.radius / 2) & (holes <= 2 * agent.radius)]  # The default bridges narrower ones.
    if len(holes):
        settings["max_gap"] = _rounded_up(1.2 * float(np.quantile(holes, 0.9)), 2 * agent.radius)
    return settings


def _patches(level: Level, seeds: Floats, width: float, reach: float) -> Iterator[Floats]:
    """For each seed, the triangles that start in its square of a grid, at most `reach` above or below it."""
    seed_squares = _squares(seeds[:, :2], width)
    is_wanted = np.zeros(1 << 16, np.bool_)
    is_wanted[seed_squares] = True
    plan = level.vertices[:, ::2] if level.up == "y" else level.vertices[:, :2]
    batches = (plan[start : start + _VERTICES_PER_BATCH] for start in range(0, len(plan), _VERTICES_PER_BATCH))
    is_near = np.concatenate([is_wanted.take(_squares(batch, width)) for batch in batches])
    triangles = _triangles(level, np.flatnonzero(is_near[level.faces[:, 0]]))
    squares = _squares(triangles[:, 0, :2], width)
    for seed, square in zip(seeds, seed_squares, strict=True):
        patch = triangles[squares == square] - seed
        yield patch[(np.abs(patch[:, 0]) <= (width, width, reach)).all(axis=1)]


def _squares(plan: Floats, width: float) -> NDArray[np.uint16]:
    """The number of each point's square. Numbers repeat after 256 squares each way."""
    column, row = (np.floor(each * (1 / width)).astype(np.int64).astype(np.uint8) for each in plan.T)
    squares: NDArray[np.uint16] = column.astype(np.uint16) << 8 | row
    return squares


def _noise(patch: Floats) -> float:
    """The standard deviation from the smooth floor; 0 if the patch is not a rough floor."""
    normals = _normals(patch)
    is_floor: Flags = np.abs(normals[:, 2]) > np.abs(normals[:, 2]).mean() / 4
    gradients = normals[is_floor, :2] / normals[is_floor, 2:]
    # Stairs and hillsides have a direction in which they never rise.
    if (gradients @ _COMPASS > _MIN_GRADIENT).mean(axis=0).min() < 0.1:
        return 0.0
    corners = patch[is_floor].reshape(-1, 3)
    points = corners[np.unique(_keys(corners), return_index=True)[1]]
    if len(points) < _MIN_PATCH_POINTS:
        return 0.0
    heights = points[:, 2]
    noise = 1.48 * float(np.median(np.abs(_deviations(points, 1))))  # The median ignores the foot of a wall.
    is_hill = _deviations(points, 4).std() < heights.std() / 3
    is_terraced = np.diff(np.unique(heights)).min(initial=np.inf) > noise  # As an 8-bit heightmap is.
    return 0.0 if is_hill or is_terraced else noise


def _deviations(points: Floats, degree: int) -> Floats:
    """Of the heights from the polynomial that fits them best, enlarged by what the fit takes out of pure noise."""
    x, y = (np.vander(each / np.abs(each).max(), degree + 1, increasing=True) for each in points.T[:2])
    terms = np.hstack([x[:, power, None] * y[:, : degree + 1 - power] for power in range(degree + 1)])
    deviations: Floats = points[:, 2] - terms @ np.linalg.lstsq(terms, points[:, 2])[0]
    return deviations * math.sqrt(len(terms) / (len(terms) - terms.shape[1]))


def _hole_widths(patch: Floats) -> Floats:
    """Of each loop of open edges that runs round a hole: the side of a square with its ratio of area to perimeter."""
    corners = patch.reshape(-1, 3)
    _, first, starts = np.unique(_keys(corners), return_index=True, return_inverse=True)
    ends = np.roll(starts.reshape(-1, 3), -1, axis=1).ravel()
    edges = np.minimum(starts, ends) * len(first) + np.maximum(starts, ends)
    _, edge_rows, uses = np.unique(edges, return_index=True, return_counts=True)
    starts, ends = starts[edge_rows[uses == 1]], ends[edge_rows[uses == 1]]
    following, loops = np.empty_like(starts), np.arange(len(starts))
    following[np.argsort(ends)] = np.argsort(starts)
    for _ in range(len(starts).bit_length()):  # Pointer jumping: each edge finds the lowest index in its loop.
        loops, following = np.minimum(loops, loops[following]), following[following]
    a, b, normals = corners[first[starts]], corners[first[ends]], _normals(patch)
    areas = np.bincount(loops, a[:, 1] * b[:, 0] - a[:, 0] * b[:, 1]) * np.sign(normals[:, 2].sum()) / 2
    # A loop along steep faces is where the patch cuts through a leg or a post.
    is_steep = (np.abs(normals[:, 2]) < np.linalg.norm(normals, axis=1) / 5)[edge_rows[uses == 1] // 3]
    is_hole = (areas > 0) & (np.bincount(loops, is_steep) < np.bincount(loops) / 2)
    widths: Floats = (4 * areas / np.bincount(loops, np.linalg.norm(b - a, axis=1)))[is_hole]
    return widths


def _triangles(level: Level, faces: NDArray[np.intp]) -> Floats:
    """(faces, 3, 3), with the height last."""
    corners: Floats = level.vertices.take(level.faces.take(faces, axis=0), axis=0)
    return corners[..., [0, 2, 1]] if level.up == "y" else corners


def _normals(triangles: Floats) -> Floats:
    """Each is twice as long as its triangle's area."""
    (ax, ay, az), (bx, by, bz) = (triangles[:, 1] - triangles[:, 0]).T, (triangles[:, 2] - triangles[:, 0]).T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def _keys(points: Floats) -> Floats:
    """A number for each point, which only equal points share in practice."""
    return points[:, 0] + math.pi * points[:, 1] + math.e * points[:, 2]


def _rounded_up(value: float, limit: float) -> float:
    """To two digits, of which the second is 0 or 5; or down to the last such number within the limit."""
    step = 10.0 ** math.floor(math.log10(min(value, limit))) / 2
    return min(math.ceil(value / step), math.floor(limit / step + 1e-12)) * step
