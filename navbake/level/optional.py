"""Imports a decoder that is not installed with navbake."""

import importlib
from typing import Any

from navbake.errors import LevelError


def decoder(module: str, extra: str, need: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise LevelError(
            f"{need} needs the extra navbake[{extra}]. In navbake's folder, run: pip install '.[{extra}]'"
        ) from None
