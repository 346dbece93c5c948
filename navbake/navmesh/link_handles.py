"""The handles of generated links. They are made when they are asked for, as a mesh may have very many."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.trajectory import trajectory
from navbake.geometry.up_axis import from_z_up
from navbake.polymesh.outline import JUMP_KINDS, JUMP_LINK, directed
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.support.formatting import point_text
from navbake.surface.handles import Link, checked_share
from navbake.surface.specs import LinkSpec


class GeneratedLink(Link):
    """A drop, jump or climb that the bake found. It can only be read. Two handles of one link are equal."""

    def __init__(self, link: bytes, up: Up, is_open: Callable[[bytes], bool]) -> None:
        """`link` is a JUMP_LINK."""
        self._link, self._up, self._is_open, self._log = link, up, is_open, _Refusal()  # type: ignore[assignment]
        self._entry = None  # type: ignore[assignment]

    @cached_property
    def _spec(self) -> LinkSpec:  # type: ignore[override]
        link = np.frombuffer(self._link, JUMP_LINK)
        return generated_spec(directed(link)[0], link["bend"][0], link["kind"][0], self._up)

    @property
    def generated(self) -> bool:
        return True

    @property
    def attached(self) -> bool:
        """Whether any of it has ground at both ends now, and no obstacle in its way."""
        return self._is_open(self._link)

    @property
    def max_radius(self) -> float:
        return float(np.frombuffer(self._link, JUMP_LINK)["max_radius"][0])

    def trajectory(self, t: float = 0.5) -> Floats:
        (sides,), (arc,) = directed(np.frombuffer(self._link, JUMP_LINK))
        start, end = sides[:, 0] + checked_share(t) * (sides[:, 1] - sides[:, 0])
        return from_z_up(trajectory(start, end, tuple(arc), 2), self._up)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GeneratedLink) and self._link == other._link

    def __hash__(self) -> int:
        return hash(self._link)

    def __repr__(self) -> str:
        start, end = map(point_text, self.segments.mean(axis=1))
        return f"<Link: {min(self.tags)} {start} -> {end}>"


def generated_spec(corners: Floats, snap: float, kind: int, up: Up) -> LinkSpec:
    """`corners` are the two ends of its start side, and then of its end side, in the Z-up frame."""
    sides = from_z_up(corners.reshape(2, 2, 3), up)
    start, end = sides[:, 0] if (sides[:, 0] == sides[:, 1]).all() else sides
    return LinkSpec(None, True, start, end, False, snap, 1.0, frozenset([JUMP_KINDS[kind]]))


class _Refusal:
    """Stands in for the change log."""

    def edit(self, *_: object, **__: object) -> NoReturn:
        raise SettingsError(
            "A generated link cannot be changed. Put an obstacle in its way, or name its tag in avoid= or costs=."
        )

    remove = edit


class HandlesByKey(Mapping[int, Any]):
    """Those of areas and links by serial, and of generated links by key."""

    def __init__(self, added: Mapping[int, Any], generated: Mapping[int, bytes], make: Callable[[bytes], Link]) -> None:
        self._added, self._generated, self._make = added, generated, make

    def __getitem__(self, key: int) -> Any:
        return self._added[key] if key in self._added else self._make(self._generated[key])

    def __iter__(self) -> Iterator[int]:
        return iter([*self._added, *self._generated])

    def __len__(self) -> int:
        return len(self._added) + len(self._generated)
