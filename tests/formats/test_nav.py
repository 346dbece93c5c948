"""The .nav file. It is taken apart and put together here by its documented layout alone."""

import hashlib
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from navbake.errors import FileError
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import BakeSettings
from navbake.surface.backend import backend_of
from tests.meshes import AGENT, mesh_of, ring, spiral

SETTINGS = BakeSettings(0.15, 0.05, ((-1, -2, -3), (4, 5, 6)), ((0.5, 0, 0.5),), 0.25, True)
VERSION_1 = Path(__file__).with_name("version1.nav")


def baked_ring() -> NavMesh:
    return NavMesh(
        backend_of(mesh_of(ring())).contents.data,
        up="y",
        agent=AGENT,
        settings=SETTINGS,
        source_hash="ab12",
        timings={"a": 1},
    )


def sections_of(content: bytes) -> dict[bytes, tuple[int, bytes]]:
    sections, offset = {}, 24
    for _ in range(struct.unpack_from("<I", content, 12)[0]):
        name, flags, size = struct.unpack_from("<16sQQ", content, offset)
        sections[name.rstrip(b"\0")] = flags, content[offset + 32 : offset + 32 + size]
        offset += 32 + size + -size % 8
    return sections


def file_of(sections: dict[bytes, tuple[int, bytes]], version=1) -> bytes:
    body = b"".join(
        struct.pack("<16sQQ", name, flags, len(content)) + content + bytes(-len(content) % 8)
        for name, (flags, content) in sections.items()
    )
    return sealed(b"\x89NAV\r\n\x1a\n" + struct.pack("<IIQ", version, len(sections), len(body) + 56) + body)


def sealed(body: bytes) -> bytes:
    return body + hashlib.sha256(body).digest()


@pytest.fixture
def opened(tmp_path):
    def load_bytes(content: bytes) -> NavMesh:
        (tmp_path / "given.nav").write_bytes(content)
        return load(tmp_path / "given.nav")

    return load_bytes


def test_version_1_is_read_for_good():
    mesh = load(VERSION_1)
    assert (mesh.up, mesh.agent, mesh.settings, mesh.source_hash, mesh.timings) == ("y", AGENT, SETTINGS, "ab12", {})
    assert mesh.find_path((0, 0, 1.25), (3, 0, 1.25)).points[1:3].tolist() == [[1, 0, 1], [2, 0, 1]]


def test_the_same_mesh_gives_the_same_bytes(tmp_path):
    for mesh in baked_ring(), load(VERSION_1):
        mesh.save(tmp_path / "mesh.nav")
        assert (tmp_path / "mesh.nav").read_bytes() == VERSION_1.read_bytes()
    assert file_of(sections_of(VERSION_1.read_bytes())) == VERSION_1.read_bytes()


def test_round_trip_is_exact(tmp_path):
    mesh = mesh_of([polygon[:, [0, 2, 1]] + 5e6 for polygon in spiral()], agent=None, up="z")
    mesh.save(str(tmp_path / "mesh.nav"))
    loaded = load(str(tmp_path / "mesh.nav"))
    assert (loaded.up, loaded.agent, loaded.settings, loaded.source_hash) == ("z", None, None, None)
    assert all(map(np.array_equal, backend_of(loaded).contents.data, backend_of(mesh).contents.data))


def test_a_changed_byte_or_a_cut_anywhere_is_refused(opened):
    content = VERSION_1.read_bytes()
    for index in [*range(64), *range(64, len(content), 13), len(content) - 1]:
        with pytest.raises(FileError, match=r"given\.nav"):
            opened(content[:index] + bytes([content[index] ^ 4]) + content[index + 1 :])
        with pytest.raises(FileError, match=r"cut off|empty"):
            opened(content[:index])


