"""Finds mistakes in arguments before the modules that would find them are imported, since those load numba."""

import os
import warnings
from typing import TYPE_CHECKING

from navbake.errors import FileError, NavbakeError

if TYPE_CHECKING:
    from navbake.project.plan import BakePlan


def check_files(*paths: str) -> None:
    """For files that `load` is to read."""
    for path in paths:
        try:
            os.stat(path)
        except OSError as error:
            raise FileError(f"Cannot read {path}: {error.strerror}.") from None


def check_plan(plan: "BakePlan") -> None:
    from navbake.baker.options import checked_settings, checked_workers
    from navbake.level.load_level import load_level
    from navbake.level.readers import LEVEL_SUFFIXES
    from navbake.project.toml_table import prefixed
    from navbake.settings import checked_number

    if plan.grid is not None:
        return
    for target in plan.targets:
        with prefixed(target.prefix, NavbakeError), warnings.catch_warnings(action="ignore"):  # The bake gives them.
            checked_workers(target.bake_keywords.get("workers"))
            checked_settings(target.agent, target.bake_keywords)
    with prefixed(f"{plan.file}: " if plan.file else ""):
        checked_number("scale", plan.level_keywords.get("scale", 1))
        for source in plan.sources:
            if not os.path.isfile(source) or source.suffix.lower() not in LEVEL_SUFFIXES:
                load_level(plan.sources, **plan.level_keywords)  # It raises, and has the message.
