"""The blocking driver. A thread that waits drives the reactor, so a call crosses no thread.

While every thread is busy with the program's code, a standby thread notices and drives it.
"""

from __future__ import annotations

import contextlib
import threading
from queue import Empty, SimpleQueue
from time import monotonic

from . import forks
from .driver import Bell, Driver

# The reactor is left alone for at most twice this long.
_TICK_SECONDS = 0.02
# The standby stops ticking when another thread has slept in the reactor for this many.
_IDLE_TICKS = 50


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
        reactor, bell, idle_ticks = self.reactor, self._standby, 0
        while True:
            before, is_summoned = reactor.look_by, False
            with contextlib.suppress(Empty):
                is_summoned = self._summons.get(
                    True, None if self._standby_is_parked else _TICK_SECONDS
                )
            if reactor.look_by != before and not is_summoned:
                idle_ticks = 0
                continue
            idle_ticks += 1
            with self.lock:
                self._standby_is_parked = idle_ticks >= _IDLE_TICKS
                if self._leader is not None or self._followers:
                    continue
                self._leader, bell.rung, self._standby_is_parked = bell, False, False
            self.sleep(bell)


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
