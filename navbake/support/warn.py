"""Warns at the line of the user's own code."""

import inspect
import warnings

from navbake.errors import NavbakeWarning


def warn(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("navbake", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, NavbakeWarning, stacklevel=level)
