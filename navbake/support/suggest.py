"""The error for an unknown name, which suggests the most similar known one."""

import difflib
import reprlib
from collections.abc import Iterable

from navbake.errors import QueryError


class UnknownNameError(QueryError, KeyError):
    """Also a KeyError, because mappings raise it for a missing key."""

    def __str__(self) -> str:
        return str(self.args[0])


def unknown_name(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    nearest = difflib.get_close_matches(str(name), list(known), n=1, cutoff=0)
    fix = f"The nearest name is {nearest[0]!r}." if nearest else "None has a name: give one with name= when you add it."
    return UnknownNameError(f"No {kind} is named {reprlib.repr(name)}. {fix}")
