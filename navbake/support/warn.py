"""Issues a NavbakeWarning that points at the caller's own line, outside navbake."""

import inspect
import warnings

from navbake.errors import NavbakeWarning


def warn(message: str) -> None:
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("navbake", "contextlib"):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, NavbakeWarning, stacklevel=depth)
