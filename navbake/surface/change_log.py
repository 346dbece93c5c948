"""Keeps a surface's obstacles, areas, links and geometry. Edits are grouped in blocks, which are kept or undone whole.

An interrupt may land anywhere. So an edit is noted before it is made, a block is kept by one assignment, and an undo
or a rebuild that did not end is run again.
"""

import functools
import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace
from time import monotonic
from typing import Any, Protocol

import numpy as np

from navbake.errors import SettingsError
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats
from navbake.support.lock import ReadWriteLock, WriteHold
from navbake.support.warn import warn
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.move_rate_warning import MoveRateWarning
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec


class Entry:
    """One obstacle, area or link. Serial numbers rise in the order of adding."""

    __slots__ = ("handle", "serial", "spec")

    def __init__(self, serial: int, spec: Spec) -> None:
        self.serial = serial
        self.spec: Any = spec
        self.handle: Any = None
        """The `Obstacle`, `Area` or `Link` that users hold for it."""


class Rebuilder(Protocol):
    """The part of a `Backend` that the log calls."""

    def spec_in_3d(self, spec: Spec) -> Spec: ...

    def rebuild(self, shapes: Mapping[int, CarveShape | None], weighted: tuple[Entry, ...] | None) -> None: ...

    def loose_ends(self, serial: int) -> list[str]: ...


class Journal(Protocol):
    """Edits of a grid's cells, which are kept or undone with the rest of a block."""

    def mark(self) -> int: ...

    def undo(self, mark: int) -> None: ...

    def differs(self) -> bool:
        """Whether they left anything different."""

    def forget(self) -> None: ...


class GroundBuilder(Protocol):
    """Makes the ground of a mesh whose tiles come and go."""

    def prepare(self, specs: tuple[GroundSpec, ...]) -> None:
        """Bakes or loads the ground that has these specs. It changes nothing that a query reads."""

    def use_prepared(self) -> None: ...

    def is_loaded(self, points: Floats) -> bool:
        """False if any of (n, 3) points is on a chunk that is not loaded."""


