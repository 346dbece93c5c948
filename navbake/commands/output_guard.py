"""Refuses an output that cannot be written, or that would replace a file that the user needs."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import navbake as nb
from navbake.commands.source_files import is_level, is_same_file, is_source_of, record_sources
from navbake.errors import FileError
from navbake.support.atomic_write import FilePath
from navbake.support.file_watch import watched_by


class OutputGuard:
    """Watches one command. It sees every read and write, so it also covers the files that other files name.

    An output that is declared is refused as soon as its conflict is known, and any other just before it is written.
    """

    def __init__(self, force: bool) -> None:
        self.force = force
        self._inputs: dict[Path, None] = {}
        """Used as a set that keeps its order."""
        self._surfaces: list[tuple[Path, nb.NavMesh | nb.NavGrid]] = []
        self._outputs: dict[Path, tuple[str, str]] = {}
        """For each that is declared, its name as it was given, and the flag or the key that gave it."""

    def declare(self, output: str, inputs: Iterable[FilePath], chooser: str = "-o", *, is_nav: bool = False) -> None:
        """Checks an output before the work that would fill it. `inputs` are those that are known so far."""
        _check_writable(output, chooser)
        self._outputs[Path(output)] = output, chooser
        for given in inputs:
            self.on_input(Path(given))
        if is_nav and not self.force and is_level(Path(output)):
            raise self._refusal(Path(output), "is a level")

    def load(self, file: str, **options: Any) -> "nb.NavMesh | nb.NavGrid":
        """`nb.load`. From then on, the level that the surface was made from is no output either."""
        surface = nb.load(file, **options)
        self._surfaces.append((Path(file), surface))
        for output in self._outputs:
            self.on_output(output)
        return surface

    def save(self, surface: "nb.NavMesh | nb.NavGrid", output: str) -> None:
        """Writes a .nav file, and notes on it which files were read, for the guard of a later command."""
        surface.save(output)
        record_sources(Path(output), self._inputs)

    def on_input(self, path: Path) -> None:
        self._inputs[path] = None
        for output in self._outputs:
            self._check_differs(output, path)

    def on_output(self, path: Path) -> None:
        if self.force or not os.path.exists(path):
            return
        for given in self._inputs:
            self._check_differs(path, given)
        for file, surface in self._surfaces:
            with watched_by(None):  # To tell, the output may be read.
                if is_source_of(path, file, surface):
                    raise self._refusal(path, f"is a source of {file}")

    def _check_differs(self, output: Path, given: Path) -> None:
        if not self.force and is_same_file(output, given):
            raise self._refusal(output, "is also the input" + ("" if given == output else f" {given}"))

    def _refusal(self, output: Path, fault: str) -> FileError:
        name, chooser = self._outputs.get(output, (output, "-o"))
        return FileError(f"{name} {fault}, and would be lost. Give {chooser} another name, or add --force.")


def _check_writable(output: str, chooser: str) -> None:
    """It leaves nothing behind."""
    if not os.path.basename(output) or (os.path.exists(output) and not os.path.isfile(output)):
        raise FileError(f"{output!r} is a folder or a device. Give {chooser} the name of a file.")
    try:
        with tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(output))):
            pass
    except OSError as error:
        raise FileError(
            f"{output} cannot be written ({error.strerror}). Give {chooser} a file in another folder."
        ) from None
