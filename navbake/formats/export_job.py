"""What `export` gives to an encoder, and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from navbake.surface.surface import Surface


@dataclass
class Exported:
    """What `export` wrote."""

    output: str
    format: str
    notes: list[str] = field(default_factory=list)
    """What the format cannot hold, and what its reader must be told. Each was also given as a warning."""
    areas: list[dict[str, Any]] = field(default_factory=list)
    """For a format that numbers its areas: the `id`, `names` and `cost` of each."""
    flags: dict[str, int] = field(default_factory=dict)
    """For a format with flags on polygons and links: the bit of each tag."""
    switches: list[dict[str, Any]] = field(default_factory=list)
    """For such a format, the doors and the areas that are switched off: the `name`, `kind` and `enabled` of each, the
    references of its `polygons`, and the `flags` that those have while open."""


@dataclass(frozen=True)
class ExportJob:
    """The surface to encode, and the result that the encoder adds to."""

    surface: "Surface"
    result: Exported
    side_files: dict[Path, bytes] = field(default_factory=dict)
    """The files that the main one names."""

    def note(self, message: str) -> None:
        self.result.notes.append(message)
