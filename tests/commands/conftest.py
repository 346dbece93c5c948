import json
from dataclasses import dataclass

import pytest

import navbake as nb
from fixtures.scene import obj_text
from navbake.commands.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def document(self):
        """All of standard output, as strict JSON."""
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))

    @property
    def refusal(self):
        """The message of a run that took its input for bad: status 2, one line, and no report."""
        assert (self.status, self.out, len(self.err.splitlines())) == (2, "", 1), self
        return self.err


@pytest.fixture
def navbake(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        # Whichever test comes first may have to compile.
        return Outcome(status, out, "".join(line for line in err.splitlines(True) if not line.startswith("Compiling")))

    return run


@pytest.fixture
def write_level(tmp_path):
    def write(name, scene):
        (tmp_path / name).write_text(obj_text(scene))
        return name

    return write


@pytest.fixture
def corner(tmp_path):
    """A mesh file: an L with its inner corner at (-2, 0, -2), and a square apart from it."""
    plan = [(-6, -6), (-2, -6), (-2, -2), (-6, -2), (2, -2), (2, 2), (-2, 2), (-6, 2), (5, 0), (7, 0), (7, 2), (5, 2)]
    polygons = [(0, 1, 2, 3), (3, 2, 6, 7), (2, 4, 5, 6), (8, 9, 10, 11)]
    nb.NavMesh.from_polygons([(x, 0, z) for x, z in plan], polygons).save(tmp_path / "corner.nav")
    return "corner.nav"
