"""Time per stage, for the summary of a bake."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Adds the time since the last lap to a stage."""
        now = time.perf_counter()
        self.seconds[stage], self._last = self.seconds.get(stage, 0.0) + now - self._last, now

    def lap_parallel(self, weights: dict[str, float]) -> None:
        """Adds the time since the last lap to stages that ran side by side, in proportion to their weights."""
        now = time.perf_counter()
        total = sum(weights.values()) or 1.0
        for stage, weight in weights.items():
            self.seconds[stage] = self.seconds.get(stage, 0.0) + (now - self._last) * weight / total
        self._last = now
