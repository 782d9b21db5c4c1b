from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable

_LEAST_TO_SWEEP = 1024
_LONGEST_WAIT_SECONDS = 3600


class Timer:
    __slots__ = ("callback",)

    def __init__(self, callback: Callable[[], object]) -> None:
        self.callback: Callable[[], object] | None = callback

    def cancel(self) -> None:
        self.callback = None


class Timers:
    def __init__(self, now: float) -> None:
        # When `take` should be called next, by `time.monotonic`.
        self.due = now
        self._heap: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        self._sweep_at = _LEAST_TO_SWEEP

    def add(self, due: float, callback: Callable[[], object]) -> Timer:
        if len(self._heap) >= self._sweep_at:
            # Most timers are cancelled long before they are due.
            self._heap = sorted(entry for entry in self._heap if entry[2].callback is not None)
            self._sweep_at = max(_LEAST_TO_SWEEP, 2 * len(self._heap))
        timer = Timer(callback)
        heapq.heappush(self._heap, (due, next(self._order), timer))
        self.due = min(self.due, due)
        return timer

    def take(self, now: float) -> Callable[[], object] | None:
        """The callback of the next timer that is due."""
        heap, callback = self._heap, None
        while heap and (heap[0][2].callback is None or (callback is None and heap[0][0] <= now)):
            callback = heapq.heappop(heap)[2].callback or callback
        latest = now + _LONGEST_WAIT_SECONDS
        self.due = min(heap[0][0], latest) if heap else latest
        return callback
