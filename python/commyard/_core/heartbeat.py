from __future__ import annotations

from collections.abc import Callable

from .._options import Options
from .link import Link

_LEAST_SECONDS = 0.005


class Heartbeat:
    """Counts beats and not time, so that a process that was paused blames no peer."""

    def __init__(
        self,
        link: Link,
        options: Options,
        peers_period: float,
        beat: Callable[[], None],
        on_silence: Callable[[], None],
    ) -> None:
        # While this end does not read, silence says nothing about the peer.
        self.excused = False
        self._link = link
        self._beat = beat
        self._on_silence = on_silence
        self._timeout = options.heartbeat_timeout if options.heartbeat_period else float("inf")
        periods = filter(None, [options.heartbeat_period, peers_period])
        self._period = max(_LEAST_SECONDS, min(periods, default=float("inf")))
        self._reads = link.reads
        self._silent_beats = 0
        self._timer = link.clock.call_later(self._period, self._tick)

    def stop(self) -> None:
        self._timer.cancel()

    def _tick(self) -> None:
        heard = self._link.reads != self._reads or self.excused
        self._reads = self._link.reads
        self._silent_beats = 0 if heard else self._silent_beats + 1
        if self._silent_beats * self._period >= self._timeout:
            return self._on_silence()
        self._timer = self._link.clock.call_later(self._period, self._tick)
        self._beat()
