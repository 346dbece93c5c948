"""Reads Godot 4's files, and joins their edges by the rule in its source, at the cell sizes of old and new releases."""

import itertools
import re
from collections import defaultdict

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def read_tres(path):
    """Vertices and polygons."""
    text = path.read_text()
    vertices = re.search(r"^vertices = PackedVector3Array\((.*)\)$", text, re.MULTILINE)[1]
    polygons = re.findall(r"PackedInt32Array\((.*?)\)", text)
    return np.array(vertices.split(", "), np.float32).reshape(-1, 3), [list(map(int, p.split(", "))) for p in polygons]


def fans(vertices, polygons):
    """The triangles that Godot walks on, counter-clockwise; and the polygon of each."""
    rows = [(ring[0], b, a, number) for number, ring in enumerate(polygons) for a, b in itertools.pairwise(ring[1:])]
    return vertices.astype(float)[np.array(rows)[:, :3]], np.array(rows)[:, 3]


def on_planes(vertices, polygons):
    """`fans`, each moved to the plane of its polygon's first three corners, which gives Godot's closest points."""
    triangles, owners = fans(vertices, polygons)
    a, b, c = vertices.astype(float)[[ring[:3] for ring in polygons]][owners].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)[:, None]
    triangles[..., 1] -= ((triangles - a[:, None]) * normals).sum(axis=2) / normals[..., 1]
    return triangles


def join_by_cells(vertices, polygons, cell):
    """The island of each polygon, and how many edges are dropped for being the third on their key."""
    cells, users = list(map(tuple, np.floor(vertices / np.float32(cell)).tolist())), defaultdict(list)
    for number, polygon in enumerate(polygons):
        for a, b in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            users[frozenset((cells[a], cells[b]))].append(number)
    pairs = np.array([found[:2] for found in users.values() if len(found) > 1] or [[0, 0]]).T
    graph = coo_array((np.ones(pairs.shape[1]), pairs), (len(polygons),) * 2)
    return connected_components(graph, directed=False)[1], sum(len(found[2:]) for found in users.values())
