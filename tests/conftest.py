"""Fixtures for every test."""

import importlib
import os
from pathlib import Path

import pytest

from tests.needs import need


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real levels and published benchmarks, which lies beside the checkout and is no part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    need((folder / "data").is_dir(), f"the real levels and path benchmarks in {folder}")
    return folder


@pytest.fixture(scope="session")
def optional():
    """Imports a package that an extra installs. Without it a test is skipped, except in CI."""

    def load(name):
        if os.environ.get("CI"):
            return importlib.import_module(name)
        return pytest.importorskip(name, reason=f"needs {name}: pip install '.[all]'")

    return load
