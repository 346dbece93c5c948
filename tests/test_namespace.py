"""`import navbake` gives one flat namespace, and costs nothing until a name is used."""

import pkgutil
import subprocess
import sys

import pytest

import navbake as nb


def test_every_public_name_resolves():
    assert [getattr(nb, name).__name__ for name in nb.__all__] == nb.__all__
    assert set(dir(nb)) == {*nb.__all__, "__version__"}


def test_no_submodule_can_replace_a_public_name():
    submodules = {module.name for module in pkgutil.iter_modules(nb.__path__)}
    assert "errors" in submodules
    assert not submodules & set(nb.__all__)


def test_unknown_name():
    with pytest.raises(AttributeError, match="no attribute 'Navmesh'"):
        _ = nb.Navmesh


@pytest.mark.parametrize(
    "statement",
    ["nb.Agent()", "main(['--help'])", "main(['--version'])", "main(['bake', '--help'])", "main(['path'])"],
)
def test_loads_no_heavy_library(statement):
    script = f"import sys, navbake as nb; from navbake.commands.main import main; {statement}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "navbake" in loaded
    assert not {"numba", "numpy", "rich", "scipy", "shapely", "trimesh"} & loaded
