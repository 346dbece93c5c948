"""Type-checked access to the JSON of a glTF file. Every error names its path in the document."""

import reprlib
from typing import Any, TypeVar

import numpy as np

from navbake.errors import LevelError
from navbake.support.arrays import Floats

T = TypeVar("T")
_MAX_INTEGER = 1 << 53


class GltfObject:
    """One JSON object, and its path, such as `nodes[3]`. A key whose value is null counts as absent."""

    def __init__(self, value: object, path: str, root: "GltfObject | None" = None) -> None:
        if not isinstance(value, dict):
            raise LevelError(f"{path or 'the document'} is {reprlib.repr(value)}; glTF has an object there.")
        self._value: dict[str, Any] = value
        self._root = root or self
        self.path = path

    def __contains__(self, key: str) -> bool:
        return self._value.get(key) is not None

    @property
    def name(self) -> str:
        name = self._value.get("name")
        return str(name) if isinstance(name, str | int | float) else ""

    @property
    def description(self) -> str:
        return f"{self.path} {self.name[:60]!r}" if self.name else self.path or "the document"

    def error(self, cause: str, fix: str = "Export the file again.") -> LevelError:
        return LevelError(f"{self.description}: {cause}. {fix}")

    def child(self, key: str) -> "GltfObject":
        """An object; an empty one if it is absent."""
        return GltfObject(self._value[key] if key in self else {}, f"{self.path}.{key}".lstrip("."), self._root)

    def extension(self, name: str) -> "GltfObject | None":
        extensions = self.child("extensions") if "extensions" in self else None
        return extensions.child(name) if extensions and name in extensions else None

    def raw(self, key: str) -> object:
        """Unchecked; None if it is missing."""
        return self._value.get(key)

    def keys(self) -> list[str]:
        return list(self._value)

    def array(self, key: str) -> list[Any]:
        """A list; an empty one if it is absent."""
        return self._typed(key, [], list, "a list")

    def objects(self, key: str) -> list["GltfObject"]:
        return [self.object_at(key, index) for index in range(len(self.array(key)))]

    def object_at(self, key: str, index: int) -> "GltfObject":
        return GltfObject(self.array(key)[index], f"{self.path}.{key}[{index}]".lstrip("."), self._root)

    def text(self, key: str, default: str | None = None) -> str:
        return self._typed(key, default, str, "text")

    def flag(self, key: str) -> bool:
        return self._typed(key, False, bool, "true or false")

    def integer(self, key: str, default: int | None = None) -> int:
        found = self._value[key] if key in self else default
        if not _is_whole(found):
            raise self._type_error(key, "a whole number of 0 or more")
        return int(found)  # type: ignore[arg-type]

    def numbers(self, key: str, default: tuple[float, ...]) -> Floats:
        """As many finite numbers as the default has."""
        found = self.array(key) if key in self else default
        if len(found) != len(default) or not all(type(item) in (int, float) and abs(item) < 1e300 for item in found):
            raise self._type_error(key, f"{len(default)} finite numbers")
        return np.array(found, np.float64)

    def length(self, key: str, default: float) -> float:
        found = self._value[key] if key in self else default
        if type(found) not in (int, float) or not 0 <= found < 1e300:
            raise self._type_error(key, "a finite number of 0 or more")
        return float(found)

    def reference(self, key: str, array_name: str) -> "GltfObject":
        """The object that this key refers to, by its index into a top-level array such as `accessors`."""
        return self.entry(key, self._root, array_name)

    def entry(self, key: str, owner: "GltfObject", array_name: str) -> "GltfObject":
        """The object that this key refers to, by its index into an array of `owner`."""
        return owner.object_at(array_name, self._in_range(key, self.integer(key), owner, array_name))

    def indices(self, key: str, array_name: str) -> list[int]:
        """A list of indices into a top-level array."""
        if not all(map(_is_whole, self.array(key))):
            raise self._type_error(key, f"a list of indices into {array_name}")
        return [self._in_range(key, int(index), self._root, array_name) for index in self.array(key)]

    def _in_range(self, key: str, index: int, owner: "GltfObject", array_name: str) -> int:
        if index >= (count := len(owner.array(array_name))):
            raise self.error(f"{key} index {index} is out of range; the file has {count} {array_name}")
        return index

    def _typed(self, key: str, default: object, kind: type[T], expected: str) -> T:
        found = self._value[key] if key in self else default
        if not isinstance(found, kind):
            raise self._type_error(key, expected)
        return found

    def _type_error(self, key: str, expected: str) -> LevelError:
        found = reprlib.repr(self._value[key]) if key in self else "missing"
        return self.error(f"{key} is {found}; it must be {expected}")


def _is_whole(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _MAX_INTEGER and value == int(value)
