"""Finds mistakes in arguments before the modules that would find them are imported, since those load numba."""

import os
from typing import TYPE_CHECKING

from navbake.errors import FileError

if TYPE_CHECKING:
    from navbake.project.plan import BakePlan


def check_files(*paths: str) -> None:
    """For files that `load` is to read."""
    for path in paths:
        try:
            os.stat(path)
        except OSError as error:
            raise FileError(f"Cannot read {path}: {error.strerror}.") from None


def check_folder(flag: str, path: str) -> None:
    """For a folder that is to be made if it is not there."""
    if not path or os.path.isfile(path):
        raise FileError(f"{flag} is {path!r}, which is {'a file' if path else 'empty'}. Name a folder.")


def check_plan(plan: "BakePlan", chunk_size: float | None = None) -> None:
    from navbake.level.load_level import level_files
    from navbake.level.readers import LEVEL_SUFFIXES, is_heightmap
    from navbake.project.plan import check_targets
    from navbake.project.toml_table import prefixed

    if plan.grid is not None:
        return
    check_targets(plan, chunk_size)
    with prefixed(f"{plan.file}: " if plan.file else ""):
        files = level_files(plan.sources, **plan.level_keywords)
        for source in plan.sources:
            lacks_size = is_heightmap(source) and None in (files.pixel_size, files.white_height)
            if lacks_size or not os.path.isfile(source) or source.suffix.lower() not in LEVEL_SUFFIXES:
                files._replace(paths=[source]).read()  # It raises, and has the message.
