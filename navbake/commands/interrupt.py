"""Ends the process at once on Ctrl-C, whatever it is doing.

KeyboardInterrupt alone would not: it waits for the compiler or a kernel to return, numba can swallow it, and the
interpreter then waits for its worker threads. So a separate thread reads the signal from a wakeup socket, and exits.
"""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_INTERRUPTED = 130
_may_exit = threading.Lock()
_must_unwind = False


def exit_on_interrupt() -> None:
    """Call once, from the main thread."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # A shell's background job must ignore Ctrl-C.
        return
    listener, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach())
    signal.signal(signal.SIGINT, _unwind_a_write)
    threading.Thread(target=_listen, args=(listener,), name="interrupt", daemon=True).start()


@contextmanager
def writing_output() -> Iterator[None]:
    """In this block Ctrl-C raises KeyboardInterrupt first, so that the writer removes its unfinished file."""
    global _must_unwind
    try:
        with _may_exit:
            _must_unwind = True
            try:
                yield
            finally:
                _must_unwind = False
    except KeyboardInterrupt:
        _exit()


def _unwind_a_write(*_: object) -> None:
    global _must_unwind
    if _must_unwind:
        _must_unwind = False  # A second Ctrl-C must not cut the clean-up short.
        raise KeyboardInterrupt


def _listen(listener: socket.socket) -> None:
    while listener.recv(1)[0] != signal.SIGINT:
        pass
    with _may_exit:
        _exit()


def _exit() -> NoReturn:
    try:
        os.write(2, b"\n" if os.isatty(2) else b"")  # The prompt starts below the progress bar.
    finally:
        os._exit(_INTERRUPTED)
