"""Refuses an output file before the work that would fill it."""

import os
import tempfile
from collections.abc import Iterable

from navbake.errors import FileError


def check_destination(output: str, inputs: Iterable[str | os.PathLike[str]], chooser: str = "-o") -> None:
    """Raises FileError if `output` cannot be written, or is one of the inputs. It leaves nothing behind."""
    if not os.path.basename(output) or (os.path.exists(output) and not os.path.isfile(output)):
        raise FileError(f"{output!r} is a folder or a device. Give {chooser} the name of a file.")
    if os.path.exists(output) and any(os.path.exists(given) and os.path.samefile(given, output) for given in inputs):
        raise FileError(f"{output} is also the input, and would be lost. Give {chooser} another name.")
    folder = os.path.dirname(os.path.realpath(output))
    try:
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise FileError(
            f"{output} cannot be written ({error.strerror}). Give {chooser} a file in another folder."
        ) from None
