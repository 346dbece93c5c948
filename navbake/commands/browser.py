"""Opens a file in the user's browser."""

import os
import subprocess
import sys
from pathlib import Path

_TIMEOUT = 3
"""Seconds. A browser that has not failed by then is taken to be running."""
_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


def open_in_browser(path: str) -> bool:
    """Returns whether it opened. A separate process keeps the browser's output out of ours, and outlives us."""
    has_screen = sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not (has_screen or os.environ.get("BROWSER")):  # Python would start a text browser, which shows nothing of it.
        return False
    quiet, command = subprocess.DEVNULL, [sys.executable, "-I", "-c", _OPEN, Path(path).resolve().as_uri()]
    opener = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        return opener.wait(_TIMEOUT) == 0
    except subprocess.TimeoutExpired:
        return True
