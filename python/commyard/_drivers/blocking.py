"""The blocking driver. A thread that waits drives the reactor, so a call crosses no thread.

While every thread is busy with the program's code, a standby thread notices and drives it.
"""

from __future__ import annotations

import contextlib
import threading
from queue import Empty, SimpleQueue
from time import monotonic

from .._errors import log
from . import forks
from .driver import Bell, Driver

# The standby looks this often whether the reactor has been left alone for that long.
_TICK_SECONDS, _LONG_SECONDS = 0.04, 0.005
# It stops looking once another thread has slept in the reactor for this long.
_IDLE_SECONDS = 1


class BlockingDriver(Driver):
    def __init__(self) -> None:
        super().__init__()
        self._leader: Bell | None = None
        self._followers: dict[Bell, None] = {}
        self._standby = Bell(self.reactor)
        self._standby_is_parked = False
        # True asks the standby to lead at once.
        self._summons: SimpleQueue[bool] = SimpleQueue()
        threading.Thread(target=self._stand_by, name="commyard", daemon=True).start()

    def sleep(self, bell: Bell) -> None:
        reactor = self.reactor
        try:
            with self.lock:
                if self._leader is None:
                    self._leader = bell
            if self._leader is not bell:
                self._follow(bell)
            bell.is_leading = True
            while not bell.rung:
                if not (reactor.spin() and reactor.poll()):
                    with self.lock:
                        seconds = 0 if bell.rung else reactor.prepare()
                    reactor.look(seconds)
                elif monotonic() > reactor.look_by:
                    reactor.look(0)
        finally:
            bell.is_leading = False
            if self._leader is bell:
                self._leader = None
            if self._followers or self._standby_is_parked:
                self._pass_on(bell)

    def glance(self) -> None:
        """Does the I/O that is due, for a thread that has more to do."""
        with self.lock:
            if self._leader is None:
                self.reactor.poll()
                self.reactor.look(0)

    def summon_standby(self) -> None:
        """This thread is about to be busy, and leaves something unsent."""
        if self._leader is None:
            self._summons.put(True)

    def _follow(self, bell: Bell) -> None:
        """Returns when the bell has rung, or this thread leads."""
        while True:
            with self.lock:
                # First, since a leader leaves without the lock and then looks for followers.
                self._followers[bell] = None
                if bell.rung or self._leader is None:
                    if self._leader is None:
                        self._leader = bell
                    del self._followers[bell]
                    bell.is_listening = False
                    return
                if self._leader is self._standby:
                    self._standby.ring()
                bell.is_listening = True
            bell.nudges.get()

    def _pass_on(self, bell: Bell) -> None:
        with self.lock:
            self._followers.pop(bell, None)
            if self._leader is None and self._followers:
                next(iter(self._followers)).nudge()
            if self._standby_is_parked:
                self._standby_is_parked = False
                self._summons.put(False)

    def _stand_by(self) -> None:
        bell = self._standby
        while True:
            is_summoned = False
            with contextlib.suppress(Empty):
                is_summoned = self._summons.get(
                    True, None if self._standby_is_parked else _TICK_SECONDS
                )
            neglect = monotonic() - self.reactor.look_by
            if neglect < _LONG_SECONDS and not is_summoned:
                continue
            with self.lock:
                # First, since a leader leaves without the lock and then looks at this.
                self._standby_is_parked = neglect > _IDLE_SECONDS
                if self._leader is not None or self._followers:
                    continue
                self._leader, bell.rung, self._standby_is_parked = bell, False, False
            try:
                self.sleep(bell)
            except Exception:
                log.exception("commyard's standby thread failed")


_drivers: list[BlockingDriver] = []
_making = threading.Lock()


def blocking_driver() -> BlockingDriver:
    """One serves the whole process."""
    if not _drivers:
        with _making:
            if not _drivers:
                _drivers.append(BlockingDriver())
    return _drivers[0]


def _start_afresh() -> None:
    global _making
    _making = threading.Lock()
    _drivers.clear()


forks.around_fork(lambda: None, lambda: None, _start_afresh)
