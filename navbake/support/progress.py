"""A progress bar on standard error, for long jobs in a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_DELAY_SECONDS = 1.0


@contextmanager
def progress_bar(unit: str = "tiles") -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with (done, total). The bar appears only after `_DELAY_SECONDS`."""
    in_terminal = sys.stderr is not None and sys.stderr.isatty()
    show_at = time.monotonic() + _DELAY_SECONDS
    draw: Callable[[int, int], None] | None = None

    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal draw
            if draw is None and in_terminal and done < total and time.monotonic() >= show_at:
                draw = stack.enter_context(_drawn_bar(done, total, unit))
            if draw is not None:
                draw(done, total)

        yield report


@contextmanager
def _drawn_bar(done: int, total: int, unit: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    class CursorKeepingConsole(Console):
        def show_cursor(self, show: bool = True) -> bool:
            return False  # A process that ends abruptly would leave the cursor hidden.

    columns = ("Baking", BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn())
    with Progress(*columns, console=CursorKeepingConsole(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", completed=done, total=total)
        yield lambda done, total: bar.update(task, completed=done, total=total)
