"""A reentrant readers-writer lock: many threads may read at once, or one may write."""

import contextlib
import threading
from collections.abc import Iterator


class ReadWriteLock:
    """`with lock:` reads, and `with lock.writing():` writes. A thread that holds either may take both again.

    Readers and writers take turns, so neither starves. While nobody writes, a reader only adds itself to a list.
    """

    __slots__ = ("_changed", "_readers", "_waiting", "_writers")

    def __init__(self) -> None:
        self._readers: list[int] = []
        self._waiting: list[int] = []
        """Readers that are let in when the first writer is done."""
        self._writers: list[int] = []
        """In the order they came. The first one writes, once the readers have left."""
        self._changed = threading.Condition(threading.Lock())

    def __enter__(self) -> None:
        # A reader adds itself and then looks for writers, and a writer does the reverse, so one always sees the other.
        self._readers.append(threading.get_ident())
        if self._writers:
            self._give_way()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._readers.remove(threading.get_ident())
        if self._writers:
            with self._changed:
                self._changed.notify_all()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        me = threading.get_ident()
        if me in self._writers:
            yield
            return
        try:
            with self._changed:
                self._writers.append(me)
                self._changed.notify_all()  # A reader that now waits to write holds up no other writer.
                self._changed.wait_for(lambda: self._writers[0] == me and set(self._readers) <= set(self._writers))
            yield
        finally:
            self._stop_writing(me)

    def _stop_writing(self, me: int) -> None:
        with self._changed:
            if self._writers[:1] == [me]:
                self._readers.extend(self._waiting)
                self._waiting.clear()
            if me in self._writers:
                self._writers.remove(me)
            self._changed.notify_all()

    def _give_way(self) -> None:
        me = threading.get_ident()
        try:
            with self._changed:
                if self._writers and self._writers[0] != me and self._readers.count(me) == 1:
                    self._waiting.append(me)
                    self._readers.remove(me)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: me not in self._waiting)
        except BaseException:  # Ctrl-C while waiting must not leave a reader that never goes.
            with self._changed:
                (self._waiting if me in self._waiting else self._readers).remove(me)
                self._changed.notify_all()
            raise
