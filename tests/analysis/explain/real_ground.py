"""Scenes with bevels, and scenes as a scanner would give them."""

import numpy as np
import trimesh
from scipy.ndimage import gaussian_filter1d

import navbake as nb
from fixtures.shapes import plane, profile

ROBOT, VACUUM = nb.Agent(0.1, 1.5, 0.2), nb.Agent(0.17, 1.0, 0.03, 10)
SCAN = {"roughness": 0.02}


def blurred_stairs(rise=0.17):
    """Four risers from x = 1 on, sampled every 0.02 and blurred by as much."""
    x = np.arange(0, 3, 0.02)
    heights = gaussian_filter1d(np.clip((x - 0.71) // 0.3, 0, 4) * rise, 1)
    return {"Stairs": profile(np.column_stack([x, heights]), (0, 1))}


def kerb(rise):
    return {"Floor": profile([(0, 0), (1.5, 0), (1.5 + 1e-9, rise), (3, rise)], (0, 1.5))}


FLOOR = {"Floor": plane((0, 3), 0, (0, 1.5))}


def scanned(scene, seed=0, noise=0.005):
    """Cut into edges of up to 0.07, with noise on every axis that is the same wherever vertices meet."""
    cut = {
        name: np.take(*trimesh.remesh.subdivide_to_size(*_indexed(shape), 0.07, 20), axis=0)
        for name, shape in scene.items()
    }
    corners = np.concatenate(list(cut.values())).reshape(-1, 3)
    _, vertex = np.unique(corners.round(6) @ (1, np.pi, np.e), return_inverse=True)
    corners += np.random.default_rng(seed).normal(0, noise, corners.shape).clip(-3 * noise, 3 * noise)[vertex]
    ends = np.cumsum([len(shape) for shape in cut.values()])
    return dict(zip(cut, np.split(corners.reshape(-1, 3, 3), ends[:-1]), strict=True))


def _indexed(triangles):
    return triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3)
