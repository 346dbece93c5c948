"""Warns, once, of an obstacle that is moved every frame."""

from time import monotonic

from navbake.support.warn import warn

_MOVES_IN_A_ROW = 20
_LONGEST_FRAME = 0.2
"""Seconds from the end of one move to the start of the next."""


class MoveRateWarning:
    def __init__(self) -> None:
        self._runs: dict[int, tuple[int, float]] = {}
        """By serial, the moves in a row, and when the last one ended."""
        self._warned = False

    def note_move(self, serial: int, obstacle: object, began: float) -> None:
        moves, ended = self._runs.get(serial, (0, began))
        moves = moves + 1 if began - ended <= _LONGEST_FRAME else 1
        self._runs[serial] = moves, monotonic()
        if moves >= _MOVES_IN_A_ROW and not self._warned:
            self._warned = True
            warn(
                f"{obstacle!r} is moved every frame, and each move carves the ground again and breaks paths. Leave "
                "what keeps moving to local avoidance, and make it an obstacle only once it is at rest."
            )

    def forget(self, serial: int) -> None:
        self._runs.pop(serial, None)
