"""Chooses the exporter for a format."""

from collections.abc import Callable, Iterable

from navbake.errors import FileError
from navbake.formats.files import FilePath, checked_path, write_whole
from navbake.formats.nav import Contents
from navbake.formats.obj import encode_obj

EXPORTERS: dict[str, Callable[[Contents], Iterable[bytes]]] = {"obj": encode_obj}


def export(path: FilePath, contents: Contents, format: str | None) -> None:
    path = checked_path(path)
    name = str(path.suffix if format is None else format).lower().removeprefix(".")
    if name not in EXPORTERS:
        fault = f"the format {name!r} is not known" if name else "it has no suffix to tell the format by"
        hint = " To write a .nav file, use save." if name == "nav" else ""
        raise FileError(f"Cannot export {path}: {fault}. The formats are: {', '.join(EXPORTERS)}.{hint}")
    write_whole(path, EXPORTERS[name](contents))
