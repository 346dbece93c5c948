"""A reentrant readers-writer lock that Ctrl-C cannot leave locked.

An interrupt can land on the first instruction of any `__exit__` that is written in Python, so no clean-up is sure to
run. But a `with` statement always drops its reference to `__exit__`, however it ends. So each statement gets a callable
of its own, and a hold whose callable is gone is abandoned. Whoever takes the lock next closes it.
"""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

_POLL_SECONDS = 0.05
"""How often a waiting thread looks again. An abandoned hold wakes nobody."""


class Hold:
    """One place in the queue of a lock. This class reads, and `WriteHold` writes."""

    is_active, writes, is_shared = True, False, False
    """A reader is active unless it is waiting. A writer that is shared lets readers in."""
    statement: Callable[[], object] | None = None
    """A weak reference to the `__exit__` of its `with` statement, if it has one."""
    wake: SimpleQueue[None] | None = None
    thread: int

    def is_abandoned(self) -> bool:
        return self.statement is not None and self.statement() is None

    def close(self) -> None:
        """Puts right what the lock guards. It may be interrupted, and then runs again, on any thread."""


class ReadWriteLock:
    """`with lock:` reads, and `with lock.writing():` writes. A thread that holds either may take both again.

    Threads go in the order they came, so none starves. Each edit of the queue is a single list operation.
    """

    __slots__ = ("_closing", "_queue")

    def __init__(self) -> None:
        self._queue: list[Hold] = []
        self._closing = threading.RLock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Nobody holds a copy."""
        return ReadWriteLock, ()

    @property
    def __exit__(self) -> Callable[..., None]:
        """A `with` statement fetches this before it calls `__enter__`, so a reader joins the queue here."""
        hold = Hold()
        end = partial(self.release, hold)
        hold.statement, hold.thread = weakref.ref(end), threading.get_ident()
        try:
            self._queue.append(hold)
            return end
        except BaseException:
            del end  # The traceback would keep it alive.
            raise

    def __enter__(self) -> None:
        if len(self._queue) > 1:
            me = threading.get_ident()
            self._wait(next(hold for hold in self._queue[::-1] if hold.thread == me), self._reader_must_wait)

    def writing(self) -> "WriteHold":
        return WriteHold(self)

    def acquire(self, hold: "WriteHold") -> None:
        hold.thread = threading.get_ident()
        self._queue.append(hold)
        if len(self._queue) > 1:
            self._wake_all()  # A reader that now waits to write holds up no other writer.
            self._wait(hold, self._writer_must_wait)

    def release(self, hold: Hold, *_: object) -> None:
        self._queue.remove(hold)
        if self._queue:
            self._wake_all()

    def recover(self) -> None:
        """Closes the abandoned holds. Call it before reading, without the lock, anything that the lock guards."""
        if self._queue and any(hold.is_abandoned() for hold in self._queue[:]):
            with self:
                pass

    @contextlib.contextmanager
    def shared(self, hold: "WriteHold") -> Iterator[None]:
        """Lets readers in, but no other writer, while a writer does slow work that they cannot see."""
        hold.is_shared = True
        self._wake_all()
        try:
            yield
        finally:
            hold.is_shared = False
            self._wait(hold, lambda _, live: any(other.is_active for other in _other_readers(live)))

    def _wait(self, hold: Hold, must_wait: Callable[[Hold, list[Hold]], bool]) -> None:
        while True:
            queue = self._queue[:]
            live = [other for other in queue if not other.is_abandoned()]
            if not must_wait(hold, live):
                break
            if hold.wake is None:
                hold.wake = SimpleQueue()  # It looks once more, in case it has just missed a release.
            else:
                with contextlib.suppress(Empty):
                    hold.wake.get(timeout=_POLL_SECONDS)
        if len(live) < len(queue):
            self._close([other for other in queue if other not in live])

    def _reader_must_wait(self, hold: Hold, live: list[Hold]) -> bool:
        # A reader marks itself and then looks for writers. A writer does the reverse, so one always sees the other.
        was_active, hold.is_active = hold.is_active, True
        ahead = live[: live.index(hold)]
        if not any(other.writes for other in ahead) or any(o.thread == hold.thread or o.is_shared for o in ahead):
            return False
        hold.is_active = False
        if was_active:
            self._wake_all()
        return True

    def _writer_must_wait(self, hold: Hold, live: list[Hold]) -> bool:
        ahead = live[: live.index(hold)]
        if writers := [other.thread for other in ahead if other.writes]:
            return hold.thread not in writers
        return any(other.is_active or other in ahead for other in _other_readers(live))

    def _close(self, abandoned: list[Hold]) -> None:
        with self._closing:
            for hold in reversed(abandoned):
                if hold in self._queue:
                    hold.close()
                    self.release(hold)

    def _wake_all(self) -> None:
        for hold in self._queue[:]:
            if hold.wake is not None:
                hold.wake.put(None)


def _other_readers(live: list[Hold]) -> list[Hold]:
    """Without those of threads that write, or wait to."""
    writers = {other.thread for other in live if other.writes}
    return [other for other in live if other.thread not in writers]


class _ExitOfStatement:
    """`WriteHold.__exit__`. Read from the class, as `ExitStack` does, it is a plain method."""

    def __get__(self, hold: "WriteHold | None", kind: type["WriteHold"]) -> Callable[..., None]:
        if hold is None:
            return kind.leave
        end = partial(hold.leave)
        if not hold.is_entered:
            hold.statement = weakref.ref(end)
        return end


class WriteHold(Hold):
    """The context manager of one write. A subclass makes it all or nothing: `close` undoes what `end` did not keep."""

    writes, is_entered = True, False

    def __init__(self, lock: ReadWriteLock) -> None:
        self.lock = lock

    def __enter__(self) -> None:
        self.is_entered = True
        if self.is_abandoned():  # Something only looked at `__exit__`, as `hasattr` does.
            self.statement = None
        try:
            self.lock.acquire(self)
            self.begin()
        except BaseException:
            self.statement = lambda: None  # It is abandoned, even if no `with` statement made it.
            raise

    __exit__: Any = _ExitOfStatement()

    def leave(self, error: object, *_: object) -> None:
        try:
            self.lock.recover()  # The holds within this one close first.
            self.end(error is None)
        finally:
            self.close()
            self.lock.release(self)

    def begin(self) -> None:
        """Runs once the lock is held."""

    def end(self, succeeded: bool) -> None:
        """Runs at the end of the statement, before `close`, unless an interrupt prevents it."""