class ChangeLog:
    """The entries of one surface, and the lock that guards it. Rebuilds wait for the end of a block, or a query."""

    def __init__(self, backend: Rebuilder, cell_journal: Journal | None = None) -> None:
        self.lock = ReadWriteLock()
        self.serials = itertools.count()
        self._revision = 0
        self.entries: dict[int, Entry] = {}
        self.named: dict[str, Entry] = {}
        self.dirty: set[int] = set()
        """Serials that were edited since the last rebuild. A query that finds any calls `flush` first."""
        self.ground_builder: GroundBuilder | None = None
        self._ground_serials: set[int] = set()
        self._backend, self._cell_journal = backend, cell_journal
        self._built: dict[int, Spec] = {}
        self._can_wait = True
        """Only areas are dirty. They wait for the next query, since each that is added over others carves those too."""
        self._interrupted = False
        """A rebuild did not end, so any part of it may have been done."""
        self.edits: list[tuple[Entry, Spec | None]] = []
        """Each edit of the open block, with what was there before."""
        self._blocks: list[ChangeBlock] = []
        """Those that are open, outermost first."""
        self._move_rate = MoveRateWarning()

    def add(self, entry: Entry) -> None:
        with self.changes():
            self.check_free(entry.spec.name)
            self._write(entry, entry.spec)

    def edit(self, entry: Entry, **values: object) -> None:
        with self.changes():
            if entry.serial not in self.entries:
                raise SettingsError(f"{entry.handle!r} was removed, so it cannot be changed. Add a new one.")
            self._write(entry, self._backend.spec_in_3d(replace(entry.spec, **values)))

    def remove(self, entry: Entry) -> None:
        with self.changes():
            if entry.serial in self.entries:
                self._write(entry, None)

    def restore(self, entries: list[Entry]) -> None:
        """Fills a new log with what was saved. That is no change, and warns of nothing."""
        for entry in entries:
            self._put(entry, entry.spec)
        self.flush()

    def handles_replaced(self) -> None:
        """Has the backend fetch the entries' handles again."""
        with self.lock.writing():
            self._backend.rebuild({}, self.weighted())

    @property
    def revision(self) -> int:
        self.lock.recover()
        return self._revision

    @property
    def committed_revision(self) -> int | None:
        """The revision, which says all about the surface; or None within a block, where it does not."""
        return None if self._blocks else self.revision

    def check_free(self, name: str | None) -> None:
        if name is not None and name in self.named:
            raise SettingsError(f"name is {name!r}, which {self.named[name].handle!r} has already. Give another name.")

    def in_order(self) -> list[Entry]:
        with self.lock:
            return [self.entries[serial] for serial in sorted(self.entries)]

    def ground_entries(self) -> list[Entry]:
        return [self.entries[serial] for serial in sorted(self._ground_serials) if serial in self.entries]

    def ground_specs(self) -> tuple[GroundSpec, ...]:
        return tuple(entry.spec for entry in self.ground_entries())

    def loose_ends(self, serial: int) -> list[str]:
        with self.lock:
            self.flush()
            return self._backend.loose_ends(serial)

    def changes(self, *, keep: bool = True) -> "ChangeBlock":
        """A block of edits. It is undone if it raises, or is not to be kept."""
        return ChangeBlock(self, keep)

    def open(self, block: "ChangeBlock") -> None:
        block.marks = len(self.edits), self._cell_journal.mark() if self._cell_journal else 0
        self._blocks.append(block)

    def finish(self, block: "ChangeBlock", keep: bool) -> None:
        is_outermost = self._blocks[0] is block
        if keep:
            block.kept_revision = self._revision + (is_outermost and self._commit(block))
        elif is_outermost and not self._interrupted:
            self._undo(*block.marks)
            self.flush()

    def close(self, block: "ChangeBlock") -> None:
        if block not in self._blocks:
            return
        if block.kept_revision is None:
            self._undo(*block.marks)
        elif self._blocks[0] is block:
            self._revision = block.kept_revision
            self.edits.clear()
            if self._cell_journal:
                self._cell_journal.forget()
        self._blocks.remove(block)

    def flush(self) -> None:
        """Rebuilds what was edited."""
        if not self.dirty:
            return
        with self.lock.writing():
            shapes, reweighted, regrounded = {}, self._interrupted, self._interrupted
            for serial in sorted(self.dirty):
                old, new = self._built.get(serial), self._spec_of(serial)
                if self._interrupted or carve_shape(old) != carve_shape(new):
                    shapes[serial] = carve_shape(new)
                reweighted |= old != new and isinstance(old or new, AreaSpec | LinkSpec)
                regrounded |= old != new and isinstance(old or new, GroundSpec)
            if regrounded and self.ground_builder:
                self.ground_builder.prepare(self.ground_specs())  # If it fails, nothing needs repair.
                self._interrupted = True
                self.ground_builder.use_prepared()
            if shapes or reweighted or regrounded:
                self._interrupted = True
                self._backend.rebuild(shapes, self.weighted() if reweighted else None)
            for serial in self.dirty:
                if spec := self._spec_of(serial):
                    self._built[serial] = spec
                else:
                    self._built.pop(serial, None)
            self._interrupted = False
            self.dirty.clear()
            self._can_wait = True

    def weighted(self) -> tuple[Entry, ...]:
        """Every area and link, in the order they were added."""
        return tuple(entry for entry in self.in_order() if isinstance(entry.spec, AreaSpec | LinkSpec))

    def _spec_of(self, serial: int) -> Spec | None:
        return self.entries[serial].spec if serial in self.entries else None

    def _write(self, entry: Entry, spec: Spec | None) -> None:
        self.edits.append((entry, self._spec_of(entry.serial)))
        self._put(entry, spec)

    def _put(self, entry: Entry, spec: Spec | None) -> None:
        serial, name = entry.serial, entry.spec.name
        self._can_wait &= isinstance(entry.spec, AreaSpec)
        self.dirty.add(serial)
        if spec is None:
            self.entries.pop(serial, None)
            self.named.pop(name, None)
            self._ground_serials.discard(serial)
        else:
            if isinstance(spec, GroundSpec):
                self._ground_serials.add(serial)
            entry.spec, self.entries[serial] = spec, entry
            if name is not None:
                self.named[name] = entry

    def _undo(self, mark: int, cell_mark: int) -> None:
        if self._cell_journal:
            self._cell_journal.undo(cell_mark)
        while len(self.edits) > mark:
            self._put(*self.edits[-1])
            self.edits.pop()

    def _commit(self, block: "ChangeBlock") -> bool:
        """Whether the block leaves anything different. It warns now, because a filter may turn warnings into errors."""
        before = dict(reversed(self.edits))
        self._prepare_ground(block, before)
        if not self._can_wait:
            self.flush()
        changed = {entry: old for entry, old in before.items() if old != self._spec_of(entry.serial)}
        for entry, old in changed.items():
            new = self._spec_of(entry.serial)
            if isinstance(new, LinkSpec):
                if not isinstance(old, LinkSpec) or (old.start, old.end) != (new.start, new.end):
                    self._warn_if_loose(entry, new)
            elif isinstance(new, ObstacleSpec) and isinstance(old, ObstacleSpec) and new.shape != old.shape:
                self._move_rate.note_move(entry.serial, entry.handle, block.began)
            elif new is None:
                self._move_rate.forget(entry.serial)
        return bool(changed or (self._cell_journal and self._cell_journal.differs()))

    def _prepare_ground(self, block: "ChangeBlock", before: Mapping[Entry, Spec | None]) -> None:
        """Bakes or loads the block's tiles while other threads go on asking. For that long, its edits are set aside.

        If a query within the block has changed the ground already, they wait instead.
        """
        ground = {entry.serial: old for entry, old in before.items() if isinstance(entry.spec, GroundSpec)}
        if not (ground and self.ground_builder) or any(self._built.get(key) != old for key, old in ground.items()):
            return
        specs, undone = self.ground_specs(), []
        while self.edits:
            entry = self.edits[-1][0]
            undone.append((entry, self._spec_of(entry.serial)))
            self._undo(len(self.edits) - 1, 0)
        self.flush()
        with self.lock.shared(block):
            self.ground_builder.prepare(specs)
        for entry, spec in reversed(undone):
            self._write(entry, spec)

    def _warn_if_loose(self, entry: Entry, link: LinkSpec) -> None:
        if self.ground_builder and not self.ground_builder.is_loaded(np.vstack([link.start, link.end])):
            return
        if loose := self._backend.loose_ends(entry.serial):
            warn(
                f"{entry.handle!r} joins nothing: there is no ground within {link.snap:g} of its "
                f"{' or its '.join(loose)}. Move it to a closest_point, or give it a larger snap."
            )


class ChangeBlock(WriteHold):
    """The context manager of `ChangeLog.changes`."""

    marks: tuple[int, int]
    """How many edits of entries and of cells came before it."""
    kept_revision: int | None = None
    """The revision that it leaves. Until this is set, closing the block undoes it."""

    def __init__(self, log: ChangeLog, keep: bool) -> None:
        super().__init__(log.lock)
        self._log, self._keep = log, keep

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """As a decorator, it makes each call a block."""

        @functools.wraps(function)
        def in_block(*arguments: object, **keywords: object) -> Any:
            with ChangeBlock(self._log, self._keep):
                return function(*arguments, **keywords)

        return in_block

    def begin(self) -> None:
        self.began = monotonic()
        self._log.open(self)

    def end(self, succeeded: bool) -> None:
        self._log.finish(self, succeeded and self._keep)

    def close(self) -> None:
        self._log.close(self)


def carve_shape(spec: Spec | None) -> CarveShape | None:
    if isinstance(spec, ObstacleSpec | AreaSpec) and spec.enabled:
        return CarveShape(spec.shape, isinstance(spec, ObstacleSpec))
    return None
