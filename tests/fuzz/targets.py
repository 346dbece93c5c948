"""For each parser: seed files, mutations of them, and the checks that every file must pass."""

import base64
import contextlib
import hashlib
import importlib
import json
import re
import struct
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import navbake as nb
from navbake.level.hints import level_hints
from navbake.level.obj import tokenize
from navbake.level.size_limits import LIMITS
from navbake.project.plan import make_plan
from tests import documents, gltfs

_TESTS = Path(__file__).parents[1]
_WORDS = [
    *b'0 -1 1 2 3 7 255 65536 2147483648 18446744073709551617 1e308 1e-320 nan inf 0,5 / \\ # [ ] " true'.split(),
    *(b"", b"\n", b"\\\n", b"\0", b"\xff", b"[]", b"{}", b'""', b"\\u0000"),
]
_VALUES = [None, True, -1, 0, 1, 2, 3, 4, 5, 6, 0.5, 5121, 5126, 2**31, 2**53, 10**400, 1e299, float("nan")]
_VALUES += ["", "\0", "\ud800", "VEC3", "data:", "TRIANGLES", [], {}, [0], [0, 0], [[]], [1e299] * 3]
_OBJ = (
    b"# note\nmtllib a.mtl\no Floor-col\ng a b\nusemtl Stone #2\nv 0 0 0\nv 0 0 2 1\nv 1 0 2\nv 1 0 1\nv 2.5 0 1\n"
    b"v 2 0 0 1 1 1\nvt 0 0\nvn 0 1 0\ns off\nf 5 6 1 2 3 4\no UCX_a_01\nf -1/1 -2//1 \\\n -3/1/1\nf 1 2 3 4\nl 1 2\n"
)
_MORE_TOML = b'output = "t.nav"\nseeds = [[1, 2, 3]]\ntwo_sided = true\nworkers = 2\n'
_MORE_TOML += b"""[obstacles.a]
box = { center = [1, 2, 3], half_extents = [1, 1, 1] }
[areas.b]
prism = { outline = [[0, 0], [1, 0], [0, 1]], bottom = 0, top = 1 }
[links.c]
start = [0, 0, 0]
end = [1, 1, 1]
"""


class Target(NamedTuple):
    suffix: str
    seeds: Callable[[], list[bytes]]
    check: Callable[[Path], bool]
    """Asserts what must hold for any file, and returns whether this one was accepted."""


def check_level(path):
    """A sound level, or an error that names the file."""
    # Small limits, so that a file just under them does not take a second.
    small = {"triangles": 100_000, "placed meshes": 10_000, "bytes of decoded buffers": 1 << 24}
    with mock.patch.dict(LIMITS, small), mock.patch.object(tokenize, "BLOCK_BYTES", 100), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", nb.NavbakeWarning)
        level = _or_refusal(nb.load_level, path, nb.LevelError)
        if level is not None:
            assert np.isfinite(level.vertices[level.faces]).all()
            assert all(isinstance(name, str) for name in level.label(len(level.faces) - 1).names())
            level_hints(level, nb.Agent())
    return level is not None


def check_project(path):
    return _or_refusal(lambda path: make_plan([str(path)], {}), path, nb.SettingsError) is not None


def _two_points(surface):
    return surface.vertices[[0, -1]] if isinstance(surface, nb.NavMesh) else surface.random_points(2)


def check_mesh(path):
    """Repairs the checksum first, so that the parser is reached. A mesh counts as accepted if it answers a query."""
    body = bytearray(path.read_bytes()[:-32].ljust(24))
    struct.pack_into("<Q", body, 16, len(body) + 32)
    path.write_bytes(body + hashlib.sha256(body).digest())
    mesh = _or_refusal(nb.load, path, nb.FileError)
    if mesh is not None:
        mesh.stats()
        with contextlib.suppress(nb.QueryError):
            assert np.isfinite(mesh.find_path(*_two_points(mesh)).ground_points).all()
            return True
    return False


