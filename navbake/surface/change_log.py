"""Keeps a surface's obstacles, areas and links, and turns edits of them into rebuilds that can be undone."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from time import monotonic
from typing import Any, Protocol

from navbake.errors import SettingsError
from navbake.shapes import Shape
from navbake.support.warn import warn
from navbake.surface.lock import ReadWriteLock
from navbake.surface.move_rate_warning import Pace
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec

Footing = tuple[Shape, bool]
"""A shape that is cut into the ground, and whether it blocks."""


class Entry:
    """One obstacle, area or link. Serial numbers rise in the order of adding."""

    __slots__ = ("_ledger", "_serial", "_spec")

    def __init__(self, ledger: "Ledger", spec: Spec) -> None:
        self._ledger, self._serial = ledger, next(ledger.serials)
        self._spec: Any = spec


class Builder(Protocol):
    """What a kind of surface does about a change."""

    def placed(self, spec: Spec) -> Spec:
        """The same with three numbers to each point. A surface that takes no plan pairs refuses them here."""

    def rebuild(self, footings: Mapping[int, Footing | None], priced: tuple[Entry, ...] | None) -> None:
        """Places, moves or removes footings, by serial. `priced` is every area and link, if any of them changed."""

    def loose_ends(self, serial: int) -> list[str]:
        """Those of a link's "start" and "end" that find no ground."""


class Journal(Protocol):
    """Edits of the ground itself, which are kept or undone with the rest of a block."""

    def mark(self) -> int: ...

    def undo(self, mark: int) -> None: ...

    def commit(self) -> bool:
        """Forgets them, and tells whether they left anything different."""


class Ledger:
    def __init__(self, builder: Builder, ground: Journal | None = None) -> None:
        self.lock = ReadWriteLock()
        self.serials = itertools.count()
        self.revision = 0
        self.entries: dict[int, Entry] = {}
        self.named: dict[str, Entry] = {}
        self.unbuilt: set[int] = set()
        """Serials that were edited since the last rebuild. A query that finds any calls `settle` first."""
        self._builder, self._ground = builder, ground
        self._built: dict[int, Spec] = {}
        self._interrupted = False
        """A rebuild did not end, so any part of it may have been done."""
        self._journal: list[tuple[Entry, Spec | None]] = []
        """Each edit of the open block, with what was there before."""
        self._depth = 0
        self._pace = Pace()

    def add(self, entry: Entry) -> None:
        with self.changes():
            self.check_free(entry._spec.name)
            self._write(entry, entry._spec)

    def edit(self, entry: Entry, **values: object) -> None:
        with self.changes():
            if entry._serial not in self.entries:
                raise SettingsError(f"{entry!r} was removed, so it cannot be changed. Add a new one.")
            self._write(entry, self._builder.placed(replace(entry._spec, **values)))

    def remove(self, entry: Entry) -> None:
        with self.changes():
            if entry._serial in self.entries:
                self._write(entry, None)

    def restore(self, entries: list[Entry]) -> None:
        """Fills a new ledger with what was saved. That is no change, and warns of nothing."""
        for entry in entries:
            self._put(entry, entry._spec)
        self.settle()

    @property
    def at_rest(self) -> int | None:
        """The revision, which says all about the surface; or None within a block, where it does not."""
        return None if self._depth else self.revision

    def check_free(self, name: str | None) -> None:
        if name is not None and name in self.named:
            raise SettingsError(f"name is {name!r}, which {self.named[name]!r} has already. Give another name.")

    def in_order(self) -> list[Entry]:
        with self.lock:
            return [self.entries[serial] for serial in sorted(self.entries)]

    def loose_ends(self, serial: int) -> list[str]:
        with self.lock:
            self.settle()
            return self._builder.loose_ends(serial)

    @contextlib.contextmanager
    def changes(self, *, keep: bool = True) -> Iterator[None]:
        """A block of edits. It is undone if it raises, or is not to be kept."""
        with self.lock.writing():
            mark, began, kept = len(self._journal), monotonic(), False
            ground_mark = self._ground.mark() if self._ground else 0
            self._depth += 1
            try:
                yield
                if keep and self._depth == 1:
                    self._commit(began)
                kept = keep
            finally:
                self._depth -= 1
                if not kept:
                    if self._ground:
                        self._ground.undo(ground_mark)
                    self._undo(mark)

    def settle(self) -> None:
        """Rebuilds what was edited."""
        if not self.unbuilt:
            return
        with self.lock.writing():
            footings, repriced = {}, self._interrupted
            for serial in sorted(self.unbuilt):
                old, new = self._built.get(serial), self._spec_of(serial)
                if self._interrupted or _footing(old) != _footing(new):
                    footings[serial] = _footing(new)
                repriced |= old != new and not isinstance(old or new, ObstacleSpec)
            if footings or repriced:
                self._interrupted = True
                self._builder.rebuild(footings, self._priced() if repriced else None)
            for serial in self.unbuilt:
                if spec := self._spec_of(serial):
                    self._built[serial] = spec
                else:
                    self._built.pop(serial, None)
            self._interrupted = False
            self.unbuilt.clear()

    def _priced(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.in_order() if not isinstance(entry._spec, ObstacleSpec))

    def _spec_of(self, serial: int) -> Spec | None:
        return self.entries[serial]._spec if serial in self.entries else None

    def _write(self, entry: Entry, spec: Spec | None) -> None:
        self._journal.append((entry, self._spec_of(entry._serial)))
        self._put(entry, spec)

    def _put(self, entry: Entry, spec: Spec | None) -> None:
        serial, name = entry._serial, entry._spec.name
        self.unbuilt.add(serial)
        if spec is None:
            self.entries.pop(serial, None)
            self.named.pop(name, None)
        else:
            entry._spec, self.entries[serial] = spec, entry
            if name is not None:
                self.named[name] = entry

    def _undo(self, mark: int) -> None:
        while len(self._journal) > mark:
            self._put(*self._journal.pop())
        if self._depth == 0:
            self.settle()

    def _commit(self, began: float) -> None:
        """Warnings come before the point of no return, because a filter may turn them into errors."""
        self.settle()
        before = dict(reversed(self._journal))
        changed = {entry: old for entry, old in before.items() if old != self._spec_of(entry._serial)}
        for entry, old in changed.items():
            new = self._spec_of(entry._serial)
            if isinstance(new, LinkSpec):
                if not isinstance(old, LinkSpec) or (old.start, old.end) != (new.start, new.end):
                    self._warn_if_loose(entry, new)
            elif isinstance(new, ObstacleSpec) and isinstance(old, ObstacleSpec) and new.shape != old.shape:
                self._pace.note_move(entry._serial, entry, began)
            elif new is None:
                self._pace.forget(entry._serial)
        self.revision += bool(self._ground and self._ground.commit()) or bool(changed)
        self._journal.clear()

    def _warn_if_loose(self, entry: Entry, link: LinkSpec) -> None:
        if loose := self._builder.loose_ends(entry._serial):
            warn(
                f"{entry!r} joins nothing: there is no ground within {link.snap:g} of its {' or its '.join(loose)}. "
                "Move it to a closest_point, or give it a larger snap."
            )


def _footing(spec: Spec | None) -> Footing | None:
    if isinstance(spec, ObstacleSpec | AreaSpec) and spec.enabled:
        return spec.shape, isinstance(spec, ObstacleSpec)
    return None
