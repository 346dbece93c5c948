"""What a test needs from outside the project."""

import os

import pytest


def need(present: object, what: str) -> None:
    """Skips the test on a user's machine if something is missing, and fails it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