def test_damage_under_a_good_checksum_is_refused_or_harmless(opened):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(600):
        body = bytearray(VERSION_1.read_bytes()[:-32])
        body[rng.integers(len(body))] = rng.choice([0, 1, 2, 3, 127, 255, rng.integers(256)])
        try:
            mesh = opened(sealed(bytes(body)))
        except FileError:
            refused += 1
        else:
            assert np.isfinite(mesh.find_path(mesh.vertices[0], mesh.vertices[-1]).length)
    assert 200 < refused < 600


def test_later_versions(opened):
    sections = sections_of(VERSION_1.read_bytes())
    meta = json.loads(sections[b"meta"][1])
    meta["later"] = meta["agent"]["later"] = meta["settings"]["later"] = 1
    later = sections | {b"meta": (1, json.dumps(meta).encode()), b"landmarks": (0, b"abc")}
    assert opened(file_of(later)).settings == SETTINGS
    with pytest.raises(FileError, match=r"section 'doors' from a newer navbake\. Upgrade"):
        opened(file_of(sections | {b"doors": (1, b"abc")}))
    with pytest.raises(FileError, match=r"format version 2.*Upgrade"):
        opened(file_of(sections, version=2))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (b"ground", None, "lacks the section 'ground'"),
        (b"vertices", bytes(25), "'vertices' ends within a row"),
        (b"vertices", b"", "Polygon 0 names vertex 0"),
        (b"corner_start", b"", "no polygons"),
        (b"corner_vertex", struct.pack("<i", 99) * 32, "Polygon 0 names vertex 99"),
        (b"meta", b"[]", "'meta' cannot be read"),
        (b"meta", b"\xff", "'meta' cannot be read"),
        pytest.param(b"meta", b"[" * 100_000, "'meta' cannot be read", id="nested"),
        (b"meta", b'{"up":"x","agent":null,"settings":null,"source_hash":null}', "up is 'x'"),
    ],
)
def test_bad_section(opened, name, content, message):
    sections = sections_of(VERSION_1.read_bytes()) | {name: (1, content)}
    with pytest.raises(FileError, match=f"is damaged: .*{message}"):
        opened(file_of({name: section for name, section in sections.items() if section[1] is not None}))


def test_other_files(opened, tmp_path):
    for content, message in [
        (b"v 0 0 0\n", "not a .nav file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (VERSION_1.read_bytes().replace(b"\r\n", b"\n"), "line ends were changed"),
    ]:
        with pytest.raises(FileError, match=message):
            opened(content)
    for path, message in (tmp_path / "none.nav", "Cannot read"), (tmp_path, "with no chunks"), (7, "path is 7"):
        with pytest.raises(FileError, match=message):
            load(path)


@pytest.mark.parametrize(("method", "name"), [("save", "mesh.nav"), ("export", "mesh.obj")])
def test_failed_write_leaves_the_old_file(tmp_path, monkeypatch, method, name):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    write = getattr(baked_ring(), method)
    (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(FileError, match="No space left"):
        write(tmp_path / name)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, b"old")]
    with pytest.raises(FileError, match="there is no folder"):
        write(tmp_path / "missing" / name)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    (tmp_path / "real.nav").touch(0o600)
    (tmp_path / "link.nav").symlink_to("real.nav")
    baked_ring().save(tmp_path / "link.nav")
    assert (tmp_path / "real.nav").read_bytes() == VERSION_1.read_bytes()
    assert (tmp_path / "real.nav").stat().st_mode & 0o777 == 0o600


def test_load_and_stats_import_no_geometry_library():
    # numba itself imports scipy.linalg, and with it more or less of scipy, by version.
    script = (
        "import sys, scipy.linalg; before = set(sys.modules)\n"
        "import navbake; navbake.load(sys.argv[1]).stats(); print(*set(sys.modules) - before)"
    )
    done = subprocess.run([sys.executable, "-c", script, VERSION_1], capture_output=True, text=True, check=True)
    assert "navbake.formats.nav.mesh" in done.stdout.split()
    assert not {"scipy.sparse", "scipy.spatial", "shapely", "trimesh"} & set(done.stdout.split())