def _or_refusal(read, path, kind):
    try:
        return read(path)
    except kind as error:
        message = str(error)
    assert str(path) in message
    return None


def mutated(content, rng):
    """The file with a few changes: to bytes, words or lines, or to values if it is JSON."""
    if content[:1] == b"{" and rng.random() < 0.85:
        with contextlib.suppress(ValueError, RecursionError):
            return json.dumps(_with_other_values(json.loads(content), rng)).encode()
    for _ in range(rng.randint(1, 3)):
        at, choice = rng.randrange(len(content) + 1), rng.random()
        if choice < 0.05:
            content = content[:at]
        elif choice < 0.4 or b"\0" in content:
            patch = rng.choice([rng.randbytes(1), struct.pack("<i", rng.randint(-2, 9)), b"\xff\x7f"])
            content = content[:at] + patch + content[at + len(patch) :]
        elif found := list(re.finditer(rng.choice([rb"[-\w.]+", rb".*\n"]), content)):
            old, new = rng.choice(found), rng.choice([rng.choice(_WORDS), rng.choice(found)[0]])
            content = content[: old.start()] + new + content[old.end() :]
    return content


def _with_other_values(document, rng):
    slots, queue = [], [document]
    for parent in queue:
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            slots.append((parent, key))
            if isinstance(parent[key], dict | list):
                queue.append(parent[key])
    for parent, key in rng.sample(slots, min(len(slots), rng.randint(1, 2))):
        donor, donated = rng.choice(slots)
        value = json.loads(json.dumps(rng.choice([donor[donated], rng.choice(_VALUES), rng.randrange(5)])))
        parent[donated if isinstance(parent, dict) and isinstance(donated, str) and rng.random() < 0.2 else key] = value
    return document


def _gltfs():
    tree = gltfs.square(name="Floor", children=[1], rotation=[0, 1, 0, 0], scale=[1, 2, -1])
    tree.add("nodes", mesh=tree.mesh(faces=None, mode=5, material=tree.add("materials", name="Mud")))
    tree.top(mesh=tree.mesh(mode=6), matrix=np.eye(4).ravel().tolist())
    found = [
        tree,
        gltfs.sparse(),
        gltfs.posed(),
        gltfs.instanced([(1, 2, 3)] * 2, [(0, 0, 0, 1)] * 2, [(1, 1, -1)] * 2),
    ]
    for module, build in [("meshopt", gltfs.with_meshopt), ("DracoPy", gltfs.with_draco)]:
        with contextlib.suppress(ImportError):
            found.append(build(importlib.import_module(module)))
    for gltf in found:
        if "buffers" in gltf.json:
            gltf.json["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(gltf.data).decode()
    return found


def _plys():
    shapes = [range(6)], [(0, 1, 2, 5), (2, 3, 4)]
    return [documents.ply(faces, kind) for faces in shapes for kind in ("ascii", "binary_big_endian")]


TARGETS = {
    "obj": Target(".obj", lambda: [_OBJ, _OBJ.replace(b".5", b",5"), _OBJ.decode().encode("utf-16")], check_level),
    "gltf": Target(".gltf", lambda: [gltf.text() for gltf in _gltfs()], check_level),
    "glb": Target(".glb", lambda: [gltf.glb() for gltf in _gltfs()], check_level),
    "ply": Target(".ply", _plys, check_level),
    "stl": Target(".stl", lambda: [documents.STL.encode() * 2, struct.pack("<80xI12f2x", 1, *range(12))], check_level),
    "collada": Target(".dae", lambda: [documents.COLLADA.encode()], check_level),
    "toml": Target(
        ".toml", lambda: [(_TESTS.parent / "fixtures/navbake.toml").read_bytes() + _MORE_TOML], check_project
    ),
    "nav": Target(".nav", lambda: [path.read_bytes() for path in sorted(_TESTS.glob("formats/*.nav"))], check_mesh),
}
