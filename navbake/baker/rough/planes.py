"""Gives each patch the plane of the smooth ground that it is part of. Lengths are in cells.

A plane is fitted over the body's footprint round every patch. Each patch then takes the best of the fits round it, as
in a Kuwahara filter. Beside a kerb or a wall, that is a fit from its own side, so edges stay sharp. A patch that no fit
comes near, such as a blurred riser, keeps its own plane. So does one where the ground bends.
"""

import math

import numpy as np

from navbake.baker.config import BakeConfig
from navbake.baker.input.faces import DEGENERATE, STEEP, WALKABLE
from navbake.baker.rough.kerbs import sharpen_kerbs
from navbake.baker.rough.patches import Patches, find_patches, own_slope, patches_at, smooth_height, take_plane
from navbake.baker.rough.usable import MIN_AREA, mark_usable
from navbake.geometry.vectors import Triple, dot, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_FOOTPRINT = np.array([(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if abs(dx * dy) < 4])
"""The cells that are sampled, in strides of half the radius."""
_MIN_FIT_AREA = 6
"""Of those cells."""
_SLOPE_NOISE = 0.25
"""How far the slope of one patch may be from that of the ground round it."""


def smooth_ground(faces: Records, config: BakeConfig) -> Patches:
    """The patches of a tile's faces. Those that are usable have their `plane`, `kind` and `is_full`."""
    patches = find_patches(faces, config)
    mark_usable(patches, config)
    stride, around = max(1, round(config.radius / 2)), np.empty((len(patches.records), len(_FOOTPRINT)), np.int32)
    _fit_planes(patches, stride, config.roughness, around)
    max_slope = math.tan(math.acos(config.min_normal_z))
    _choose_planes(patches, around, stride, max_slope, config)
    sharpen_kerbs(patches, max_slope, config)
    return patches


@kernel
def _fit_planes(patches: Patches, stride: int, roughness: float, around: Ints) -> None:
    """Lists the patches of the same surface in each one's footprint, or -1, and fits a plane through them."""
    records = patches.records
    for index in range(len(records)):
        patch = records[index]
        if patch.kind == DEGENERATE:
            continue
        for slot in range(len(_FOOTPRINT)):
            dx, dy = _FOOTPRINT[slot, 0] * stride, _FOOTPRINT[slot, 1] * stride
            x, y, best, least = patch.x + dx, patch.y + dy, -1, 2 * roughness + _SLOPE_NOISE * (abs(dx) + abs(dy))
            for other in range(*patches_at(patches, x, y)):
                east, north, up = _offset(patch, records[other])
                apart = abs(up - patch.slope[0] * east - patch.slope[1] * north)
                best, least = (other, apart) if apart < least and records[other].kind != DEGENERATE else (best, least)
            around[index, slot] = best
        _fit(patch, records, around[index])


@helper
def _offset(patch: Record, other: Record) -> Triple:
    """From one centroid to another."""
    a, b = patch.centroid, other.centroid
    return other.x - patch.x + b[0] - a[0], other.y - patch.y + b[1] - a[1], b[2] - a[2]


@helper
def _fit(patch: Record, records: Records, around: Ints) -> None:
    """Least squares. A patch counts as a square of its area, so its own slope counts too."""
    total = x = y = z = xx = xy = yy = xz = yz = zz = 0.0
    for slot in range(len(around)):
        if around[slot] < 0:
            continue
        other = records[around[slot]]
        (dx, dy, dz), area, p, q = _offset(patch, other), min(other.area, 1.0), other.slope[0], other.slope[1]
        inertia = area * area / 12
        total, x, y, z = total + area, x + area * dx, y + area * dy, z + area * dz
        xx, xy, yy = xx + area * dx * dx + inertia, xy + area * dx * dy, yy + area * dy * dy + inertia
        xz, yz = xz + area * dx * dz + inertia * p, yz + area * dy * dz + inertia * q
        zz += area * dz * dz + inertia * (p * p + q * q)
    fit = patch.fit
    patch.fit_error = np.inf
    if total >= _MIN_FIT_AREA:
        x, y, z = x / total, y / total, z / total
        xx, xy, yy, xz, yz = (
            xx - total * x * x,
            xy - total * x * y,
            yy - total * y * y,
            xz - total * x * z,
            yz - total * y * z,
        )
        fit.slope_x, fit.slope_y = (xz * yy - yz * xy) / (xx * yy - xy * xy), (yz * xx - xz * xy) / (xx * yy - xy * xy)
        fit.z = patch.centroid[2] + z - fit.slope_x * (x + patch.centroid[0]) - fit.slope_y * (y + patch.centroid[1])
        patch.fit_error = math.sqrt(max(zz - total * z * z - fit.slope_x * xz - fit.slope_y * yz, 0.0) / (total - 3))


@kernel
def _choose_planes(patches: Patches, around: Ints, stride: int, max_slope: float, config: BakeConfig) -> None:
    """Gives each patch the fit that suits it best, among those that are about as smooth as any round it."""
    records, roughness = patches.records, config.roughness
    for index in range(len(records)):
        patch, smoothest = records[index], np.inf
        if patch.kind == DEGENERATE:
            continue
        for other in around[index]:
            smoothest = min(smoothest, records[other].fit_error) if other >= 0 else smoothest
        max_error = min(1.5 * smoothest + roughness / 10, roughness * 0.6)
        best, plane = _best_fit(records, index, around[index], max_error, roughness), patch.plane
        if best >= 0 and norm(own_slope(patch)) <= max_slope:
            best = -1 if _is_at_bend(patch, records, best, around[index], max_error, config.climb) else best
        patch.is_fitted = best >= 0
        if patch.is_fitted:
            take_plane(patch, records[best], records[best].fit)
        else:
            plane.slope_x, plane.slope_y = own_slope(patch)
            plane.z = patch.centroid[2] - plane.slope_x * patch.centroid[0] - plane.slope_y * patch.centroid[1]
        slope_error = min(smoothest, roughness / 4) / (2 * stride if patch.is_fitted else 1)
        is_steep = norm((plane.slope_x, plane.slope_y)) > max_slope + slope_error
        patch.kind = DEGENERATE if best < 0 and patch.area < MIN_AREA else STEEP if is_steep else WALKABLE
        patch.is_full = patch.kind != DEGENERATE and _covers_corners(patches, patch, roughness)


@helper
def _best_fit(records: Records, index: int, around: Ints, max_error: float, roughness: float) -> int:
    """The patch round this one whose fit is smoothest and nearest to it; -1 if none is within the roughness."""
    best, least = -1, np.inf
    for other in around:
        if other >= 0 and records[other].fit_error <= max_error:
            misfit = _squared_misfit(records[index], records[other])
            score = (records[other].fit_error ** 2 + misfit / 2) * (0.5 if other == index else 1.0)
            best, least = (other, score) if score < least and misfit <= roughness**2 else (best, least)
    return best


@helper
def _is_at_bend(patch: Record, records: Records, best: int, around: Ints, max_error: float, climb: float) -> bool:
    """Whether a patch lies between two fits, as at the foot of a ramp, and either could leave a step over the climb."""
    fit, is_off = records[best].fit, _squared_misfit(patch, records[best]) > (climb / 5) ** 2
    for slot in range(len(around) if is_off and patch.area >= MIN_AREA else 0):
        other = records[max(around[slot], 0)]
        if around[slot] >= 0 and other.fit_error <= max_error:
            bend = other.fit.slope_x - fit.slope_x, other.fit.slope_y - fit.slope_y
            own = patch.slope[0] - fit.slope_x, patch.slope[1] - fit.slope_y
            if norm(bend) > climb and dot(bend, own) > 0:
                return True
    return False


@helper
def _covers_corners(patches: Patches, patch: Record, roughness: float) -> bool:
    """Whether the level has ground on the patch's plane at each corner of its cell."""
    for corner in range(4):
        x, y, covered = patch.x + corner % 2, patch.y + corner // 2, False
        for other in range(*patches_at(patches, x, y)):
            covered |= abs(patches.records[other].corner_z - smooth_height(patch, x, y)) <= roughness
        if not covered:
            return False
    return True


@helper
def _squared_misfit(patch: Record, source: Record) -> float:
    """The mean over a patch of its squared distance from the fit of another."""
    fit, x, y = source.fit, patch.x - source.x + patch.centroid[0], patch.y - source.y + patch.centroid[1]
    above = patch.centroid[2] - fit.z - fit.slope_x * x - fit.slope_y * y
    tilt = (patch.slope[0] - fit.slope_x) ** 2 + (patch.slope[1] - fit.slope_y) ** 2
    return float(above * above + tilt * min(patch.area, 1.0) / 12)
