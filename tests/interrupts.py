"""Raises KeyboardInterrupt at each point of a call where a signal's handler can run."""

import inspect
import itertools
import sys
import threading


def interrupt_at(point, action):
    """Runs `action`, and interrupts it at the point with this number. Returns the error, or None if it ended first.

    The points are those where the interpreter checks for signals: the start of a function, and the end of a call. The
    end of a loop's turn always follows one of those.
    """
    left, own = itertools.count(point, -1), sys._getframe()

    def count(frame, event, _):
        # A generator is also "called" to be closed, where no signal lands.
        is_start = event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR
        if (is_start or event == "c_return") and frame is not own and next(left) == 0:
            raise KeyboardInterrupt

    try:
        sys.setprofile(count)
        action()
    except KeyboardInterrupt as error:
        return error
    finally:
        sys.setprofile(None)
    assert next(left) >= 0, "the interrupt was swallowed"
    return None


def interrupts(action, step=1):
    """Interrupts `action` at every `step`th point in turn, and yields after each with the traceback still alive."""
    for point in itertools.count(0, step):
        error = interrupt_at(point, action)
        yield error
        if error is None:
            return


def on_another_thread(action):
    """Its result. It fails if a lock was left held."""
    results = []
    thread = threading.Thread(target=lambda: results.append(action()), daemon=True)
    thread.start()
    thread.join(60)
    assert results, "the thread raised, or is stuck"
    return results[0]
