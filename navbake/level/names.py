"""What triangles are called in their files, and the patterns that choose them."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from navbake.errors import SettingsError

_MOST_LISTED = 30


class Label(NamedTuple):
    """The names that some triangles share. A name that the file does not give is empty."""

    node: str = ""
    """The glTF or COLLADA node, or the OBJ object."""
    mesh: str = ""
    """The glTF or COLLADA mesh, or the OBJ group."""
    material: str = ""
    parents: tuple[str, ...] = ()
    """The named nodes above this one, outermost first; or the groups of an OBJ line that lists several."""

    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.node, self.mesh, self.material, *self.parents)))


def checked_patterns(option: str, given: object) -> tuple[str, ...]:
    """One pattern or several, as a tuple."""
    patterns = (given,) if isinstance(given, str) else () if given is None else given
    if isinstance(patterns, Iterable):
        listed = tuple(patterns)
        if all(isinstance(pattern, str) and pattern for pattern in listed):
            return listed
    raise SettingsError(f"{option} is {given!r}; it must be a pattern such as 'Wall*', or a list of them.")


def matching_labels(labels: Sequence[Label], patterns: Sequence[str], option: str) -> list[bool]:
    """For each label, whether any of its names matches any pattern. Every pattern must match some name."""
    if not patterns:
        return [False] * len(labels)
    present = {name for label in labels for name in label.names()}
    matched: set[str] = set()
    for pattern in patterns:
        found = set(filter(_compiled(pattern).fullmatch, present))
        if not found:
            raise SettingsError(f"{option} pattern {pattern!r} matches nothing. {_offer(pattern, present)}")
        matched |= found
    return [not matched.isdisjoint(label.names()) for label in labels]


def listed(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def _compiled(pattern: str) -> re.Pattern[str]:
    # Not fnmatch's brackets: names such as "Wall [2]" are common. Atomic groups keep many stars from backtracking.
    first, *pieces = (re.escape(piece).replace(r"\?", ".") for piece in pattern.split("*"))
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[:-1])
    return re.compile(first + middle + (f".*{pieces[-1]}" if pieces else ""), re.IGNORECASE | re.DOTALL)


def _offer(pattern: str, present: set[str]) -> str:
    if not present:
        return "The level has no names: export it with its objects or materials."
    likeness = difflib.SequenceMatcher(b=pattern.strip("*").lower())

    def unlikeness(name: str) -> tuple[float, str]:
        likeness.set_seq1(name.lower())
        return -likeness.quick_ratio(), name

    return f"The names present, the most alike first: {listed(sorted(present, key=unlikeness))}."
