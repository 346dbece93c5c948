"""Imports the optional dependencies that decode some formats."""

import importlib
from typing import Any

from navbake.errors import LevelError


def import_extra(module: str, extra: str, what: str) -> Any:
    """`what` names, in the error, what needs the extra."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise LevelError(
            f"{what} needs the extra navbake[{extra}]. In navbake's folder, run: pip install '.[{extra}]'"
        ) from None
