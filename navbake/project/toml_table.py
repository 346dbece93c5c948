"""Validated access to a TOML file. Every error names the file, the key and, where it can be found, the line."""

import difflib
import re
import reprlib
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from navbake.errors import LevelError, NavbakeError, SettingsError
from navbake.support.text_files import plain_text, quoted, read_file

Validator = Callable[[str, Any], Any]
"""Takes a key and its value, and returns the value to use. It raises SettingsError."""

_TYPOS = {
    r"\xa0": "Put a plain space for the no-break space.",
    r"[\u2018\u2019\u201c\u201d]": "Write straight quotes.",
    r'"[^"]*\\': "Write paths with forward slashes.",
    r"=\s*-?\d+,\d": "Write a decimal point, not a decimal comma.",
    r"=\s*-?\.\d": "Write a digit before the decimal point.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true or false in lower case.",
    r"=\s*[A-Za-z*]": "Put text in quotes.",
}
_SYNONYMS = {"start": "from", "goal": "to", "end": "to", "point": "at", "points": "at", "climb": "step"}
_ONLY_FLAGS = ("tile-cache", "scheduler", "near-misses")
"""Most flags of `navbake bake` are keys too, so a user may well try these."""


@dataclass(frozen=True)
class TomlTable:
    """One table of the file, such as [agents.tank]. `homes` maps each key of the format to the table it belongs in."""

    path: Path
    text: str
    homes: Mapping[str, str]
    keys: tuple[str, ...]
    values: dict[str, Any]

    def table(self, key: str) -> "TomlTable":
        """The sub-table under a key; an empty one if it is absent."""
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            header = ".".join((*self.keys, key))
            raise self.error(key, f"{key} is {reprlib.repr(values)}; it must be a table, headed [{header}].")
        return replace(self, keys=(*self.keys, key), values=values)

    def checked(self, validators: Mapping[str, Validator]) -> dict[str, Any]:
        """The table's values, each passed through the validator of its key."""
        self.refuse_unknown(validators)
        checked = {}
        for key, value in self.values.items():
            try:
                checked[key] = validators[key](key, value)
            except SettingsError as error:
                raise self.error(key, str(error)) from None
        return checked

    def refuse_unknown(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                flag = key.replace("_", "-")
                as_flag = f"It is only a flag: give --{flag} to 'navbake bake'." if flag in _ONLY_FLAGS else ""
                raise self.error(key, f"unknown key {quoted(key)}. {as_flag or suggestion(key, known, self.homes)}")

    def error(self, key: str, message: str) -> SettingsError:
        line = self._line(key)
        parts = [str(self.path), line and f"line {line}", self.keys and f"[{'.'.join(self.keys)}]"]
        return SettingsError(f"{', '.join(str(part) for part in parts if part)}: {message}")

    def _line(self, key: str) -> int | None:
        """The key's line number. tomllib keeps no positions, so this knows only headers and one key to a line."""
        wanted, header = ".".join((*self.keys, key)), ""
        for number, line in enumerate(self.text.split("\n"), 1):
            bare = re.sub(r"""[\s"']""", "", line)
            if bare.startswith("["):
                name = header = bare.lstrip("[").partition("]")[0]
            else:
                name = f"{header}.{bare.partition('=')[0]}".lstrip(".")
            if f"{name}.".startswith(f"{wanted}."):
                return number
        return None


def read_table(path: Path, homes: Mapping[str, str]) -> TomlTable:
    try:
        text = plain_text(read_file(path))
        return TomlTable(path, text, homes, (), tomllib.loads(text))
    except LevelError as error:
        raise SettingsError(f"{path}: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}{_syntax_error(str(error), text)}") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{path}: it is nested too deeply, or holds a number of thousands of digits.") from None


def _syntax_error(message: str, text: str) -> str:
    cause, _, position = message.rpartition(" (at ")
    found = re.match(r"line (\d+)", position)
    if not found:
        return f": it is cut off, or a quote or bracket is not closed ({cause})."
    line = text.split("\n")[int(found[1]) - 1]
    advice = next((advice for typo, advice in _TYPOS.items() if re.search(typo, line[:200])), "Mend that line.")
    return f", line {found[1]}, {quoted(line)}: this is not TOML ({cause}). {advice}"


def suggestion(key: str, known: Collection[str], homes: Mapping[str, str]) -> str:
    """Advice for an unknown key: the nearest known one, the table that it belongs in, or the list of keys."""
    spelt = key[:100].lower().replace("-", "_").removeprefix("agent_")
    if _SYNONYMS.get(spelt, "") in known:
        return f"Did you mean {_SYNONYMS[spelt]!r}?"
    names = [*known, *homes]
    nearest = difflib.get_close_matches(spelt, names, n=1, cutoff=0.85)
    nearest = nearest or difflib.get_close_matches(spelt.removeprefix("max_"), names, n=1, cutoff=0.7)
    nearest = nearest or [name for name in known if name in spelt.split("_") or spelt in name.split("_")]
    if not nearest:
        return f"The keys here are {', '.join(known)}."
    if nearest[0] in known:
        return f"Did you mean {nearest[0]!r}?"
    if nearest[0] == key:
        return f"It belongs under {homes[key]}."
    return f"Did you mean {nearest[0]!r}, under {homes[nearest[0]]}?"


@contextmanager
def prefixed(prefix: str, kind: type[NavbakeError] = SettingsError) -> Iterator[None]:
    """Starts the message of an error in the block with `prefix`."""
    try:
        yield
    except kind as error:
        error.args = (f"{prefix}{error}",)
        raise
