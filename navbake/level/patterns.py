"""The wildcard patterns that choose faces by their names."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import numpy as np

from navbake.errors import SettingsError
from navbake.level.names import Label, all_names
from navbake.support.arrays import Flags
from navbake.support.formatting import quoted_names

MAX_NAMES_SHOWN = 30


def checked_patterns(option: str, given: object) -> tuple[str, ...]:
    """One pattern or several, as a tuple."""
    patterns = (given,) if isinstance(given, str) else () if given is None else given
    if isinstance(patterns, Iterable):
        items = tuple(patterns)
        if all(isinstance(pattern, str) and pattern for pattern in items):
            return items
    raise SettingsError(f"{option} is {given!r}; it must be a pattern such as 'Wall*', or a list of them.")


def matching_labels(labels: Sequence[Label], patterns: Sequence[str], option: str) -> list[bool]:
    """For each label, whether any of its names matches any pattern. Every pattern must match some name."""
    if not patterns:
        return [False] * len(labels)
    matched = matching_names(all_names(labels), patterns, option)
    return [not matched.isdisjoint(label.names()) for label in labels]


def matching_names(present: set[str], patterns: Sequence[str], option: str) -> set[str]:
    matched: set[str] = set()
    for pattern in patterns:
        found = set(filter(_compiled(pattern).fullmatch, present))
        if not found:
            raise SettingsError(f"{option} pattern {pattern!r} matches nothing. {_suggestion(pattern, present)}")
        matched |= found
    return matched


def labels_matching(labels: Sequence[Label], patterns: Sequence[str]) -> Flags:
    """`matching_labels` for a part of a level, where a pattern may match nothing."""
    present = all_names(labels)
    matched = {name for pattern in patterns for name in filter(_compiled(pattern).fullmatch, present)}
    return np.array([not matched.isdisjoint(label.names()) for label in labels], np.bool_)


def _compiled(pattern: str) -> re.Pattern[str]:
    # Unlike in fnmatch, brackets are literal, as in "Wall [2]". Atomic groups prevent exponential backtracking.
    first, *literals = (re.escape(literal).replace(r"\?", ".") for literal in pattern.split("*"))
    middle = "".join(f"(?>.*?{literal})" for literal in literals[:-1])
    return re.compile(first + middle + (f".*{literals[-1]}" if literals else ""), re.IGNORECASE | re.DOTALL)


def _suggestion(pattern: str, present: set[str]) -> str:
    if not present:
        return "The level has no names: export it with its objects or materials."
    wanted = pattern.strip("*").lower()
    ranked = sorted(present, key=lambda name: (-SequenceMatcher(a=name.lower(), b=wanted).quick_ratio(), name))
    return f"The names present, the most alike first: {quoted_names(ranked, MAX_NAMES_SHOWN)}."
