"""Checked access to a glTF document. Every fault names the place in the document."""

import reprlib
from typing import Any

import numpy as np

from navbake.errors import LevelError
from navbake.support.arrays import Floats

_LARGEST_INTEGER = 1 << 53


class Entry:
    """One JSON object, such as `nodes[3]`."""

    def __init__(self, value: object, place: str, root: "Entry | None" = None) -> None:
        if not isinstance(value, dict):
            raise LevelError(f"{place or 'the document'} is {reprlib.repr(value)}; glTF has an object there.")
        self._value: dict[str, Any] = value
        self._root = root or self
        self.place = place

    def __contains__(self, key: str) -> bool:
        return self._value.get(key) is not None

    @property
    def name(self) -> str:
        name = self._value.get("name")
        return str(name) if isinstance(name, str | int | float) else ""

    @property
    def title(self) -> str:
        return f"{self.place} {self.name[:60]!r}" if self.name else self.place or "the document"

    def fault(self, cause: str, fix: str = "Export the file again.") -> LevelError:
        return LevelError(f"{self.title}: {cause}. {fix}")

    def child(self, key: str) -> "Entry":
        """An object; an empty one if it is absent."""
        return Entry(self._value[key] if key in self else {}, f"{self.place}.{key}".lstrip("."), self._root)

    def extension(self, name: str) -> "Entry | None":
        return (
            self.child("extensions").child(name) if "extensions" in self and name in self.child("extensions") else None
        )

    def raw(self, key: str) -> object:
        """Unchecked; None if it is missing."""
        return self._value.get(key)

    def keys(self) -> list[str]:
        return list(self._value)

    def items(self, key: str) -> list[Any]:
        """A list; an empty one if it is absent."""
        found = self._value[key] if key in self else []
        if not isinstance(found, list):
            raise self._wrong(key, "a list")
        return found

    def children(self, key: str) -> list["Entry"]:
        return [self.item(key, index) for index in range(len(self.items(key)))]

    def item(self, key: str, index: int) -> "Entry":
        return Entry(self.items(key)[index], f"{self.place}.{key}[{index}]".lstrip("."), self._root)

    def text(self, key: str, default: str | None = None) -> str:
        found = self._value[key] if key in self else default
        if not isinstance(found, str):
            raise self._wrong(key, "text")
        return found

    def flag(self, key: str) -> bool:
        found = self._value[key] if key in self else False
        if not isinstance(found, bool):
            raise self._wrong(key, "true or false")
        return found

    def integer(self, key: str, default: int | None = None) -> int:
        found = self._value[key] if key in self else default
        if not _is_whole(found):
            raise self._wrong(key, "a whole number of 0 or more")
        return int(found)  # type: ignore[arg-type]

    def numbers(self, key: str, default: tuple[float, ...]) -> Floats:
        """As many finite numbers as the default has."""
        found = self.items(key) if key in self else default
        if len(found) != len(default) or not all(type(item) in (int, float) and abs(item) < 1e300 for item in found):
            raise self._wrong(key, f"{len(default)} finite numbers")
        return np.array(found, np.float64)

    def reference(self, key: str, table: str) -> "Entry":
        """The entry of a top-level list that this key gives the index of."""
        return self._root.item(table, self._in_range(key, self.integer(key), table))

    def indices(self, key: str, table: str) -> list[int]:
        """A list of indices into a top-level list."""
        if not all(map(_is_whole, self.items(key))):
            raise self._wrong(key, f"a list of indices into {table}")
        return [self._in_range(key, int(index), table) for index in self.items(key)]

    def _in_range(self, key: str, index: int, table: str) -> int:
        if index >= (count := len(self._root.items(table))):
            raise self.fault(f"{key} index {index} is out of range; the file has {count} {table}")
        return index

    def _wrong(self, key: str, wanted: str) -> LevelError:
        found = reprlib.repr(self._value[key]) if key in self else "missing"
        return self.fault(f"{key} is {found}; it must be {wanted}")


def _is_whole(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _LARGEST_INTEGER and value == int(value)
